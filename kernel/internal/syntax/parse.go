package syntax

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/pdrun/pdrun/kernel/internal/diag"
)

const (
	// MaxSource is the limit in bytes on a source text.
	MaxSource = 16 << 20
	// MaxDepth is the limit on nesting. A chain of operators that group to the left does not nest.
	MaxDepth = 1000

	maxErrors    = 20
	encodingHint = "save the file as UTF-8"
)

var errTooDeep = fmt.Errorf("nested more than %d levels deep", MaxDepth)

// Parse reads a program. It gives either the statements or up to 20 errors, each a *diag.Error.
func Parse(f *diag.File) ([]Stmt, []error) {
	p, err := newParser(f)
	if err != nil {
		return nil, []error{err}
	}
	return p.statements()
}

func (p *parser) statements() (stmts []Stmt, errs []error) {
	for p.tok.kind != end && len(errs) < maxErrors {
		start := p.tok.offset
		if len(errs) > 0 && p.tok.is("}") { // It closes a body whose start was given up.
			p.resume(start)
		} else if err := catch(func() { stmts = append(stmts, p.statement()) }); err != nil {
			errs = append(errs, err)
			p.resume(start)
		}
	}
	if len(errs) > 0 {
		return nil, errs
	}
	return stmts, nil
}

// ParseExpr reads a source that is one expression. Its error is a *diag.Error.
func ParseExpr(f *diag.File) (Expr, error) { return parseExpr(f, false) }

func parseExpr(f *diag.File, bracedNames bool) (Expr, error) {
	p, err := newParser(f)
	if err != nil {
		return nil, err
	}
	var e Expr
	p.bracedNames = bracedNames
	if err := catch(func() { e = p.wholeExpr() }); err != nil {
		return nil, err
	}
	return e, nil
}

// parser descends recursively. Its lexer stands right after the current token.
type parser struct {
	lex   lexer
	tok   token
	depth int
	// bracedNames lets {x} stand for x, as it does in a workload's conditions.
	bracedNames bool
}

func newParser(f *diag.File) (*parser, *diag.Error) {
	if len(f.Text) > MaxSource {
		return nil, diag.Pos{}.Errorf("%s: the source passes the limit of %d MiB", f.Name, MaxSource>>20)
	}
	for i, r := range f.Text {
		if r == utf8.RuneError && !strings.HasPrefix(f.Text[i:], string(utf8.RuneError)) {
			return nil, diag.Pos{File: f, Offset: i}.Errorf("invalid UTF-8: byte %#x", f.Text[i]).WithHint(encodingHint)
		}
	}
	p := &parser{lex: lexer{file: f, src: f.Text, at: len(f.Text) - len(strings.TrimPrefix(f.Text, "\uFEFF"))}}
	p.advance()
	return p, nil
}

// fail abandons the parse up to the nearest catch.
func fail(err *diag.Error) { panic(err) }

func catch(parse func()) (err *diag.Error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *diag.Error:
			err = r
		default:
			panic(r)
		}
	}()
	parse()
	return nil
}

var statementStart = regexp.MustCompile(
	`^\s*((const|shared|volatile|extern|pragma|for|tile|input|cursor)\s+[\w(]|(\w+|\([\w\s,]+\))\s*:=|\w+\s*=[^=]|\w+\(.*->)`)

// resume moves to the next line that looks like the start of a statement, after a failure in the one at start.
func (p *parser) resume(start int) {
	rest := p.lex.src[p.tok.offset:]
	if !p.tok.opensLine || p.tok.offset == start {
		_, rest, _ = strings.Cut(p.lex.src[p.lex.at:], "\n")
	}
	for line := range strings.Lines(rest) {
		if statementStart.MatchString(line) {
			break
		}
		rest = rest[len(line):]
	}
	p.lex.at, p.depth = len(p.lex.src)-len(rest), 0
	p.advance()
}

func (p *parser) advance()      { p.tok = p.lex.next() }
func (p *parser) pos() diag.Pos { return p.lex.pos(p.tok.offset) }

// nextIs reports whether the token after the current one is the given word or punctuation.
func (p *parser) nextIs(text string) bool {
	ahead := p.lex
	return ahead.next().text == text
}

func (p *parser) accept(text string) bool {
	if !p.tok.is(text) {
		return false
	}
	p.advance()
	return true
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		fail(p.unexpected("'" + text + "'"))
	}
}

// endList reads the bracket that closes a list with commas.
func (p *parser) endList(bracket string) {
	if !p.accept(bracket) {
		fail(p.unexpected("',' or '" + bracket + "'"))
	}
}

func (p *parser) name() Name {
	if p.tok.kind != identifier {
		fail(p.unexpected("a name"))
	}
	n := Name{Pos: p.pos(), Text: p.tok.text}
	p.advance()
	return n
}

func (p *parser) enter() {
	if p.depth++; p.depth > MaxDepth {
		fail(&diag.Error{Pos: p.pos(), Err: errTooDeep, Hint: "bind some parts to names"})
	}
}

func (p *parser) leave() { p.depth-- }

// unexpected describes the current token as not being what was wanted.
func (p *parser) unexpected(wanted string) *diag.Error {
	found := fmt.Sprintf("'%.40s'", p.tok.text)
	switch p.tok.kind {
	case invalid:
		return p.tok.err
	case end:
		found = "the end of the source"
	case quoted:
		found = "a string"
	case reserved:
		found = "the reserved word " + found
	case identifier, punctuation, number:
	}
	err := p.pos().Errorf("expected %s, found %s", wanted, found)
	switch p.tok.text {
	case ".":
		err.Hint = "a float has digits on both sides of its point, and only a name has fields"
	case "=":
		err.Hint = "':=' binds a name, and '==' compares"
	}
	return err
}
