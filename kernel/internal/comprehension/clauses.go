package comprehension

import (
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
)

// Clause is "names in source" as it is written. The source starts at Offset in the text of its comprehension.
type Clause struct {
	Names  []string
	Source string
	Offset int
}

// Split takes a comprehension apart without a scope. The rest are the parts that are no clause, such as a filter or the name
// of a producer. It reports no faults: the compiler does.
func Split(text string) (clauses []Clause, rest []string) {
	var split func(f syntax.Fragment, depth int)
	split = func(f syntax.Fragment, depth int) {
		f, _, _ = keyword(after(f, 0), "order")
		f, predicate, _ := keyword(f, "where")
		rest = append(rest, predicate.Text)
		if members, ok := enclosed(f, '['); ok && depth < maxDepth {
			for _, member := range unionMembers(members) {
				split(member, depth+1)
			}
			return
		}
		for _, part := range commas(f, clauseHead.MatchString) {
			if head := clauseHead.FindStringSubmatch(part.Text); head != nil {
				source := after(part, len(head[0]))
				clauses = append(clauses, Clause{syntax.Words(head[1] + head[2]), source.Text, source.Offset})
			} else {
				rest = append(rest, part.Text)
			}
		}
	}
	split(syntax.Fragment{Pos: diag.Pos{File: &diag.File{Text: text}}, Text: text}, 0)
	return clauses, rest
}

// unionMembers gives what follows each "for" between a union's brackets, or nil if they do not start with one.
func unionMembers(f syntax.Fragment) []syntax.Fragment {
	var starts []int
	for i := range unnested(f.Text) {
		if startsWord(f.Text[i:], "for") && (i == 0 || isBlank(f.Text[i-1]) || f.Text[i-1] == ',') {
			starts = append(starts, i)
		}
	}
	if len(starts) == 0 || starts[0] != 0 {
		return nil
	}
	members := make([]syntax.Fragment, len(starts))
	for i, end := range append(starts[1:], len(f.Text)) {
		text := cut(f, starts[i]+len("for"), end)
		members[i] = cut(text, 0, len(strings.TrimSuffix(text.Text, ",")))
	}
	return members
}
