package cql

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/scopetree/workload"
	"github.com/pdrun/pdrun/scopetree/workload/sqllex"
)

// unprepared goes before a query that is not to be prepared. The library prepares whatever has a verb of DML as its first word.
const unprepared = "/**/ "

// parser turns a template into a statement.
type parser struct {
	statement
	holes []workload.Segment // those not yet passed
	exprs []workload.Text
	binds bool
	// previous is the last token that is not blank, in upper case, and earlier the one before it.
	previous, earlier string
	// holdsValues says of each open bracket whether values stand in it, rather than names.
	holdsValues []bool
}

func parse(t workload.Template, exprs []workload.Text, raw bool) (*statement, error) {
	p := parser{exprs: exprs}
	var text strings.Builder
	for _, s := range t {
		switch {
		case s.Hole >= 0:
			p.holes = append(p.holes, s)
			text.WriteString(sqllex.Hole)
		case strings.Contains(s.Literal, sqllex.Hole):
			return nil, errors.New("CQL cannot hold a NUL character")
		default:
			text.WriteString(s.Literal)
		}
	}
	rest := strings.TrimSpace(text.String())
	if rest == sqllex.Hole { // The wire is the statement.
		p.holes[0].Raw = true
	}
	for dialect := sqllex.CQL(); rest != ""; {
		if after, ok := p.takeLiteral(rest); ok {
			rest = after
			continue
		}
		token, err := dialect.Scan(rest)
		if err != nil {
			return nil, err
		}
		rest = rest[len(token.Text):]
		if err := p.take(token, rest, raw); err != nil {
			return nil, err
		}
	}
	switch p.verb {
	case "":
		return nil, errors.New("the statement is empty")
	case "USE":
		return nil, errors.New("fibers share their connections, so USE cannot be sent: give the setting 'keyspace'")
	}
	return &p.statement, nil
}

// take adds a token to the statement. Rest is the text after it.
func (p *parser) take(t sqllex.Token, rest string, raw bool) error {
	if t.Kind == sqllex.Blank || t.Kind == sqllex.Comment {
		p.holes = p.holes[strings.Count(t.Text, sqllex.Hole):] // A value could end the comment.
		if p.verb != "" && !bytes.HasSuffix(p.lastText(), []byte(" ")) {
			p.write(" ")
		}
		return nil
	}
	word, first := strings.ToUpper(t.Text), p.verb == ""
	if first {
		p.verb = word
		if p.binds = p.isDML() && !raw; !p.binds && (p.isDML() || strings.Contains(word, sqllex.Hole)) {
			p.write(unprepared)
		}
	}
	p.changesIfRepeated = p.changesIfRepeated || p.barsRepeat(t, word)
	switch {
	case t.Kind == sqllex.Placeholder:
		return errors.New("nothing gives ? a value: write a wire there, such as {id}")
	case !strings.Contains(t.Text, sqllex.Hole):
		p.write(t.Text)
		p.constantBytes += len(t.Value)
		if first && p.binds && !strings.HasPrefix(rest, " ") { // The library's first word ends only at white space.
			p.write(" ")
		}
	case !slices.ContainsFunc(p.holes[:strings.Count(t.Text, sqllex.Hole)], func(h workload.Segment) bool { return !h.Raw }):
		p.word(t.Text)
	case t.Kind == sqllex.String:
		p.value(term{text: p.template(t.Value), quoted: true, document: t.Value != sqllex.Hole && p.wantsDocument()})
	case t.Kind == sqllex.Name:
		p.pieces = append(p.pieces, piece{kind: quotedName, term: term{text: p.template(t.Value)}})
	case t.Text == sqllex.Hole && p.previous != "." && !strings.HasPrefix(rest, ".") && p.wantsValue():
		p.value(term{text: p.template(t.Text)})
	default:
		p.word(t.Text)
	}
	p.pass(word)
	return nil
}

// barsRepeat reports whether a token makes a write depend on what is stored, or on when it runs. Adding to a set cannot be
// told from adding to a list or a counter, and pasted text may be anything.
func (p *parser) barsRepeat(t sqllex.Token, word string) bool {
	if strings.Contains(p.verb, sqllex.Hole) {
		return true
	}
	if !p.isDML() || p.verb == "SELECT" {
		return false
	}
	switch word {
	case "IF", "+":
		return true
	case "-": // A sign is no subtraction, and in an INSERT it is a sign or part of a UUID.
		return p.verb != "INSERT" && !slices.Contains([]string{"=", "(", "[", "{", ",", ":", "<", ">"}, p.previous)
	case "[": // It may remove an item by its place in a list.
		return p.verb != "UPDATE" && !p.wantsValue()
	case "(":
		return p.previous == "NOW" || p.previous == "UUID" || strings.HasPrefix(p.previous, "CURRENT")
	}
	return t.Kind != sqllex.String && slices.ContainsFunc(p.holes[:strings.Count(t.Text, sqllex.Hole)], func(h workload.Segment) bool { return h.Raw })
}

// template gives text with the next holes in their places.
func (p *parser) template(text string) (t workload.Template) {
	for i, literal := range strings.Split(text, sqllex.Hole) {
		if i > 0 {
			t, p.holes = append(t, p.holes[0]), p.holes[1:]
		}
		if literal != "" {
			t = append(t, workload.Segment{Literal: literal, Hole: -1})
		}
	}
	return t
}

func (p *parser) firstWire(t workload.Template) string {
	if at := slices.IndexFunc(t, func(s workload.Segment) bool { return s.Hole >= 0 }); at >= 0 {
		return p.exprs[t[at].Hole].Value
	}
	return ""
}

func (p *parser) value(v term) {
	v.wire = p.firstWire(v.text)
	switch {
	case p.binds:
		p.params = append(p.params, v)
		p.write("?")
	case !v.quoted && (p.verb == "CREATE" || p.verb == "ALTER") && p.previous == "=" && p.earlier != "PASSWORD":
		p.pieces = append(p.pieces, piece{kind: option, term: v})
	case !v.quoted && (p.previous == "LIMIT" || p.previous == "TTL" || p.previous == "TIMESTAMP"):
		p.pieces = append(p.pieces, piece{kind: number, term: v})
	default:
		p.pieces = append(p.pieces, piece{kind: constant, term: v})
	}
}

// word adds a token whose wires are names, or are pasted.
func (p *parser) word(text string) {
	for _, s := range p.template(text) {
		if s.Hole < 0 {
			p.write(s.Literal)
			continue
		}
		kind := partOfName
		if s.Raw {
			kind = pasted
		} else if text == sqllex.Hole {
			kind = wholeName
		}
		p.pieces = append(p.pieces, piece{kind: kind, term: term{text: workload.Template{s}, wire: p.exprs[s.Hole].Value}})
	}
}

func (p *parser) lastText() []byte {
	if len(p.pieces) == 0 {
		return nil
	}
	return p.pieces[len(p.pieces)-1].literal
}

func (p *parser) write(text string) {
	if len(p.lastText()) == 0 {
		p.pieces = append(p.pieces, piece{})
	}
	p.pieces[len(p.pieces)-1].literal = append(p.lastText(), text...)
}

// wantsValue reports whether a value belongs at the next token, rather than a name. A wrong answer cannot turn text into
// code: a value is bound or quoted, and a name is checked.
func (p *parser) wantsValue() bool {
	switch p.previous {
	case "=", "+", "-", "/", "%", ":", "[", "{", "LIMIT", "OF", "IN", "CONTAINS", "LIKE", "BETWEEN", "PASSWORD", "USING", "INITCOND":
		return true
	case "<", ">", ")": // Outside DML these belong to types, as in vector<float, 3>.
		return p.isDML()
	case "*":
		return p.earlier != "SELECT"
	case "TTL", "TIMESTAMP":
		return p.earlier == "USING" || p.earlier == "AND"
	case "KEY":
		return p.earlier == "CONTAINS"
	case "JSON":
		return p.verb != "SELECT"
	}
	return len(p.holdsValues) > 0 && p.holdsValues[len(p.holdsValues)-1]
}

// pass notes a token that has been taken.
func (p *parser) pass(word string) {
	switch word {
	case "[", "{":
		p.holdsValues = append(p.holdsValues, true)
	case "(":
		p.holdsValues = append(p.holdsValues, p.opensValues())
	case ")", "]", "}":
		p.holdsValues = p.holdsValues[:max(len(p.holdsValues)-1, 0)]
	}
	p.previous, p.earlier = word, p.previous
}

// opensValues reports whether a parenthesis starts values: those of a row, a tuple, or a function whose result is a value.
func (p *parser) opensValues() bool {
	if !p.isDML() {
		return false
	}
	callsForValue := slices.Contains([]string{"=", "<", ">", "+", "-"}, p.earlier)
	return p.previous == "VALUES" || strings.HasPrefix(p.previous, "SIMILARITY_") || p.wantsValue() || callsForValue && p.previous != "AND"
}
