package core

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/pdrun/pdrun/cellbus"
	"github.com/pdrun/pdrun/kernel/internal/adapt"
	"github.com/pdrun/pdrun/kernel/internal/cone"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// wiring is what all the states of one scope have in common. It is fixed once the scope has started.
type wiring struct {
	program *Program
	outer   Outer
	// inputs fill the slots that are not computed, in the order of program.starts.
	inputs []input
	late   cone.Late
	// restored has a value for each input, if the scope starts from a snapshot.
	restored []value.Value

	// ended is set when the scope ends, and from then on its states write nothing.
	ended atomic.Bool
	mu    sync.Mutex
	// writable are the shared cells that the scope's states have reached by name, besides those among the inputs.
	writable map[*wireCell]bool
}

// mayWrite notes a cell that a state has been given, if it is a shared one. It may be nil.
func (w *wiring) mayWrite(f *wireCell) {
	if f != nil && f.kind == sharedCell {
		w.mu.Lock()
		defer w.mu.Unlock()
		Put(&w.writable, f, true)
	}
}

// end refuses all later writes by the scope's states, and waits for those under way.
func (w *wiring) end() {
	w.ended.Store(true)
	w.mu.Lock()
	writable := w.writable
	w.writable = nil
	w.mu.Unlock()
	for _, in := range w.inputs {
		if in.wireCell != nil && in.wireCell.kind == sharedCell {
			in.wireCell.awaitWriter()
		}
	}
	for f := range writable {
		f.awaitWriter()
	}
}

type input struct {
	node *graph.Node
	Source
	// own marks an extern that no outer scope binds, so that it may be written.
	own bool
}

// Start makes the live wires of a scope that runs the program: it asks outer for the wiring of each input, makes the
// scope's cells on bus, and then pulls each const once. Outer may be nil.
// The values of a snapshot, if that is not nil, take the place of those that the scope would work out for itself.
// The bus is nil for a state that stands alone, whose externs need no cells.
func (p *Program) Start(bus *cellbus.Bus, outer Outer, snapshot []value.Value) (*Instance, error) {
	w := &wiring{program: p, outer: outer}
	w.restored = snapshot
	in := &Instance{bus: bus, alone: bus == nil, restores: snapshot != nil, wiring: w, owner: newState(w)}
	if in.alone {
		in.bus = cellbus.NewBus()
	}
	if err := in.start(); err != nil {
		return nil, err
	}
	return in, nil
}

// start releases the instance if it fails.
func (in *Instance) start() (err error) {
	defer func() {
		if r := recover(); r != nil { // A host's function may panic.
			err = fmt.Errorf("starting the scope: panic: %v", r)
		}
		if err != nil {
			in.Release()
		}
	}()
	p := in.wiring.program
	var absent []error
	for _, n := range p.starts {
		if n.Late != nil {
			err = in.specialise(n)
		} else {
			err = in.fill(n)
		}
		if err != nil {
			if absent = append(absent, err); !errors.Is(err, ErrStrictNone) {
				break
			}
		}
	}
	if absent == nil && p.WritesThrough() { // The program may have been compiled under another parent.
		in.owner.commit, err = in.owner.newCommit()
		return err
	}
	return errors.Join(absent...)
}

func (in *Instance) fill(n *graph.Node) error {
	var slot input
	var err error
	switch {
	case in.restores:
		slot, err = in.restore(n)
	case n.Kind == graph.Shared:
		slot, err = in.share(n)
	case n.Kind == graph.Captured:
		slot, err = in.capture(n)
	default:
		slot, err = in.inherit(n)
	}
	if err == nil && slot.wireCell == nil {
		slot.value, err = adapt.Whole(slot.value, n.Types[0])
	}
	if err != nil {
		return n.Pos.Errorf("'%s': %w", n.Wire, err)
	}
	slot.node = n
	in.wiring.inputs = append(in.wiring.inputs, slot)
	in.owner.attach(slot)
	return nil
}

func (in *Instance) newCell(name string, t value.Type, kind cellKind, v value.Value) *wireCell {
	f := &wireCell{cell: cellbus.New(in.bus, v), name: name, typ: t, kind: kind}
	f.invalidations = in.bus.Counters().Track(f.cell.Signal(), name, string(kind))
	if kind != broadcastCell {
		f.beneath = []*wireCell{f}
	}
	in.wireCells = append(in.wireCells, f)
	return f
}

func (in *Instance) share(n *graph.Node) (input, error) {
	v, err := in.owner.evaluate(n.Init)
	return input{Source: Source{wireCell: in.newCell(n.Wire, n.Types[0], sharedCell, v)}}, err
}

func (in *Instance) capture(n *graph.Node) (input, error) {
	v, err := cone.Capture(n, in.owner.evaluate)
	if err != nil || !v.IsNone() || !n.FallsThrough {
		return input{Source: Source{value: v}}, err
	}
	if in.wiring.program.strict {
		return input{}, fmt.Errorf("%w; give it a value, or declare it extern to take the outer one", ErrStrictNone)
	}
	source, err := in.wiring.materialize(n.Wire)
	if err == nil {
		v, err = source.read()
	}
	return input{Source: Source{value: v}}, err
}

func (w *wiring) materialize(name string) (Source, error) {
	if w.outer == nil {
		return Source{}, nil
	}
	return w.outer.Materialize(name)
}

// inherit fills an extern from the outer scopes, else from the resolver, else with its default.
func (in *Instance) inherit(n *graph.Node) (input, error) {
	if n.Private {
		return input{Source: Source{value: n.Values[0]}, own: true}, nil
	}
	key := n.Wire
	if n.Imported {
		key = n.Export
	}
	source, err := in.wiring.materialize(key)
	switch f := source.wireCell; {
	case err != nil:
		return input{}, err
	case f != nil && f.typ != value.Dyn && f.typ != n.Types[0] && n.Types[0] != value.Dyn && !adapt.Boundary(f.typ, n.Types[0]):
		return input{}, fmt.Errorf("%w: the outer wire is %s, not %s", ErrTypeMismatch, f.typ, n.Types[0])
	case f == nil && n.Seeded && !source.value.IsNone():
		return in.ownExtern(n, source.value)
	case f != nil || !source.value.IsNone() || source.bound && n.Kind == graph.Outer:
		return input{Source: source}, nil
	}
	v, ok, err := in.wiring.program.resolver.resolve(n.Wire)
	switch {
	case err != nil || ok && n.Kind == graph.Outer:
		return input{Source: Source{value: v}}, err
	case n.Kind == graph.Outer:
		return input{}, ErrUnknownWire
	case v.IsNone():
		v = n.Values[0]
	}
	return in.ownExtern(n, v)
}

// ownExtern starts an extern that the scope may write.
func (in *Instance) ownExtern(n *graph.Node, v value.Value) (_ input, err error) {
	if v, err = adapt.Whole(v, n.Types[0]); err != nil || in.alone {
		return input{Source: Source{value: v}, own: true}, err
	}
	return input{Source: Source{wireCell: in.newCell(n.Wire, n.Types[0], externCell, v)}, own: true}, nil
}

// specialise makes the body of a node from the constants that have just been captured.
func (in *Instance) specialise(n *graph.Node) error {
	changed, err := in.wiring.late.Specialise(n, in.owner.evaluate)
	if err != nil {
		return n.Pos.Errorf("%s: %w", n.Decl.Name, err)
	}
	if changed {
		in.owner.generation++
	}
	return nil
}
