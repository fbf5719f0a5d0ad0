package syntax

import (
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/value"
	"github.com/pdrun/pdrun/kernel/link/stanza"
)

// Unnamed is a statement of a stanza's part that declares no wire of the program.
type Unnamed struct {
	diag.Pos
	Kind stanza.Kind
	Stmt Stmt
}

func (*Unnamed) stmt() {}

// ParsePart reads a part that is written in f.
func ParsePart(f *diag.File, part stanza.Part) ([]Stmt, []error) {
	if v, ok := part.Value.(value.Value); ok {
		return []Stmt{givenConst(f, part, v)}, nil
	}
	kind, text := part.Kind, part.Text
	p := &parser{lex: lexer{file: f, src: text, within: align(text, f.Text, part.Offset)}}
	p.bracedNames = kind == stanza.Condition || kind == stanza.Delay || kind == stanza.Verdict || kind == stanza.Until ||
		kind == stanza.Reading || kind == stanza.StepCondition || kind == stanza.StepVerdict
	p.advance()
	slot := Slot{Name: Name{Pos: p.pos(), Text: part.Name}}
	var stmts []Stmt
	var errs []error
	switch kind {
	case stanza.Statements, stanza.Results:
		stmts, errs = p.statements()
	case stanza.Comprehension:
		stmts = []Stmt{&Traversal{Fragment: Fragment{Pos: slot.Pos, Text: text}}}
	case stanza.Reply, stanza.Detail, stanza.Capture, stanza.StepCapture:
		slot.Type, _ = value.ParseType(text)
		stmts = []Stmt{&Extern{Slot: slot}}
	default:
		if err := catch(func() { stmts = []Stmt{&Binding{Slot: slot, Const: kind == stanza.Const, Value: p.wholeExpr()}} }); err != nil {
			errs = []error{err}
		}
	}
	if kind >= stanza.Hole {
		for i, s := range stmts {
			stmts[i] = &Unnamed{slot.Pos, kind, s}
		}
	}
	return stmts, errs
}

// givenConst is a part that binds its name to a value, which is never read as source.
func givenConst(f *diag.File, part stanza.Part, v value.Value) Stmt {
	literal := &Literal{Pos: diag.Pos{File: f, Offset: part.Offset}, Value: v}
	literal.Numeral, _ = value.ParseType(part.Numeral) // Any other word leaves it as text.
	return &Binding{Slot: Slot{Name: Name{Pos: literal.Pos, Text: part.Name}}, Const: true, Value: literal}
}

// align finds where each byte of text is written in the document, which may add indentation, quotes and escapes.
func align(text, document string, offset int) *literalText {
	const reach = 256 // A byte that is not found this near was made up by an escape or by the host.
	t := &literalText{text: text, start: offset}
	rest := document[min(offset, len(document)):]
	for i := range len(text) {
		line := rest[:min(reach, len(rest))]
		if end := strings.IndexByte(line, '\n'); end >= 0 && i > 0 {
			line = line[:end+1]
		}
		skipped := max(strings.IndexByte(line, text[i]), 0)
		for range skipped {
			t.shortened = append(t.shortened, i-1)
		}
		rest = rest[min(skipped+1, len(rest)):]
	}
	return t
}
