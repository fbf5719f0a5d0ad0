// Package fn is how a function is declared, once, for every engine.
//
// A Decl gives the name, signature, traits and doc line, and a Body made from a scalar Go function by Map1, Text2,
// General and their kin. Row steps and the generic column loop derive from that function. A hot function adds a
// tuned column form with Body.Tuned, which a property test holds to the scalar one.
package fn

import (
	"github.com/pdrun/pdrun/kernel/internal/external"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Traits say how a function departs from being a pure function of present values.
type Traits uint8

const (
	// Volatile marks a result that is not a function of the arguments.
	Volatile Traits = 1 << iota
	// SideEffect marks a function that is never folded, shared or run ahead of demand.
	SideEffect
	// SeesNone marks a function that runs although an argument is None. Its body must be General.
	SeesNone
	// GivesNone marks a function that may give None although no argument is.
	GivesNone
	// ReadsControl marks a reading of a running phase's rate or concurrency.
	ReadsControl
	// NeverNone marks a function that sees None, and gives a value or fails all the same.
	NeverNone
)

// Impure are the traits that make a call more than a function of its arguments.
const Impure = Volatile | SideEffect

// Origin says where a declaration comes from. Its name cannot, since a host's function may have any.
type Origin uint8

const (
	// Function is a built-in, a host's function, or a step that the checker adds.
	Function Origin = iota
	// Adapter converts a wire to the type of a port.
	Adapter
	// Tile renders a tile, or a part of one.
	Tile
	// Operator is declared for the types of its operands, which with its name say all that it does.
	Operator
)

// Decl declares a function.
type Decl struct {
	Name string
	// Sig is the signature, as in "(input: u64, const size: u64 = 8, rest: any...) -> str". A parameter is a wire
	// unless marked const. "any" accepts every type unconverted. Several results are written "-> (u64, f64)";
	// "-> any" is the type of the first wire.
	Sig string
	// Doc is one sentence for the reference page.
	Doc    string
	Traits Traits
	Origin Origin
	// Added marks a function that Polydat lacks. A program may have a module of that name in another file, so the
	// function is looked for after those.
	Added bool
	// Unnamed says that source cannot call the function by its name, so that a failure leaves the name out.
	Unnamed bool
	// OfRow says that the checker hashes the result with the key of the row.
	OfRow bool
	// Fraction says that the first wire lies between 0 and 1, so that an integer there is a mistake.
	Fraction bool
	// Truth says that the result is 1 or 0 for true or false, so that "!" on it is logical.
	Truth bool
	// Choice is set for a function that gives one of its arguments.
	Choice *Choice
	// Body is the body of a function that needs nothing from its call. Others set Build.
	Body Body
	// Build makes the body for one call. Its error refuses the program.
	Build func(c *Call) (Body, error)
	// Shape, if set, gives the port types of a call that Sig can only describe loosely. It gets the types of the wire
	// arguments and the number of constants; each argument is then converted to its type in wires.
	Shape func(args []value.Type, consts int) (wires, results []value.Type, err error)
}

// Added marks each of the declarations as one that Polydat lacks.
func Added(decls []Decl) []Decl {
	for i := range decls {
		decls[i].Added = true
	}
	return decls
}

// Family is a group of functions, and a section of the reference page.
type Family struct {
	Name  string
	Decls []Decl
}

// Call is what a body may be specialised on.
type Call struct {
	// Consts are the constant arguments in order, of their declared types, with defaults filled in.
	Consts []value.Value
	// Wires are the types of the wire arguments after conversion.
	Wires []value.Type
	// Dir is the program's directory, or empty.
	Dir string
	// External is the way to files and the environment. It may be nil.
	External *external.Record
	// Wire names the binding that the call is part of.
	Wire string
}

// U64 is constant i.
func (c *Call) U64(i int) uint64 { return c.Consts[i].Word }

// F64 is constant i.
func (c *Call) F64(i int) float64 { return c.Consts[i].F64() }

// Str is constant i.
func (c *Call) Str(i int) string { return c.Consts[i].Span }

// Make gives the body for a call.
func (d *Decl) Make(c *Call) (Body, error) {
	if d.Build == nil {
		return d.Body, nil
	}
	return d.Build(c)
}
