// Package stanza describes a program that is written piece by piece inside a workload file, for link.WithStanza.
// Package workload makes these descriptions; a host that runs workloads never meets them.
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
	// InheritsWrites adds the write-throughs of the parent scope to the program's own.
	InheritsWrites bool
	// Numerals names wires that are text, but spell a number of the given type, and stand for it where one is needed. They
	// are the program's own consts or, if it has none, the externs of outer scopes.
	Numerals map[string]string
	// Hide, if set, is given each value that the program reads from the environment.
	Hide func(secret string)
}

// Part is a piece of a program.
type Part struct {
	Kind       Kind
	Name, Text string
	// Offset is where the text is written in the document, in bytes. It may be indented or escaped there.
	Offset int
}

// Kind says how the text of a part is read.
type Kind uint8

const (
	// Statements is Polydat source.
	Statements Kind = iota
	// Expression is an expression, bound to Name.
	Expression
	// Condition is an expression that is tested for truth, bound to Name.
	Condition
	// Number is an expression that should give a number, bound to Name.
	Number
	// Const is an expression, bound to Name as a const.
	Const
	// Comprehension is the head of a traversal whose body is empty.
	Comprehension
	// Reply is a type keyword. Results and verdicts see an extern of that type as Name; the host writes it as
	// ReplyPrefix + Name.
	Reply
	// Results is bindings that may read replies. Each is a write-through if it names a shared cell, and otherwise the
	// wire ResultPrefix + its name.
	Results
	// Verdict is an expression that may read replies and results, bound to Name.
	Verdict
)

// The starts of the names of the wires that replies, results and captures become.
const (
	ReplyPrefix   = "__reply_"
	ResultPrefix  = "__result_"
	CapturePrefix = "__capture_"
)

// CyclesWire holds the length of the shortest cursor of a scope that has any.
const CyclesWire = "__cycles"
