package syntax

import (
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// PartKind says how a piece of a program that is written inside another document is read.
type PartKind uint8

// The kinds, which package kernel describes.
const (
	StatementsPart PartKind = iota
	ExpressionPart
	ConstPart
	ComprehensionPart
	ReplyPart
	ResultsPart
	VerdictPart
)

// AfterReply is a statement that sees the names of a reply, which the rest of the program does not.
type AfterReply struct {
	Kind PartKind
	Stmt Stmt
}

func (*AfterReply) stmt() {}

// ParsePart reads text that is written in f at about the offset.
func ParsePart(f *diag.File, kind PartKind, name, text string, offset int) ([]Stmt, []error) {
	p := &parser{lex: lexer{file: f, src: text, within: align(text, f.Text, offset)}}
	p.advance()
	slot := Slot{Name: Name{Pos: p.pos(), Text: name}}
	var stmts []Stmt
	var errs []error
	switch kind {
	case StatementsPart, ResultsPart:
		stmts, errs = p.statements()
	case ComprehensionPart:
		stmts = []Stmt{&Traversal{Fragment: Fragment{Pos: slot.Pos, Text: text}}}
	case ReplyPart:
		slot.Type, _ = value.ParseType(text)
		stmts = []Stmt{&Extern{Slot: slot}}
	default:
		if err := catch(func() { stmts = []Stmt{&Binding{Slot: slot, Const: kind == ConstPart, Value: p.wholeExpr()}} }); err != nil {
			errs = []error{err}
		}
	}
	if kind >= ReplyPart {
		for i, s := range stmts {
			stmts[i] = &AfterReply{kind, s}
		}
	}
	return stmts, errs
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
