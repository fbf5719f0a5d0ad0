package reader

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

var (
	chainLink    = regexp.MustCompile(`^([A-Z]\w*)\((.*)\)(?:\s*->\s*\w+)?$`)
	wordBoundary = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	longLiteral  = regexp.MustCompile(`\b(\d+)L\b`)
)

// bindings reads Polydat source, or a map from a wire to an expression or a NoSQLBench chain.
func (r *reader) bindings(n *yaml.Node) plan.Text {
	if namesProgram(n) {
		r.fail(n, "'bindings' holds Polydat source, not the name of a file%s", moduleHint)
	}
	if isInTurn(n) {
		var all plan.Text
		for _, piece := range n.Content {
			all = r.joined(all, r.bindings(piece))
		}
		return all
	}
	if !is(n, yaml.MappingNode) {
		return r.text(n)
	}
	var src strings.Builder
	for _, e := range r.members(n, "'bindings'") {
		src.WriteString(r.wireName(r.text(e.key)) + " := " + chain(r.text(e.value).Value) + "\n")
	}
	return plan.Text{Value: src.String(), Offset: r.offset(n)}
}

// joined makes one source of two, and tells the plan where each was written.
func (r *reader) joined(a, b plan.Text) plan.Text {
	if a.Value == "" {
		return b
	} else if b.Value == "" {
		return a
	}
	both := plan.Text{Value: a.Value + "\n" + b.Value, Offset: a.Offset}
	var pieces []plan.Text
	for _, t := range []plan.Text{a, b} {
		if own := r.plan.Pieces[t]; own != nil {
			pieces = append(pieces, own...)
		} else {
			pieces = append(pieces, t)
		}
	}
	r.plan.Pieces[both] = pieces
	return both
}

// chain turns "Hash(); Mod(9)" into "mod(hash(cycle), 9)". Other text is taken to be an expression already.
func chain(text string) string {
	expr := "cycle"
	for link := range strings.SplitSeq(strings.TrimRight(text, "; \n"), ";") {
		m := chainLink.FindStringSubmatch(strings.TrimSpace(link))
		if m == nil {
			return text
		}
		args := longLiteral.ReplaceAllString(strings.TrimSpace(m[2]), "$1")
		if args != "" {
			args = ", " + args
		}
		switch name := strings.ToLower(wordBoundary.ReplaceAllString(m[1], "${1}_$2")); name {
		case "identity":
		case "to_string":
			expr = `printf("{}", ` + expr + ")"
		case "number_name_to_string":
			expr = "number_to_words(" + expr + ")"
		default:
			expr = name + "(" + expr + args + ")"
		}
	}
	return expr
}

// condition reads an expression in which {x} stands for x.
func (r *reader) condition(n *yaml.Node) plan.Text {
	t := r.text(n)
	if t.Value = strings.TrimSpace(t.Value); !isNull(n) && t.Value == "" {
		r.fail(n, "expected an expression here")
	}
	return t
}
