// Package outline tells which names a piece of Polydat declares and reads, without compiling it. Package workload needs
// to know that before any scope exists, to tell the wires in a template from its text.
package outline

import (
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Outline is what the parser alone can tell of a source.
type Outline struct {
	// Parsed is false for a source with a syntax error, of which nothing else is known.
	Parsed bool
	// Declares has the wires that the source declares.
	Declares []Wire
	// Reads has the names that it reads, with "__" for each dot. Every word of a tile or a comprehension counts.
	Reads []string
	// Literal says that an expression is only a number or a string.
	Literal bool
}

// Wire is a declared name.
type Wire struct {
	Name string
	// Writable marks a shared wire or an extern.
	Writable bool
	// Text is the string that the wire is bound to, if that is a literal.
	Text string
}

// OfExpression outlines one expression.
func OfExpression(source string) Outline {
	x, err := syntax.ParseExpr(&diag.File{Text: source})
	o := Outline{Parsed: err == nil}
	_, o.Literal = x.(*syntax.Literal)
	o.read(x)
	return o
}

// OfStatements outlines a program. The bodies of its modules have names of their own, and are left out.
func OfStatements(source string) Outline {
	stmts, errs := syntax.Parse(&diag.File{Text: source})
	o := Outline{Parsed: len(errs) == 0}
	for _, stmt := range stmts {
		switch s := stmt.(type) {
		case *syntax.Input:
			for _, slot := range s.Slots {
				o.declare(slot.Name, false, nil)
			}
		case *syntax.Extern:
			o.declare(s.Name, true, s.Default)
		case *syntax.Binding:
			o.declare(s.Name, s.Shared, s.Value)
		case *syntax.Unpack:
			for _, target := range s.Targets {
				o.declare(target, false, nil)
			}
			o.read(s.Value)
		case *syntax.Cursor:
			o.declare(s.Name, false, s.Value)
			o.read(s.Over)
		case *syntax.Tile:
			o.declare(s.Name, false, nil)
			o.mention(s.Body)
		}
	}
	return o
}

func (o *Outline) declare(name syntax.Name, writable bool, x syntax.Expr) {
	wire := Wire{Name: name.Text, Writable: writable}
	if literal, ok := x.(*syntax.Literal); ok && literal.Value.Type == value.Str {
		wire.Text = literal.Value.Span
	}
	o.Declares = append(o.Declares, wire)
	o.read(x)
}

func (o *Outline) read(x syntax.Expr) {
	if producer, ok := x.(*syntax.Producer); ok {
		o.mention(producer.Fragment)
	}
	for _, name := range syntax.Names(x) {
		if name.Text != "true" && name.Text != "false" {
			o.Reads = append(o.Reads, name.Text)
		}
	}
}

func (o *Outline) mention(f syntax.Fragment) {
	o.Reads = append(o.Reads, strings.FieldsFunc(f.Text, func(r rune) bool { return r > 'z' || !syntax.IsNameByte(byte(r)) })...) //nolint:gosec // It is ASCII.
}
