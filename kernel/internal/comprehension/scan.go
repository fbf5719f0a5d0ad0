package comprehension

import (
	"iter"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/syntax"
)

const blanks = " \t\r\n"

func isBlank(c byte) bool { return strings.IndexByte(blanks, c) >= 0 }

// cut is the fragment between two offsets, without the blanks around it.
func cut(f syntax.Fragment, from, to int) syntax.Fragment {
	s := strings.TrimLeft(f.Text[from:to], blanks)
	from = to - len(s)
	return f.Slice(from, from+len(strings.TrimRight(s, blanks)))
}

func after(f syntax.Fragment, from int) syntax.Fragment { return cut(f, from, len(f.Text)) }

// unnested yields the offsets that are in no brackets and no string. Opening marks count as outside.
func unnested(s string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, depth := 0, 0; i < len(s); i++ {
			if depth == 0 && !yield(i) {
				return
			}
			switch s[i] {
			case '"', '\'':
				i = syntax.ClosingQuote(s, i)
			case '(', '[', '{':
				depth++
			case ')', ']', '}':
				depth--
			}
		}
	}
}

// balance refuses brackets and quotes that do not pair up, so that the rest may rely on them.
func (c *compiler) balance(f syntax.Fragment) {
	var open []int
	for i := 0; i < len(f.Text); i++ {
		switch b := f.Text[i]; b {
		case '"', '\'':
			from := i
			if i = syntax.ClosingQuote(f.Text, i); i == len(f.Text) {
				c.fail(after(f, from).Errorf("unclosed string: no %c ends it", b))
			}
		case '(', '[', '{':
			if open = append(open, i); len(open) > maxDepth {
				c.fail(after(f, i).Errorf("brackets nest past the limit of %d levels", maxDepth))
			}
		case ')', ']', '}':
			if len(open) == 0 || f.Text[open[len(open)-1]] != "([{"[strings.IndexByte(")]}", b)] {
				c.fail(after(f, i).Errorf("unexpected '%c'", b))
			}
			open = open[:len(open)-1]
		}
	}
	if len(open) > 0 {
		c.fail(after(f, open[0]).Errorf("unclosed '%c'", f.Text[open[0]]))
	}
}

// find gives the first offset outside brackets and strings at which mark stands, or -1.
func find(s, mark string) int {
	for i := range unnested(s) {
		if strings.HasPrefix(s[i:], mark) {
			return i
		}
	}
	return -1
}

// startsWord reports whether s starts with the whole word.
func startsWord(s, word string) bool {
	rest, ok := strings.CutPrefix(s, word)
	return ok && (rest == "" || !syntax.IsNameByte(rest[0]))
}

// keyword cuts the fragment around a word, unless that stands where an element or a value does.
func keyword(f syntax.Fragment, word string) (before, rest syntax.Fragment, found bool) {
	for i := range unnested(f.Text) {
		if i == 0 || !startsWord(f.Text[i:], word) || strings.IndexByte(blanks+")]", f.Text[i-1]) < 0 {
			continue
		}
		before, rest = cut(f, 0, i), after(f, i+len(word))
		if !strings.HasSuffix(before.Text, ",") && !strings.HasSuffix(before.Text, " in") {
			return before, rest, true
		}
	}
	return f, syntax.Fragment{}, false
}

// commas splits the fragment at each outer comma. A test, if given, must accept the text after the comma.
func commas(f syntax.Fragment, test func(string) bool) (parts []syntax.Fragment) {
	from := 0
	for i := range unnested(f.Text) {
		if f.Text[i] == ',' && (test == nil || test(f.Text[i+1:])) {
			parts, from = append(parts, cut(f, from, i)), i+1
		}
	}
	if last := after(f, from); last.Text != "" {
		parts = append(parts, last)
	}
	return parts
}

// enclosed gives the inside of a fragment that is one bracket or string, opened by the given mark.
func enclosed(f syntax.Fragment, mark byte) (syntax.Fragment, bool) {
	if len(f.Text) < 2 || f.Text[0] != mark {
		return f, false
	}
	for i := range unnested(f.Text) {
		if i > 0 {
			return f, false
		}
	}
	return cut(f, 1, len(f.Text)-1), true
}

// called reads `name(a, b)`.
func called(f syntax.Fragment) (name string, args []syntax.Fragment, ok bool) {
	i := strings.IndexByte(f.Text, '(')
	if i < 0 {
		return "", nil, false
	}
	inner, ok := enclosed(after(f, i), '(')
	if name = cut(f, 0, i).Text; !ok || name != "" && !syntax.IsName(name) {
		return "", nil, false
	}
	return name, commas(inner, nil), true
}

func isReference(s string) bool { return s != "" && syntax.ReferenceLen(s) == len(s) }

// isWord reports whether s is name bytes, placeholders and the given marks alone.
func isWord(s, marks string) bool {
	for i := 0; i < len(s); i++ {
		if n := syntax.ReferenceLen(s[i:]); n > 0 {
			i += n - 1
		} else if !syntax.IsNameByte(s[i]) && strings.IndexByte(marks, s[i]) < 0 {
			return false
		}
	}
	return s != ""
}
