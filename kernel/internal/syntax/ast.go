// Package syntax turns Polydat source into a tree. It knows nothing of functions or scopes: package check gives the tree
// its meaning.
//
// The parser descends recursively and takes tokens on demand. A fault panics up to the statement, and parsing resumes at
// the next line that looks like one, so that a run reports several errors.
//
// Comprehensions and the bodies of tiles have grammars of their own. They stay text, as a Fragment, for packages
// comprehension and tile to read. A fragment, like a string's placeholder, maps each offset back through escapes and
// indentation, so an error within it still points into the file.
package syntax

import (
	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Stmt is a statement: *Input, *Extern, *Binding, *Unpack, *Module, *Pragma, *Traversal, *Cursor, *Tile or *Table.
type Stmt interface{ stmt() }

// Expr is an expression: *Literal, *Interpolation, *Name, *Call, *Unary, *Binary, *Cast or *List.
type Expr interface{ Position() diag.Pos }

// Slot is a name with a type.
type Slot struct {
	Name
	Type value.Type
}

// Input declares coordinates. One written without a type is u64.
type Input struct{ Slots []Slot }

// Extern declares a wire that is written from outside. Default may be nil.
type Extern struct {
	Slot
	Default Expr
}

// Binding is `x := e`. Type is value.None unless a shared binding declares one.
type Binding struct {
	Slot
	Const, Shared, Volatile bool
	Value                   Expr
}

// Unpack is `(a, b) := f(..)`.
type Unpack struct {
	Targets []Name
	Value   Expr
}

// Module is a module definition.
type Module struct {
	Name
	Params, Results []Slot
	Body            []Stmt
	// Size is the length of its text in bytes.
	Size int
}

// Pragma is `pragma name`.
type Pragma struct{ Name }

func (*Input) stmt()   {}
func (*Extern) stmt()  {}
func (*Binding) stmt() {}
func (*Unpack) stmt()  {}
func (*Module) stmt()  {}
func (*Pragma) stmt()  {}

// Literal is a u64, an f64, or a str without placeholders.
type Literal struct {
	diag.Pos
	Value value.Value
	// Text is a number as it was written.
	Text string
	// Numeral, if set, is the type of the number that a str stands for where one is needed.
	Numeral value.Type
}

// Interpolation is a string literal with placeholders. Holes[i] stands between Text[i] and Text[i+1], in which
// doubled braces are already single.
type Interpolation struct {
	diag.Pos
	Text  []string
	Holes []Expr
	// Raw is the literal after its escapes, for the places that take it as written.
	Raw string
}

// Name is an identifier. A dotted path has "__" for each dot.
type Name struct {
	diag.Pos
	Text string
}

// Call is a call. An if block is a call of "if" with three arguments.
type Call struct {
	Name
	Args []Arg
}

// Arg is an argument. Label.Text is empty when it is positional.
type Arg struct {
	Label Name
	Value Expr
}

// Unary is "-" or "!" before an operand.
type Unary struct {
	diag.Pos
	Op      string
	Operand Expr
	// Logical marks a "!" that stands where a condition is expected.
	Logical bool
}

// Binary is an operator, placed at the operator, between two operands.
type Binary struct {
	diag.Pos
	Op          string
	Left, Right Expr
}

// Cast is `e as T`, placed at "as".
type Cast struct {
	diag.Pos
	Operand Expr
	Type    value.Type
}

// List is `[a, b]`.
type List struct {
	diag.Pos
	Items []Expr
}
