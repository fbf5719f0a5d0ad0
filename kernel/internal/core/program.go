package core

import (
	"log/slog"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/cone"
	"github.com/pdrun/pdrun/kernel/internal/external"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/graph"
)

// Program is compiled source. It is immutable and safe for concurrent use.
type Program struct {
	graph    *graph.Graph
	plan     *cone.Plan
	engine   Engine
	warnings []error
	strict   bool
	resolver Resolver
	events   slog.Handler
	// direct is the way to files of a program that no option gave one.
	direct *external.Record

	// outer is the scopes that the program was compiled under, or nil.
	outer Outer
	// dropped has the names of the wires that WithOutputs left out.
	dropped map[string]bool

	traversals []*Traversal

	// ports has the wires, and then the exports.
	ports  []port
	byName map[string]*port
	// starts are the nodes that take a value or a body when a scope starts, and coordinates the slots of SetInputs.
	starts      []*graph.Node
	coordinates []fn.Slot
	volatile    bool
}

// port is a wire, with what a pull needs at hand.
type port struct {
	Wire
	program *Program
	ref     graph.Ref
	bit     cone.Bit
	step    *cone.Step
	slot    fn.Slot
	index   int
	// unnamedIn is set, in place of all but Wire, for a wire of an outer scope that this program does not name.
	unnamedIn *Program
}

func isVolatile(ref graph.Ref) bool { return ref.Node.Reaches&fn.Volatile != 0 }

func (p *Program) index() {
	wires := slices.Concat(p.graph.Wires, p.graph.Exports)
	p.ports, p.byName = make([]port, len(wires)), make(map[string]*port, len(wires))
	for i, w := range wires {
		p.ports[i] = port{
			Wire:    Wire{Name: w.Name, Type: w.Ref.Type(), Kind: w.Role, Volatile: isVolatile(w.Ref), Nullable: w.Ref.Node.Nullable},
			program: p, ref: w.Ref, bit: cone.BitOf(w.Ref.Node), step: p.plan.StepOf(w.Ref.Node), slot: w.Ref.Slot(), index: i,
		}
		if i >= len(p.graph.Wires) {
			w.Name = w.Ref.Node.Export
		}
		p.byName[w.Name] = &p.ports[i]
	}
	for _, n := range p.graph.Nodes {
		p.volatile = p.volatile || n.Traits&fn.Volatile != 0
		if n.IsInput() || n.Kind == graph.Captured || n.Late != nil {
			p.starts = append(p.starts, n)
		}
	}
	for _, n := range p.graph.Coordinates {
		p.coordinates = append(p.coordinates, n.Slot)
	}
}

// port finds a wire, or gives nil. As in source, a.b names the wire a__b.
func (p *Program) port(name string) *port {
	if port := p.byName[name]; port != nil {
		return port
	}
	return p.byName[strings.ReplaceAll(name, ".", "__")]
}

// Dropped reports whether the source binds the name, but WithOutputs left the wire out. The name then still hides an
// outer wire, as it may have to where the program is started under other scopes than it was compiled under.
func (p *Program) Dropped(name string) bool { return p.dropped[strings.ReplaceAll(name, ".", "__")] }

// visiblePort finds a wire of the program, or else makes a port for one of the scopes around it.
func (p *Program) visiblePort(outer Outer, name string) (*port, error) {
	if port := p.port(name); port != nil {
		return port, nil
	}
	if w, ok := outerWire(outer, name); ok && !p.Dropped(name) {
		return &port{Wire: w, unnamedIn: p}, nil
	}
	return nil, p.unknownWire(outer, name)
}

// outerWire describes an outer wire as the auto-extern that naming it would make. Outer may be nil.
func outerWire(outer Outer, name string) (Wire, bool) {
	if outer == nil {
		return Wire{}, false
	}
	w, owner := outer.Lookup(name)
	w.Kind = graph.OuterWire
	return w, owner != nil
}

func (p *Program) unknownWire(outer Outer, name string) error {
	known := namesOf(p)
	if outer != nil {
		known = append(known, namesOf(outer.Programs()...)...)
	}
	return unknownWire(name, slices.DeleteFunc(known, p.Dropped))
}

func namesOf(programs ...*Program) (names []string) {
	for _, p := range programs {
		for i := range p.graph.Wires {
			names = append(names, p.ports[i].Name)
		}
	}
	return names
}

// Wires describes the program's wires, in the order of their declarations.
func (p *Program) Wires() []Wire {
	wires := make([]Wire, len(p.graph.Wires))
	for i := range wires {
		wires[i] = p.ports[i].Wire
	}
	return wires
}

// Wire describes one wire.
func (p *Program) Wire(name string) (Wire, bool) {
	if port := p.port(name); port != nil {
		return port.Wire, true
	}
	return Wire{}, false
}

// Columns names the wires that a row shows by default: the targets of the bindings, in order.
func (p *Program) Columns() []string { return slices.Clone(p.graph.Columns) }

// WritesThrough reports whether the program binds an outer shared wire, so that Commit has work to do.
func (p *Program) WritesThrough() bool { return len(p.graph.Writes) > 0 }

// Cursors names the program's cursors.
func (p *Program) Cursors() []string { return slices.Clone(p.graph.Cursors) }

// Warnings lists what is allowed but probably not meant.
func (p *Program) Warnings() []error { return slices.Clone(p.warnings) }

// Engine is the engine that runs the program.
func (p *Program) Engine() Engine { return p.engine }

// NewState starts the program by itself, with cells of its own, and evaluates its consts.
func (p *Program) NewState() (*State, error) {
	in, err := p.Start(nil, nil, nil)
	if err != nil {
		return nil, err
	}
	return in.owner, nil
}
