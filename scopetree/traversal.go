package scopetree

import (
	"context"
	"fmt"
	"strconv"

	"github.com/pdrun/pdrun/cellbus/counters"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
)

// Sweep is an opened traversal of a scope.
type Sweep struct {
	link.Sweep
	Traversal link.Traversal
	scope     *Scope
	name      string
	elements  []kernel.Wire
}

// Open opens traversal i of the scope's program, at the coordinates of st, which is one of the scope's states. Its
// activations see the outer wires as they are now.
func (s *Scope) Open(ctx context.Context, st *kernel.PolydatState, i int) (*Sweep, error) {
	all := link.Traversals(s.program)
	if i < 0 || i >= len(all) {
		return nil, fmt.Errorf("scope %s has no traversal %d", s.Path(), i)
	}
	sweep, err := all[i].Open(ctx, st)
	if err != nil {
		return nil, err
	}
	return &Sweep{sweep, all[i], s, "for" + strconv.Itoa(i), all[i].Elements()}, nil
}

// Activation is the scope of one tuple. It lives inside one goroutine, which must End it.
type Activation struct {
	*Scope
	// State is where its cycles are evaluated, from 0 to below Cycles.
	State  *kernel.PolydatState
	Cycles uint64
}

// Activator makes one goroutine's activations, reusing the memory of those that have ended. The zero value is ready.
type Activator struct {
	// Lane is the fiber's lane, or 0.
	Lane   counters.Lane
	bodies map[link.Traversal]link.Activator
}

// Activate builds the scope for one of the sweep's tuples. Any tuple may be activated, by any activator, in any order.
func (a *Activator) Activate(w *Sweep, tuple []kernel.Value) (Activation, error) {
	body, ok := a.bodies[w.Traversal]
	if !ok {
		if body = w.Traversal.NewActivator(a.Lane); a.bodies == nil {
			a.bodies = map[link.Traversal]link.Activator{}
		}
		a.bodies[w.Traversal] = body
	}
	s := &Scope{
		parent: w.scope, name: w.name, program: w.Traversal.Body(), options: w.scope.options, bus: w.scope.bus.Child(w.name),
		coords: make([]Coordinate, len(tuple)), sweep: w,
	}
	for i, v := range tuple {
		s.coords[i] = Coordinate{w.elements[i].Name, v}
	}
	instance, cycles, err := body.Start(s.bus, snapshot{s})
	if err != nil {
		return Activation{}, s.Blame(err)
	}
	s.instance = instance
	return Activation{s, body.State(), cycles}, nil
}

// snapshot is the link.Outer of an activation. It gives the values of the tuple, and the copies of outer wires that
// were taken when the traversal was opened. The body is compiled by then, so it has no wires to describe.
type snapshot struct{ scope *Scope }

func (v snapshot) Programs() []*kernel.Program                  { return nil }
func (v snapshot) Lookup(string) (kernel.Wire, *kernel.Program) { return kernel.Wire{}, nil }

func (v snapshot) Materialize(name string) (link.Source, error) {
	if source, ok := iterationValue(v.scope.coords, name); ok {
		return source, nil
	}
	if x, ok := v.scope.sweep.Captured(name); ok {
		return link.Copy(x), nil
	}
	return link.Source{}, nil
}
