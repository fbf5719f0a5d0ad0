package tile

import (
	"errors"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/textplan"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// hole reads the hole that f starts with.
func (r *reader) hole(f syntax.Fragment) (h *Hole, rest syntax.Fragment) {
	inner := from(f, len(r.open))
	end := indexUnnested(inner.Text, func(i int) bool { return strings.HasPrefix(inner.Text[i:], r.close) })
	if end < 0 {
		r.fail(f.Errorf("unterminated hole: no '%s' ends it", r.close).WithHint("for the text itself, write '" + r.open + r.open + "'"))
		return nil, f
	}
	h, x := &Hole{}, trim(inner.Slice(0, end))
	whole := len(x.Text)
	if h.Raw = strings.HasSuffix(x.Text, "!"); h.Raw {
		x = trim(x.Slice(0, len(x.Text)-1))
	}
	if i := last(x.Text, '|'); i >= 0 && i < len(x.Text)-1 {
		h.Format, x = r.format(trim(from(x, i+1))), x.Slice(0, i)
	}
	if i := last(x.Text, ':'); i >= 0 {
		keyword, known := trim(from(x, i+1)), false
		if h.Type, known = value.ParseType(strings.ReplaceAll(keyword.Text, " ", "")); !known {
			r.fail(keyword.Errorf("unknown type '%.40s'", keyword.Text).WithHint(diag.Suggest(keyword.Text, value.Keywords())))
		}
		x = x.Slice(0, i)
	}
	if x.Text == "" {
		r.fail(f.Errorf("empty hole"))
	}
	h.Expr, h.Bare = r.expr(x), len(x.Text) == whole
	return h, from(inner, end+len(r.close))
}

// last finds the last mark that stands alone outside brackets and quotes, or gives -1.
func last(s string, mark byte) int {
	at := -1
	indexUnnested(s, func(i int) bool {
		if s[i] == mark && (i == 0 || s[i-1] != mark) && (i == len(s)-1 || s[i+1] != mark) {
			at = i
		}
		return false
	})
	return at
}

// format reads a hole's format. A lone b or o is no radix here, since it could as well be a wire in a bitwise or.
func (r *reader) format(spec syntax.Fragment) textplan.Format {
	format, err := textplan.ParseFormat(spec.Text)
	if err == nil && (spec.Text == "b" || spec.Text == "o") {
		err = errors.New("this radix needs a width")
	}
	if err != nil {
		r.fail(spec.Errorf("format '%.40s': %w", spec.Text, err).WithHint("put a bitwise or in parentheses"))
	}
	return format
}
