package link

import (
	"context"

	"github.com/pdrun/pdrun/cellbus"
	"github.com/pdrun/pdrun/cellbus/counters"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/internal/core"
)

// Traversal is a "for" statement. Its body is compiled once, and started once for each tuple. It can be the key of a
// map, and has the methods String, ReadsInputs, InColumns, ShortCycles and RecordWidth of core.Traversal.
type Traversal struct{ *traversal }

type traversal = core.Traversal

// Traversals lists the program's own traversals, in source order.
func Traversals(p *kernel.Program) (all []Traversal) {
	for _, t := range (*core.Program)(p).Traversals() {
		all = append(all, Traversal{t})
	}
	return all
}

// Body is the program that each activation runs.
func (t Traversal) Body() *kernel.Program { return (*kernel.Program)(t.traversal.Body()) }

// Elements describes the values in a tuple. They are externs of the body.
func (t Traversal) Elements() (wires []kernel.Wire) {
	for _, w := range t.traversal.Elements() {
		wires = append(wires, wireOf(w))
	}
	return wires
}

// Open takes a snapshot of the wires that the body reads from s, and evaluates the sources of the tuples.
func (t Traversal) Open(ctx context.Context, s *kernel.PolydatState) (Sweep, error) {
	w, err := (*core.State)(s).Open(ctx, t.traversal)
	return Sweep{w}, err
}

// NewActivator makes an activator for the fiber that has the lane.
func (t Traversal) NewActivator(lane counters.Lane) Activator {
	return Activator{t.traversal.NewActivator(lane)}
}

// Sweep is an opened traversal: a snapshot of the wires that its body reads, and its tuples.
type Sweep struct{ sweep *core.Sweep }

// Next appends the next tuple to dst, and reports whether there was one. It is for one goroutine at a time.
// A search that the context stops goes on at the next call.
func (w Sweep) Next(ctx context.Context, dst []kernel.Value) ([]kernel.Value, bool, error) {
	tuple, err := w.sweep.Next(ctx)
	for _, v := range tuple {
		dst = append(dst, wrap(v))
	}
	return dst, tuple != nil, err
}

// Captured gives a wire's value in the snapshot. It is safe for concurrent use.
func (w Sweep) Captured(name string) (kernel.Value, bool) {
	v, ok := w.sweep.Captured(name)
	return wrap(v), ok
}

// Activator starts a traversal's body again and again, in the same memory. It is for one goroutine at a time.
type Activator struct{ activator *core.Activator }

// State is the state of the current activation. It is the same for all, so a batch made from it serves each in turn.
func (a Activator) State() *kernel.PolydatState { return (*kernel.PolydatState)(a.activator.State()) }

// Start is [Start] for the next activation, once the last has been released. The instance is not safe for concurrent
// use with State. Cycles is the length of the body's shortest cursor, or 1 if it has none.
func (a Activator) Start(bus *cellbus.Bus, outer Outer) (Instance, uint64, error) {
	in, cycles, err := a.activator.Start(bus, coreOuter(outer))
	return Instance{in}, cycles, err
}
