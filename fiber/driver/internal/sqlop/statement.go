package sqlop

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pdrun/pdrun/scopetree/workload"
	"github.com/pdrun/pdrun/scopetree/workload/sqllex"
)

// Statement is SQL whose wires have become parameters.
type Statement struct {
	// sql has only raw holes left.
	sql    workload.Template
	Params []Param
	// subtracted has the place in sql of each hole that comes straight after a minus sign.
	subtracted []int
	// Simple says that it is not worth preparing, or cannot be: it has no parameters, and varies or has several commands.
	Simple bool
}

// Param is a bare wire, or a quoted literal that holds wires.
type Param struct {
	Text   workload.Template
	Quoted bool
	// Wire is the first bound wire's expression, for messages.
	Wire string
	// at is the place in the SQL of its placeholder, if that is a question mark.
	at int
}

// maxParams is the limit of both protocols.
const maxParams = 65535

var errNUL = errors.New("SQL cannot hold a NUL character")

var wireName = regexp.MustCompile(`^[\w.]+$`)

// parser turns a template into a statement.
type parser struct {
	Statement
	syntax *Syntax
	holes  []workload.Segment // those not yet passed
	exprs  []workload.Text
	// pending is the literal text after the end of sql. From code on, it has no comment, quote or parameter.
	pending []byte
	code    int
	// defines says that the SQL defines something with $1 and the like of its own, and own is one of those.
	defines  bool
	own      string
	sortKeys sortKeys
	// taken is how much of the text after the last token went with it.
	taken int
}

func (s *Syntax) parse(t workload.Template, exprs []workload.Text, raw bool) (*Statement, error) {
	p := parser{syntax: s, exprs: exprs}
	var text strings.Builder
	for _, part := range t {
		switch {
		case part.Hole >= 0:
			p.holes = append(p.holes, part)
			text.WriteString(sqllex.Hole)
		case strings.Contains(part.Literal, sqllex.Hole):
			return nil, errNUL
		default:
			text.WriteString(part.Literal)
		}
	}
	if raw || strings.TrimSpace(text.String()) == sqllex.Hole {
		return p.pasteAll(t, text.String()), nil
	}
	if n := len(slices.DeleteFunc(slices.Clone(p.holes), func(h workload.Segment) bool { return h.Raw })); n > maxParams {
		return nil, fmt.Errorf("a statement can bind at most %d wires, not %d; load that many values with 'copy'", maxParams, n)
	}
	several, err := p.read(text.String())
	switch {
	case err != nil:
		return nil, err
	case several && len(p.Params) > 0:
		return nil, fmt.Errorf("several statements cannot share the parameter {%s}: list them under 'transaction', or paste it with {%[1]s!}", p.Params[0].Wire)
	case p.own != "" && len(p.Params) > 0:
		return nil, fmt.Errorf("{%s} cannot be a parameter where the SQL has %s of its own: write {%[1]s!} to paste it", p.Params[0].Wire, p.own)
	}
	p.Simple = several || len(p.Params) == 0 && len(p.sql) > 1
	return &p.Statement, nil
}

// pasteAll makes a statement that binds nothing. It refuses none, since a wire may close a quote.
func (p *parser) pasteAll(t workload.Template, text string) *Statement {
	for i := range p.holes {
		p.holes[i].Raw = true
	}
	if _, err := p.read(text); err != nil {
		return &Statement{sql: t, Simple: true}
	}
	p.Simple = true
	return &p.Statement
}

// read takes all of the text, and reports whether it has several commands.
func (p *parser) read(text string) (several bool, _ error) {
	for ended := false; text != ""; {
		t, err := p.syntax.Dialect.Scan(text)
		if err != nil {
			return false, err
		}
		text = text[len(t.Text):]
		if err := p.take(t, text); err != nil {
			return false, err
		}
		if text, p.taken = text[p.taken:], 0; t.Kind != sqllex.Blank && t.Kind != sqllex.Comment {
			p.sortKeys.pass(t.Text)
			several, ended = several || ended && t.Text != ";", t.Text == ";"
		}
		if t.Kind == sqllex.Comment || t.Kind == sqllex.String || t.Kind == sqllex.Name || t.Kind == sqllex.Constant {
			p.code = len(p.pending)
		}
	}
	p.flush()
	return several, nil
}

// take adds a token to the statement. Rest is the text after it.
func (p *parser) take(t sqllex.Token, rest string) error {
	is := func(keyword string) bool { return strings.EqualFold(t.Text, keyword) }
	switch wire, bound := p.firstBound(t.Text); {
	case t.Kind == sqllex.Placeholder && !p.defines:
		return fmt.Errorf("nothing gives %s a value: write a wire there, such as {id}", t.Text)
	case t.Kind == sqllex.Placeholder:
		p.own = t.Text
		p.paste(t.Text)
	case !bound || t.Kind == sqllex.Comment:
		p.defines = p.defines || is("prepare") || is("function") || is("procedure")
		p.paste(t.Text)
	case p.sortKeys.isKey(rest):
		return fmt.Errorf("{%s} would be a constant, which sorts and groups nothing: write {%[1]s!} to paste a column's name or number", wire)
	case t.Kind == sqllex.String:
		return p.bindString(t, wire, rest)
	case t.Text != sqllex.Hole || strings.HasPrefix(rest, ".") || p.follows('.') || p.follows('$'):
		return fmt.Errorf("{%s} is part of a name or a constant, where a parameter cannot stand: write {%[1]s!} to paste it", wire)
	default:
		p.bind(sqllex.Hole, wire, false)
		p.placeholder()
		p.code = len(p.pending)
	}
	return nil
}

// bindString makes a parameter of a string constant that holds a wire.
func (p *parser) bindString(t sqllex.Token, wire, rest string) error {
	if strings.Count(t.Value, sqllex.Hole) != strings.Count(t.Text, sqllex.Hole) {
		return errNUL
	}
	if next := strings.TrimSpace(rest); p.syntax.Dialect.Backticks && next != "" && (next[0] == '\'' || next[0] == '"') {
		return fmt.Errorf("{%s} is in one of two strings that stand side by side: write them as one", wire)
	}
	p.bind(t.Value, wire, true)
	code := string(p.pending[p.code:])
	typ, after := p.syntax.TypeName.FindString(code), ""
	if typ != "" {
		var before string
		before, after, p.taken = p.syntax.Cast(strings.TrimSpace(typ), rest)
		p.pending = append(p.pending[:len(p.pending)-len(typ)], before...)
	} else if code != "" && sqllex.IsWordByte(code[len(code)-1]) || len(p.pending) == 0 && len(p.sql) > 0 {
		p.paste(" ") // LIKE$1 would be one word.
	}
	p.placeholder()
	if rest = rest[p.taken:]; rest != "" && sqllex.IsWordByte(rest[0]) {
		after += " " // So would $1AND.
	}
	p.paste(after)
	return nil
}

// placeholder adds that of the latest parameter. A question mark is a segment of its own, for [Statement.WithPlaceholders].
func (p *parser) placeholder() {
	if p.syntax.Dialect.Dollars {
		p.paste("$" + strconv.Itoa(len(p.Params)))
		return
	}
	p.flush()
	p.Params[len(p.Params)-1].at = len(p.sql)
	p.paste("?")
	p.flush()
}

func (p *parser) firstBound(text string) (wire string, ok bool) {
	for _, h := range p.holes[:strings.Count(text, sqllex.Hole)] {
		if !h.Raw {
			return p.exprs[h.Hole].Value, true
		}
	}
	return "", false
}

func (p *parser) nextHole() workload.Segment {
	h := p.holes[0]
	p.holes = p.holes[1:]
	return h
}

// bind makes a parameter of some text.
func (p *parser) bind(text, wire string, quoted bool) {
	var t workload.Template
	for i, piece := range strings.Split(text, sqllex.Hole) {
		if i > 0 {
			t = append(t, p.nextHole())
		}
		if piece != "" {
			t = append(t, workload.Segment{Literal: piece, Hole: -1})
		}
	}
	p.Params = append(p.Params, Param{Text: t, Quoted: quoted, Wire: wire})
}

// paste adds text to the SQL. A bound wire reaches it only in a comment, and stays a name there, since its value could
// end the comment. So could an expression.
func (p *parser) paste(text string) {
	if strings.HasPrefix(text, sqllex.Hole) && p.follows('-') {
		p.flush()
		p.subtracted = append(p.subtracted, len(p.sql))
	}
	for {
		piece, rest, found := strings.Cut(text, sqllex.Hole)
		if p.pending, text = append(p.pending, piece...), rest; !found {
			return
		}
		switch h := p.nextHole(); {
		case h.Raw:
			p.flush()
			p.sql = append(p.sql, h)
		case wireName.MatchString(p.exprs[h.Hole].Value):
			p.pending = append(p.pending, "{"+p.exprs[h.Hole].Value+"}"...)
		default:
			p.pending = append(p.pending, '?')
		}
	}
}

func (p *parser) flush() {
	if len(p.pending) > 0 {
		p.sql = append(p.sql, workload.Segment{Literal: string(p.pending), Hole: -1})
	}
	p.pending, p.code = p.pending[:0], 0
}

// follows reports whether the SQL so far ends in a symbol.
func (p *parser) follows(symbol byte) bool {
	return len(p.pending) > p.code && p.pending[len(p.pending)-1] == symbol
}
