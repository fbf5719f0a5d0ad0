package kernel

import (
	"github.com/pdrun/pdrun/kernel/internal/check"
	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
)

// Part is a piece of a program that is written inside another document, such as a workload file.
type Part struct {
	Kind       PartKind
	Name, Text string
	// Offset is where the text is written in the document, in bytes. It may be indented or escaped there.
	Offset int
}

// PartKind says how the text of a part is read.
type PartKind = syntax.PartKind

const (
	// StatementsPart is Polydat source.
	StatementsPart = syntax.StatementsPart
	// ExpressionPart is an expression, bound to Name.
	ExpressionPart = syntax.ExpressionPart
	// ConstPart is an expression, bound to Name as a const.
	ConstPart = syntax.ConstPart
	// ComprehensionPart is the head of a traversal whose body is empty.
	ComprehensionPart = syntax.ComprehensionPart
	// ReplyPart is a type keyword. Results and verdicts see an extern of that type as Name; the host writes it as
	// ReplyPrefix + Name.
	ReplyPart = syntax.ReplyPart
	// ResultsPart is bindings that may read replies. Each is a write-through if it names a shared cell, and otherwise the
	// wire ResultPrefix + its name.
	ResultsPart = syntax.ResultsPart
	// VerdictPart is an expression that may read replies and results, bound to Name.
	VerdictPart = syntax.VerdictPart
)

// The starts of the names of the wires that replies, results and captures become.
const (
	ReplyPrefix   = check.ReplyPrefix
	ResultPrefix  = check.ResultPrefix
	CapturePrefix = check.CapturePrefix
)

// CyclesWire holds the length of the shortest cursor of a scope that has any, under [WithStanza].
const CyclesWire = check.CyclesWire

// WithParts adds the parts after the source. Their errors point into the document.
func WithParts(file, document string, parts ...Part) Option {
	f := &diag.File{Name: file, Text: document}
	return func(c *config) error { c.document, c.parts = f, parts; return nil }
}

// WithStanza makes 'cycle' mean the same in a scope and in all beneath it, as a workload's ops need. An outer wire that
// depends on the cycle, on a volatile node or on one of the captures is then compiled into the scope that reads it, with
// its other names resolved where it was declared. A volatile node gives one reading for each cycle. A capture is an
// extern that each state has to itself, of type dyn unless it is declared.
func WithStanza(captures ...string) Option {
	return func(c *config) error { c.Stanza, c.Captures = true, captures; return nil }
}

// WithWritesOf adds the write-throughs of the parent's program to this one's, under [WithStanza].
func WithWritesOf(parent *Program) Option {
	return func(c *config) error { c.WritesOf = parent.graph; return nil }
}

// ErrorAt makes an error that shows a place in a document as a source error does: file:line:col, the line and a caret.
func ErrorAt(file, document string, offset int, err error) error {
	return &diag.Error{Pos: diag.Pos{File: &diag.File{Name: file, Text: document}, Offset: min(max(offset, 0), len(document))}, Err: err}
}
