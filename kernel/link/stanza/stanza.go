// Package stanza is public only because package workload needs it. It describes a program that is written piece by piece
// inside a workload file, for link.WithStanza.
//
// Under a stanza, 'cycle' means the same in a scope and in all beneath it. An outer wire that depends on the cycle, on a
// volatile node or on a capture is compiled into the scope that reads it, with its other names resolved where it was
// declared. A volatile node gives one reading for each cycle.
package stanza

// Program is what a workload adds to the source of one scope.
type Program struct {
	// Document holds the parts, and their errors point into it.
	Document Document
	// Parts come after the source.
	Parts []Part
	// Captures names the externs that each state has to itself, here and in all scopes beneath. They are of type dyn
	// unless they are declared.
	Captures []string
	// Inherited names shared wires of the program that give way to an outer wire of the same name. If that is shared, the
	// program has no cell of its own. Any other gives the cell its first value.
	Inherited []string
	// Seeded names externs that keep a cell of their own if an outer const has the name, which gives only their first value.
	Seeded []string
	// InheritsWrites adds the write-throughs of the parent scope to the program's own.
	InheritsWrites bool
	// Numerals names wires that are text, but spell a number or a bool of the given type, and stand for it where one is needed. They
	// are the program's own consts or, if it has none, the externs of outer scopes.
	Numerals map[string]string
	// Hide, if set, is given each value that the program reads from the environment.
	Hide func(secret string)
	// Controls are what control and control_set can name. Only a phase and its ops have any.
	Controls []Control
	// Tables are those that the scope declares, for itself and all scopes beneath.
	Tables []Table
	// Table, if set, names a table of an outer scope. The program has no source, and its wires are that table's columns.
	Table string
}

// Control is a setting of a running phase.
type Control struct {
	// Wire is the extern of the phase's scope that holds the setting, once it has been written.
	Name, Wire string
	// Asked gives the setting while that extern is None. Many fibers call it at once.
	Asked func() float64
	// WhyFixed, if set, is the reason that control_set is refused.
	WhyFixed string
}

// Part is a piece of a program.
type Part struct {
	Kind       Kind
	Name, Text string
	// Offset is where the text is written in the document, in bytes. It may be indented or escaped there.
	Offset int
	// Value, if it is not nil, is what a Const holds in place of its text. Numeral is then as in [Program.Numerals].
	Value   any
	Numeral string
}

// Kind says how the text of a part is read. Only Statements and Const declare wires. What the other kinds compute has no
// name that source could read or shadow: it is reached by a handle, and messages call it by the part's Name.
type Kind uint8

const (
	// Statements is Polydat source.
	Statements Kind = iota
	// Const is an expression, bound to Name as a const.
	Const
	// Comprehension is the head of a traversal whose body is empty.
	Comprehension
	// Hole is an expression of any type.
	Hole
	// Condition is an expression that is tested for truth.
	Condition
	// Delay is an expression that should give a number, or a time as text.
	Delay
	// Reply is a type keyword. Results and the verdict read a value of that type as Name, which each state is given.
	Reply
	// Detail is a Reply that gives way to any wire or result of the same name.
	Detail
	// Capture is a Reply of type dyn. It is also a write-through if it names a shared cell.
	Capture
	// Results is bindings that may read replies. One that names a shared cell is a write-through.
	Results
	// Verdict is a Condition that may read replies and results.
	Verdict
	// Until is a second Verdict, which says whether an op has been polled enough.
	Until
	// Reading is a Hole that may read replies and results.
	Reading
	// StepHole is a Hole of one step of a transaction, which is evaluated in its turn.
	StepHole
	// StepCondition is a Condition of one step.
	StepCondition
	// StepCapture marks the step at which a Capture is taken. Later steps read it in place of a shared cell of its name.
	StepCapture
	// StepVerdict is a StepCondition that may read replies.
	StepVerdict
)

// SkipOf names the Reply that is 1 while no step has taken its capture of a shared wire.
func SkipOf(capture string) string { return "skip " + capture }
