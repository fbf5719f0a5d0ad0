package kernel

import (
	"github.com/pdrun/pdrun/kernel/internal/core"
	"github.com/pdrun/pdrun/kernel/internal/native"
)

//go:generate go test -run TestFunctionReference -update-reference

// The public types are defined over these, so that passing one to package core costs nothing.
type (
	program core.Program
	state   core.State
	batch   core.Batch
	row     core.Row
)

// Program is compiled source. It is immutable and safe for concurrent use.
type Program program

func (p *Program) core() *core.Program { return (*core.Program)(p) }

// Compile checks a program and makes it ready to run. The error joins all the faults found, each with its place.
func Compile(src string, opts ...Option) (*Program, error) {
	c, err := core.Configure(opts)
	if err != nil {
		return nil, err
	}
	p, err := c.Compile(src)
	return (*Program)(p), err
}

// Eval evaluates a constant expression, and converts it to a Go type as [As] does.
func Eval[T any](expr string, opts ...Option) (x T, err error) {
	c, err := core.Configure(opts)
	if err != nil {
		return x, err
	}
	v, err := c.Eval(expr)
	if err != nil {
		return x, err
	}
	return toGo[T](v)
}

// NewState starts the program by itself, with cells of its own, and evaluates its consts.
func (p *Program) NewState() (*PolydatState, error) {
	s, err := p.core().NewState()
	return (*PolydatState)(s), err
}

// Wires describes the program's wires, in the order of their declarations.
func (p *Program) Wires() []Wire { return wiresOf(p.core().Wires()) }

// Wire describes one of [Program.Wires].
func (p *Program) Wire(name string) (Wire, bool) {
	w, ok := p.core().Wire(name)
	return wireOf(w), ok
}

// Columns names the wires that a row shows by default: the targets of the bindings, in order.
func (p *Program) Columns() []string { return p.core().Columns() }

// Warnings lists what is allowed but probably not meant.
func (p *Program) Warnings() []error { return p.core().Warnings() }

// Engine is the engine that runs the program.
func (p *Program) Engine() Engine { return Engine(p.core().Engine()) }

// Explain describes the program to a person, without running it. The wording may change between versions.
//
// With no names it gives the sections inputs, wires, constants, fusion, engines, outputs and nodes, and then the
// same for the body of each traversal. The sections provenance, traversals, tiles and the names of Polydat's other
// phases may be asked for too; any other name is an error. An auto-extern is taken to be read once per batch,
// unless the program writes through to it.
func (p *Program) Explain(sections ...string) (string, error) {
	return p.core().View(native.Map).Text(sections...)
}

// Draw gives the program's dataflow as the text of a diagram, in the format "dot" or "mermaid".
func (p *Program) Draw(format string) (string, error) { return p.core().View(native.Map).Draw(format) }
