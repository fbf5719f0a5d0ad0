package postgres

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pdrun/pdrun/scopetree/workload"
)

// statement is SQL whose wires have become parameters.
type statement struct {
	// sql has only raw holes left.
	sql    workload.Template
	params []param
	// simple says that it is not worth preparing, or cannot be: it has no parameters, and varies or has several commands.
	simple bool
}

// param is a bare wire, or a quoted literal that holds wires.
type param struct {
	text   workload.Template
	quoted bool
	// wire is the first bound wire's expression, for messages.
	wire string
}

// mark stands for a hole while the text is scanned. SQL cannot hold this byte.
const mark = "\x00"

// maxParams is the protocol's limit.
const maxParams = 65535

var errNUL = errors.New("SQL cannot hold a NUL character")

var (
	word        = regexp.MustCompile(`^[\w\x00\x{80}-\x{10FFFF}][\w$\x00\x{80}-\x{10FFFF}]*`)
	dollarTag   = regexp.MustCompile(`^\$(?:[A-Za-z_\x{80}-\x{10FFFF}][\w\x{80}-\x{10FFFF}]*)?\$`)
	placeholder = regexp.MustCompile(`^\$\d+`)
	lineComment = regexp.MustCompile(`^--[^\r\n]*`)
	quotedName  = regexp.MustCompile(`^"(?:[^"]|"")*"`)
	plainString = regexp.MustCompile(`^[nN]?'((?:[^']|'')*)'`)
	escString   = regexp.MustCompile(`(?s)^[eE]'((?:[^'\\]|''|\\.)*)'`)
	otherString = regexp.MustCompile(`^(?:[bBxX]|[uU]&)'(?:[^']|'')*'`)
	escape      = regexp.MustCompile(`(?s)''|(?:\\u[[:xdigit:]]{4})+|\\(?:U[[:xdigit:]]{8}|x[[:xdigit:]]{1,2}|[0-7]{1,3}|.)`)
	// typeName finds the type of a literal such as INTERVAL '1 day', a form that takes no parameter.
	typeName = regexp.MustCompile(`(?i)\b(?:interval|date|time(?:stamp)?(?:tz|\s+with(?:out)?\s+time\s+zone)?|uuid|jsonb?|numeric|inet)\s*$`)
)

// parser turns a template into a statement.
type parser struct {
	statement
	holes []workload.Segment // those not yet passed
	exprs []workload.Text
}

func parse(t workload.Template, exprs []workload.Text, raw bool) (*statement, error) {
	p := parser{exprs: exprs}
	var text strings.Builder
	for _, s := range t {
		switch {
		case s.Hole >= 0:
			p.holes = append(p.holes, s)
			text.WriteString(mark)
		case strings.Contains(s.Literal, mark):
			return nil, errNUL
		default:
			text.WriteString(s.Literal)
		}
	}
	if raw || strings.TrimSpace(text.String()) == mark {
		return &statement{sql: t, simple: true}, nil
	}
	if n := len(slices.DeleteFunc(slices.Clone(p.holes), func(h workload.Segment) bool { return h.Raw })); n > maxParams {
		return nil, fmt.Errorf("a statement can bind at most %d wires, not %d; load that many values with 'copy'", maxParams, n)
	}
	var ended, several bool
	for rest := text.String(); rest != ""; {
		n, blank, err := p.token(rest)
		if err != nil {
			return nil, err
		}
		if !blank {
			several, ended = several || ended && rest[0] != ';', rest[0] == ';'
		}
		rest = rest[n:]
	}
	if several && len(p.params) > 0 {
		return nil, fmt.Errorf("several statements cannot share the parameter {%s}: list them under 'transaction', or paste it with {%[1]s!}", p.params[0].wire)
	}
	p.simple = several || len(p.params) == 0 && len(p.sql) > 1
	return &p.statement, nil
}

// token takes one token from the start of s, and gives its length.
func (p *parser) token(s string) (n int, blank bool, err error) {
	if m := plainString.FindStringSubmatch(s); m != nil {
		p.literal(m[0], strings.ReplaceAll(m[1], "''", "'"))
		return len(m[0]), false, nil
	}
	if m := escString.FindStringSubmatch(s); m != nil {
		value := escape.ReplaceAllStringFunc(m[1], unescape)
		if strings.Count(value, mark) != strings.Count(m[1], mark) {
			return 0, false, errNUL
		}
		p.literal(m[0], value)
		return len(m[0]), false, nil
	}
	if tag := dollarTag.FindString(s); tag != "" {
		value, _, closed := strings.Cut(s[len(tag):], tag)
		if !closed {
			return 0, false, fmt.Errorf("the quote %s is never closed", tag)
		}
		p.literal(tag+value+tag, value)
		return len(value) + 2*len(tag), false, nil
	}
	if comment := lineComment.FindString(s) + blockComment(s); comment != "" {
		p.paste(comment)
		return len(comment), true, nil
	}
	if m := placeholder.FindString(s); m != "" && !p.inDefinition() {
		return 0, false, fmt.Errorf("nothing gives %s a value: write a wire there, such as {id}", m)
	}
	token := quotedName.FindString(s) + otherString.FindString(s)
	if token == "" {
		token = word.FindString(s)
	}
	switch wire, bound := p.firstBound(token); {
	case token == "" && (s[0] == '\'' || s[0] == '"'):
		return 0, false, fmt.Errorf("the quote %c is never closed", s[0])
	case token == "":
		p.paste(s[:1])
		return 1, s[0] <= ' ', nil
	case !bound:
		p.paste(token)
	case token != mark || strings.HasPrefix(s[1:], ".") || strings.HasSuffix(p.tail(), "."):
		return 0, false, fmt.Errorf("{%s} is part of a name or a constant, where a parameter cannot stand: write {%[1]s!} to paste it", wire)
	default:
		p.paste(p.bind(token, wire, false))
	}
	return len(token), false, nil
}

var definition = regexp.MustCompile(`(?i)\b(?:prepare|function|procedure)\b`)

// inDefinition reports whether the SQL so far defines something that has $1 and the like of its own.
func (p *parser) inDefinition() bool {
	return slices.ContainsFunc(p.sql, func(s workload.Segment) bool { return definition.MatchString(s.Literal) })
}

// literal takes a quoted string, as written and as decoded.
func (p *parser) literal(written, value string) {
	wire, bound := p.firstBound(written)
	if !bound {
		p.paste(written)
		return
	}
	name := p.bind(value, wire, true)
	if at := typeName.FindStringIndex(p.tail()); at != nil {
		before, typ := p.tail()[:at[0]], strings.TrimSpace(p.tail()[at[0]:])
		p.sql[len(p.sql)-1].Literal = before
		name = "CAST(" + name + " AS " + typ + ")"
	} else if tail := p.tail(); tail != "" && word.MatchString(tail[len(tail)-1:]) {
		name = " " + name // LIKE$1 would be one word.
	}
	p.paste(name)
}

func (p *parser) firstBound(text string) (wire string, ok bool) {
	for _, h := range p.holes[:strings.Count(text, mark)] {
		if !h.Raw {
			return p.exprs[h.Hole].Value, true
		}
	}
	return "", false
}

// bind makes a parameter of some text, and gives its placeholder.
func (p *parser) bind(text, wire string, quoted bool) string {
	p.params = append(p.params, param{p.fill(nil, text, true), quoted, wire})
	return "$" + strconv.Itoa(len(p.params))
}

// paste adds text to the SQL. It leaves out bound wires, which reach it only in comments, where a value could end one.
func (p *parser) paste(text string) { p.sql = p.fill(p.sql, text, false) }

func (p *parser) fill(t workload.Template, text string, keepBound bool) workload.Template {
	for i, piece := range strings.Split(text, mark) {
		if i > 0 {
			if h := p.holes[0]; h.Raw || keepBound {
				t = append(t, h)
			} else {
				piece = "?" + piece
			}
			p.holes = p.holes[1:]
		}
		if last := len(t) - 1; last >= 0 && t[last].Hole < 0 {
			t[last].Literal += piece
		} else if piece != "" {
			t = append(t, workload.Segment{Literal: piece, Hole: -1})
		}
	}
	return t
}

// tail is the literal text at the end of the SQL so far.
func (p *parser) tail() string {
	if len(p.sql) == 0 {
		return ""
	}
	return p.sql[len(p.sql)-1].Literal
}
