package scopetree

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/pdrun/pdrun/cellbus/counters"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
)

// Sweep is an opened traversal of a scope.
type Sweep struct {
	link.Sweep
	Traversal link.Traversal
	name      string
	elements  []kernel.Wire

	// scope is where the traversal was opened. If that is an activation which was started in columns, it is made from
	// within and tuple when it is first needed, as it seldom is.
	scope  *Scope
	made   sync.Once
	within *Sweep
	tuple  []kernel.Value
}

func (w *Sweep) owner() *Scope {
	if w.within != nil {
		w.made.Do(func() { w.scope = w.within.scopeOf(w.tuple) })
	}
	return w.scope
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
	return &Sweep{Sweep: sweep, Traversal: all[i], name: "for" + strconv.Itoa(i), elements: all[i].Elements(), scope: s}, nil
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

// Activate builds the scope for one of the sweep's tuples or records. Any tuple may be activated, by any activator, in any order.
func (a *Activator) Activate(w *Sweep, tuple []kernel.Value) (Activation, error) {
	body, ok := a.bodies[w.Traversal]
	if !ok {
		if body = w.Traversal.NewActivator(a.Lane); a.bodies == nil {
			a.bodies = map[link.Traversal]link.Activator{}
		}
		a.bodies[w.Traversal] = body
	}
	s := w.scopeOf(tuple)
	instance, cycles, err := body.Start(s.bus, snapshot{s})
	if err != nil {
		return Activation{}, s.Blame(err)
	}
	s.instance = instance
	return Activation{s, body.State(), cycles}, nil
}

// scopeOf makes the scope of a tuple or a record, and does not start it.
func (w *Sweep) scopeOf(tuple []kernel.Value) *Scope {
	owner := w.owner()
	s := &Scope{
		parent: owner, name: w.name, program: w.Traversal.Body(), options: owner.options, bus: owner.bus.Child(w.name),
		coords: make([]Coordinate, len(w.elements)), sweep: w,
	}
	for i := range s.coords {
		s.coords[i] = Coordinate{w.elements[i].Name, tuple[i]}
	}
	return s
}

// OpenWithin opens the traversals of an activation that a starter has started, as number i of its records. Like are those
// of any other activation of the same traversal.
func (w *Sweep) OpenWithin(ctx context.Context, starter link.Starter, i int, tuple []kernel.Value, like []*Sweep) ([]*Sweep, error) {
	sweeps := make([]*Sweep, len(like))
	tuple = slices.Clone(tuple[:len(w.elements)])
	for k, other := range like {
		sweep, err := starter.Open(ctx, i, k)
		if err != nil {
			return nil, w.scopeOf(tuple).Blame(err)
		}
		sweeps[k] = &Sweep{Sweep: sweep, Traversal: other.Traversal, name: other.name, elements: other.elements, within: w, tuple: tuple}
	}
	return sweeps, nil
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
