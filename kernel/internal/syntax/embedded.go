package syntax

import (
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/diag"
)

// ParseCondition is ParseExpr for a workload's condition, in which {x} stands for x.
func ParseCondition(f *diag.File) (Expr, error) { return parseExpr(f, true) }

// bracedName reads {name}.
func (p *parser) bracedName() Expr {
	p.expect("{")
	x := p.nameOrCall()
	p.expect("}")
	return x
}

// HoleEnd finds the brace that closes the one with which the text starts, or gives 0. Unless the text is known to be an
// expression, it gives up at what only data has: another brace, or a ':', ',' or ';' outside brackets.
func HoleEnd(text string, known bool) int {
	l, depth := lexer{file: &diag.File{Text: text}, src: text, at: 1}, 0
	for t := l.next(); t.kind != end; t = l.next() {
		switch {
		case !known && (t.is("{") || depth == 0 && (t.is(":") || t.is(":=") || t.is(",") || t.is(";"))):
			return 0
		case t.is("}") && depth == 0:
			return t.offset
		case t.is("(") || t.is("[") || t.is("{"):
			depth++
		case t.is(")") || t.is("]") || t.is("}"):
			depth--
		}
	}
	return 0
}

// Words gives each run of name bytes in a text that has no grammar of ours, or that does not parse.
func Words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r > 'z' || !IsNameByte(byte(r)) }) //nolint:gosec // It is ASCII.
}
