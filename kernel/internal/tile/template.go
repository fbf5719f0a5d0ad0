// Package tile reads the templates of tiles, judges whether they give valid JSON, and has the functions that render
// what a flat plan cannot.
//
// Parse gives the same pieces for a text template and for a JSON document whose strings hold the holes. Package check
// turns text and holes into one weave plan, and carries out the directives that are known at compile time. Each other
// branch becomes a Choose node, and each other projection a Repeat. Judge follows every way through the result, so that
// only a JSON tile that may come out invalid pays for a Validate node.
package tile

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/textplan"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Piece is a part of a template: Text, *Hole, *Branch, *Projection or Members.
type Piece interface{ piece() }

// Text is copied.
type Text string

// Hole is an expression whose value is written. Type is value.None unless it is declared.
type Hole struct {
	Expr   syntax.Expr
	Type   value.Type
	Format textplan.Format
	Raw    bool
	// Bare says that it has no type, format or "!", and so may be a splice.
	Bare bool
	// InString is set by whoever works out the hole's place.
	InString bool
}

// Branch is an @if.
type Branch struct {
	Condition  syntax.Expr
	Then, Else []Piece
}

// Projection is a @for.
type Projection struct {
	Space     syntax.Fragment
	Separator string
	Body      []Piece
}

// Members is the whole inside of an object that may be empty. Each member ends with a comma, and the last comma is dropped.
type Members []Piece

func (Text) piece()        {}
func (*Hole) piece()       {}
func (*Branch) piece()     {}
func (*Projection) piece() {}
func (Members) piece()     {}

// reader keeps the first fault of a template. Once it has one, it reads no further.
type reader struct {
	open, close, sigil, separator string

	depth int
	err   *diag.Error
}

// Parse reads a tile's body. Delims and sigil, where set, are the defaults.
func Parse(t *syntax.Tile, delims [2]string, sigil string) ([]Piece, *diag.Error) {
	r := &reader{open: cmp.Or(t.Open, delims[0], "${"), close: cmp.Or(t.Close, delims[1], "}"), sigil: cmp.Or(t.Sigil, sigil, "@")}
	if t.Encoding != "text" {
		r.separator = ","
	}
	var pieces []Piece
	if t.Structural {
		pieces = r.document(t.Body)
	} else {
		pieces, _ = r.pieces(t.Body, false)
	}
	return pieces, r.err
}

func (r *reader) fail(err *diag.Error) { r.err = cmp.Or(r.err, err) }

func from(f syntax.Fragment, i int) syntax.Fragment { return f.Slice(i, len(f.Text)) }

func trimLeft(f syntax.Fragment) syntax.Fragment {
	return from(f, len(f.Text)-len(strings.TrimLeftFunc(f.Text, unicode.IsSpace)))
}

func trim(f syntax.Fragment) syntax.Fragment {
	f = trimLeft(f)
	return f.Slice(0, len(strings.TrimSpace(f.Text)))
}

// pieces reads up to the end or, in a block, up to the brace that closes it.
func (r *reader) pieces(f syntax.Fragment, inBlock bool) (pieces []Piece, rest syntax.Fragment) {
	i, depth := 0, 0
	flush := func() {
		if i > 0 {
			pieces = append(pieces, Text(f.Text[:i]))
		}
		f, i = from(f, i), 0
	}
	for r.err == nil && i < len(f.Text) {
		var p Piece
		switch s := f.Text[i:]; {
		case strings.HasPrefix(s, r.open) && strings.HasPrefix(s[len(r.open):], r.open):
			i += len(r.open)
			flush()
			f = from(f, len(r.open))
		case strings.HasPrefix(s, r.open):
			flush()
			p, f = r.hole(f)
		case r.opens(s, "if"), r.opens(s, "for"):
			flush()
			p, f = r.directive(f)
		case inBlock && s[0] == '}' && depth == 0:
			text := strings.TrimRightFunc(f.Text[:i], unicode.IsSpace)
			return append(pieces, Text(text)), from(f, i)
		default:
			i, depth = i+1, depth+int(value.Bit(s[0] == '{'))-int(value.Bit(s[0] == '}'))
		}
		if p != nil {
			pieces = append(pieces, p)
		}
	}
	flush()
	return pieces, f
}

// opens reports whether s starts with the directive.
func (r *reader) opens(s, keyword string) bool {
	s, marked := strings.CutPrefix(s, r.sigil)
	s, named := strings.CutPrefix(s, keyword)
	return marked && named && s != "" && strings.IndexByte(" \t\r\n", s[0]) >= 0
}

func (r *reader) expr(f syntax.Fragment) syntax.Expr {
	x, err := f.Expr()
	r.fail(err)
	return x
}

// indexUnnested calls found at each offset of s that lies outside brackets and quotes, and gives the first that it accepts, or -1.
func indexUnnested(s string, found func(i int) bool) int {
	depth := 0
	for i := 0; i < len(s); i++ {
		if depth <= 0 && found(i) {
			return i
		}
		switch s[i] {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		case '\\': // Within a JSON string, a separator stands in escaped quotes.
			if inner, ok := strings.CutPrefix(s[i:], `\"`); ok {
				i += len(`\"`) + strings.Index(inner, `\"`) + 1
			}
		case '"', '\'':
			i = syntax.ClosingQuote(s, i)
		}
	}
	return -1
}
