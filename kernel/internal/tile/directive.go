package tile

import (
	"regexp"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/syntax"
)

var (
	reference = regexp.MustCompile(`^\{[\w.]+\}`)
	// unfinished matches the end of a comprehension that needs an operand.
	unfinished = regexp.MustCompile(`(([-+*/%<>=!&|^,.:]|\b(in|where|order|and|or|not))\s*|_)$`)
	separator  = regexp.MustCompile(`(?s)\ssep\s*(?:"((?:[^"\\]|\\.)*)"|\\"(.*)\\")$`)
)

// directive reads the @if or the @for that f starts with.
func (r *reader) directive(f syntax.Fragment) (Piece, syntax.Fragment) {
	if r.opens(f.Text, "for") {
		header, rest := r.header(f, "for")
		p := r.projection(header)
		p.Body, rest = r.block(rest)
		return p, rest
	}
	header, rest := r.header(f, "if")
	b := &Branch{Condition: r.expr(header)}
	b.Then, rest = r.block(rest)
	if next := trimLeft(rest); strings.HasPrefix(next.Text, r.sigil+"else") {
		if rest = trimLeft(from(next, len(r.sigil+"else"))); !strings.HasPrefix(rest.Text, "{") {
			r.fail(next.Errorf("expected '{' after '%selse'", r.sigil).WithHint("for more choices, nest an '" + r.sigil + "if' in its braces"))
		}
		b.Else, rest = r.block(rest)
	}
	return b, rest
}

// header cuts what follows the keyword at the brace that opens the block.
func (r *reader) header(f syntax.Fragment, keyword string) (header, rest syntax.Fragment) {
	rest = from(f, len(r.sigil+keyword))
	s := rest.Text
	end := indexUnnested(s, func(i int) bool {
		const longestEnding = 32
		if s[i] != '{' {
			return false
		}
		return keyword == "if" || !reference.MatchString(s[i:]) || !unfinished.MatchString(s[max(0, i-longestEnding):i])
	})
	switch {
	case end < 0:
		r.fail(f.Errorf("'%s%s' has no '{' block", r.sigil, keyword))
		return rest, rest
	case len(r.open) > 1 && strings.HasSuffix(s[:end+1], r.open):
		r.fail(from(rest, end+1-len(r.open)).Errorf("the header of '%s%s' cannot hold a hole", r.sigil, keyword).
			WithHint("write the name alone, and the body in braces"))
	}
	return trim(rest.Slice(0, end)), from(rest, end)
}

func (r *reader) projection(header syntax.Fragment) *Projection {
	p := &Projection{Space: header, Separator: r.separator}
	if m := separator.FindStringSubmatch(header.Text); m != nil {
		p.Space, p.Separator = trim(header.Slice(0, len(header.Text)-len(m[0]))), m[1]+m[2]
	}
	return p
}

// block reads the braces that f starts with.
func (r *reader) block(f syntax.Fragment) (body []Piece, rest syntax.Fragment) {
	if r.depth++; r.depth > syntax.MaxDepth {
		r.fail(f.Errorf("directives nested more than %d levels deep", syntax.MaxDepth))
	}
	if r.err != nil {
		return nil, f
	}
	if body, rest = r.pieces(trimLeft(from(f, 1)), true); rest.Text == "" {
		r.fail(f.Errorf("unterminated block: no '}' ends it"))
		return nil, rest
	}
	r.depth--
	return body, from(rest, 1)
}
