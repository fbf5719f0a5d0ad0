package syntax

import (
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/diag"
)

// Fragment is text that has a grammar of its own, and the place where it starts.
type Fragment struct {
	diag.Pos
	Text string
	// within, if set, is the decoded text that holds the fragment at the offset at.
	within *literalText
	at     int
}

func (t *literalText) fragment(file *diag.File) Fragment {
	return Fragment{Pos: diag.Pos{File: file, Offset: t.start}, Text: t.text, within: t}
}

func (f Fragment) lexer() lexer {
	within := &literalText{start: f.Offset}
	if f.within != nil {
		within = &literalText{start: f.at, outer: f.within}
	}
	return lexer{file: f.File, src: f.Text, within: within}
}

// Slice is the part of the fragment between two offsets.
func (f Fragment) Slice(from, to int) Fragment {
	l := f.lexer()
	return Fragment{l.pos(from), f.Text[from:to], f.within, f.at + from}
}

// Expr reads the fragment as one expression.
func (f Fragment) Expr() (e Expr, err *diag.Error) {
	p := parser{lex: f.lexer()}
	p.advance()
	err = catch(func() { e = p.wholeExpr() })
	return e, err
}

// Producer is `for COMPREHENSION` as a value. The fragment is the comprehension.
type Producer struct{ Fragment }

// Traversal is `for COMPREHENSION { .. }`.
type Traversal struct {
	Fragment
	Body []Stmt
}

// Cursor is `cursor c = e [over e]`. Over may be nil.
type Cursor struct {
	Name
	Value, Over Expr
}

func (*Traversal) stmt() {}
func (*Cursor) stmt()    {}

func (p *parser) cursor() Stmt {
	c := &Cursor{Name: p.name()}
	p.expect("=")
	if c.Value = p.expr(); p.accept("over") {
		c.Over = p.expr()
	}
	return c
}

func (p *parser) traversal() Stmt {
	p.enter()
	t := &Traversal{Fragment: p.forText()}
	open := p.pos()
	if p.tok.opensLine || !p.accept("{") {
		fail(t.Errorf("a traversal needs its '{' on the same line").WithHint("to name a comprehension, write 'name := for ...'"))
	}
	for !p.accept("}") {
		if p.tok.kind == end {
			fail(open.Errorf("unclosed traversal: no '}' ends it"))
		}
		t.Body = append(t.Body, p.statement())
	}
	p.leave()
	return t
}

// forText reads what follows the current "for", up to a line break, a comment or a brace outside brackets and strings.
func (p *parser) forText() Fragment {
	src, keyword := p.lex.src, p.pos()
	from := len(src) - len(strings.TrimLeft(src[p.lex.at:], " \t"))
	i, depth := from, 0
scan:
	for ; i < len(src); i++ {
		switch c := src[i]; {
		case c == '"' || c == '\'':
			i = min(ClosingQuote(src, i), len(src)-1)
		case c == '(' || c == '[':
			depth++
		case c == ')' || c == ']':
			depth--
		case c == '{' && ReferenceLen(src[i:]) > 0:
			i += ReferenceLen(src[i:]) - 1
		case depth <= 0 && (strings.IndexByte("{}#\r\n", c) >= 0 || strings.HasPrefix(src[i:], "//") || strings.HasPrefix(src[i:], "/*")):
			break scan
		}
	}
	f := Fragment{Pos: p.lex.pos(from), Text: strings.TrimRight(src[from:i], " \t")}
	if f.Text == "" {
		fail(keyword.Errorf("expected a comprehension after 'for', such as 'k in 1..4'"))
	}
	p.lex.at = i
	p.advance()
	return f
}

// ReferenceLen is the length of the {name} or {a_{b}} that s starts with, or 0.
func ReferenceLen(s string) int {
	const deepest = 64
	if !strings.HasPrefix(s, "{") {
		return 0
	}
	depth := 0
	for i := range len(s) {
		switch c := s[i]; {
		case c == '{' && depth < deepest:
			depth++
		case c == '}' && s[i-1] != '{':
			if depth--; depth == 0 {
				return i + 1
			}
		case !IsNameByte(c) && c != '.':
			return 0
		}
	}
	return 0
}
