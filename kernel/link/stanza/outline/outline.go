// Package outline is public only because package workload needs it, to tell the wires in a template from its text before
// any scope exists. It tells which names a piece of Polydat declares and reads, without compiling it.
package outline

import (
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/comprehension"
	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Outline is what the parser alone can tell of a source.
type Outline struct {
	// Parsed is false for a source with a syntax error. It declares nothing then, and each of its words counts as read.
	Parsed bool
	// Declares has the wires that the source declares.
	Declares []Wire
	// Reads has the names that it reads, with "__" for each dot. Every word of a tile or a comprehension counts.
	Reads []string
	// Literal says that an expression is only a number or a string.
	Literal bool
	// Clauses are those of a sweep.
	Clauses []Clause
}

// Clause is "names in source". The source starts at Offset in the text of its sweep.
type Clause struct {
	Names  []string
	Source string
	Offset int
}

// Wire is a declared name.
type Wire struct {
	Name string
	// Shared marks a shared wire, and Extern is the type keyword of an extern.
	Shared bool
	Extern string
	// Text is the string that the wire is bound to, if that is a literal.
	Text string
}

// OfExpression outlines one expression.
func OfExpression(source string) Outline { return ofExpression(source, syntax.ParseExpr) }

// OfCondition outlines an expression in which {x} stands for x.
func OfCondition(source string) Outline { return ofExpression(source, syntax.ParseCondition) }

func ofExpression(source string, parse func(*diag.File) (syntax.Expr, error)) Outline {
	x, err := parse(&diag.File{Text: source})
	if err != nil {
		return Outline{Reads: syntax.Words(source)}
	}
	o := Outline{Parsed: true}
	_, o.Literal = x.(*syntax.Literal)
	o.read(x)
	return o
}

// OfStatements outlines a program. The bodies of its modules have names of their own, and are left out.
func OfStatements(source string) Outline {
	stmts, errs := syntax.Parse(&diag.File{Text: source})
	if len(errs) > 0 {
		return Outline{Reads: syntax.Words(source)}
	}
	o := Outline{Parsed: true}
	o.statements(stmts)
	return o
}

// OfSweep outlines a comprehension. A bare word in it may be a wire, so each counts as read, but for the names that it binds.
func OfSweep(source string) Outline {
	clauses, rest := comprehension.Split(source)
	o := Outline{Parsed: true}
	o.mention(strings.Join(rest, " "))
	for _, c := range clauses {
		o.Clauses = append(o.Clauses, Clause(c))
		o.mention(c.Source)
		for _, name := range c.Names {
			o.Declares = append(o.Declares, Wire{Name: name})
		}
	}
	return o
}

// Names lists the wires that the source declares.
func (o Outline) Names() (names []string) {
	for _, wire := range o.Declares {
		names = append(names, wire.Name)
	}
	return names
}

func (o *Outline) statements(stmts []syntax.Stmt) {
	for _, stmt := range stmts {
		switch s := stmt.(type) {
		case *syntax.Input:
			for _, slot := range s.Slots {
				o.declare(Wire{Name: slot.Text}, nil)
			}
		case *syntax.Extern:
			o.declare(Wire{Name: s.Text, Extern: s.Type.String()}, s.Default)
		case *syntax.Binding:
			o.declare(Wire{Name: s.Text, Shared: s.Shared}, s.Value)
		case *syntax.Unpack:
			for _, target := range s.Targets {
				o.declare(Wire{Name: target.Text}, nil)
			}
			o.read(s.Value)
		case *syntax.Cursor:
			o.declare(Wire{Name: s.Text}, s.Value)
			o.read(s.Over)
		case *syntax.Tile:
			o.declare(Wire{Name: s.Text}, nil)
			o.mention(s.Body.Text)
		case *syntax.Traversal:
			var body Outline
			body.statements(s.Body)
			o.mention(s.Text)
			o.Reads = append(o.Reads, body.Reads...)
		}
	}
}

func (o *Outline) declare(wire Wire, x syntax.Expr) {
	if literal, ok := x.(*syntax.Literal); ok && literal.Value.Type == value.Str {
		wire.Text = literal.Value.Span
	}
	o.Declares = append(o.Declares, wire)
	o.read(x)
}

func (o *Outline) read(x syntax.Expr) {
	if producer, ok := x.(*syntax.Producer); ok {
		o.mention(producer.Text)
	}
	for _, name := range syntax.Names(x) {
		if name.Text != "true" && name.Text != "false" {
			o.Reads = append(o.Reads, name.Text)
		}
	}
}

func (o *Outline) mention(text string) { o.Reads = append(o.Reads, syntax.Words(text)...) }

// HoleEnd finds the brace that closes the one with which a text starts, or gives 0. Unless the text is known to be an
// expression, it gives up at what only data has, such as the ':' of a JSON object.
func HoleEnd(text string, known bool) int { return syntax.HoleEnd(text, known) }

// IsString reports whether a text is one string in double quotes.
func IsString(text string) bool {
	return strings.HasPrefix(text, `"`) && syntax.ClosingQuote(text, 0) == len(text)-1
}

// Mentions gives what could be a name in a text that may or may not be Polydat: each word, and the inside of each
// reference, such as {name} or {k_{k}_limits}. A reference within another is given too.
func Mentions(text string) (words, references []string) {
	for i := range len(text) {
		if size := syntax.ReferenceLen(text[i:]); size > 0 {
			references = append(references, text[i+1:i+size-1])
		}
	}
	return syntax.Words(text), references
}
