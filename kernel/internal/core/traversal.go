package core

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/cellbus"
	"github.com/pdrun/pdrun/cellbus/counters"
	"github.com/pdrun/pdrun/kernel/internal/check"
	"github.com/pdrun/pdrun/kernel/internal/comprehension"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Traversal is a "for" statement. Its body is compiled once, and started once for each tuple.
type Traversal struct {
	checked     *check.Traversal
	owner, body *Program
	across      *across
}

// Traversals lists the program's own traversals, in source order.
func (p *Program) Traversals() []*Traversal { return slices.Clone(p.traversals) }

// String is the statement's head, in its normal form.
func (t *Traversal) String() string { return "for " + t.checked.Plan.Text }

// Body is the program that each activation runs.
func (t *Traversal) Body() *Program { return t.body }

// Elements describes the values in a tuple. They are externs of the body.
func (t *Traversal) Elements() []Wire {
	wires := make([]Wire, len(t.checked.Plan.Elements))
	for i, e := range t.checked.Plan.Elements {
		wires[i] = Wire{Name: e.Name, Type: e.Type, Kind: graph.ExternWire, Nullable: true}
	}
	return wires
}

// Sweep is an opened traversal: a snapshot of the wires that its body reads, and its tuples.
type Sweep struct {
	traversal *Traversal
	// snapshot has a value for each capture, and tail what follows the tuple in a record.
	snapshot, tail []value.Value
	tuples         comprehension.Tuples
}

// Open takes the snapshot for one of the program's traversals, and evaluates its sources.
func (s *State) Open(ctx context.Context, t *Traversal) (*Sweep, error) {
	if t.owner != s.program {
		return nil, errOtherProgram
	}
	if err := s.read(newJointRead(s.newProbe(OuterRefs(t)...))); err != nil {
		return nil, t.checked.Pos.Errorf("%w", err)
	}
	return s.OpenAsSeen(ctx, t)
}

// OpenAsSeen is [State.Open] with the cells as the state last saw them.
func (s *State) OpenAsSeen(ctx context.Context, t *Traversal) (_ *Sweep, err error) {
	refs := OuterRefs(t)
	values := make([]value.Value, len(refs))
	for i := 0; i < len(refs) && err == nil; i++ {
		err = s.eval(refs[i])
		values[i] = s.walker.Keep(refs[i].Slot())
	}
	if err != nil {
		return nil, t.checked.Pos.Errorf("%w", err)
	}
	return t.open(ctx, values)
}

// open evaluates the sources, given the values of the OuterRefs.
func (t *Traversal) open(ctx context.Context, values []value.Value) (*Sweep, error) {
	reads := len(t.checked.Reads)
	tuples, err := t.checked.Plan.Open(ctx, values[:reads])
	if err != nil {
		return nil, t.checked.Pos.Errorf("%w", err)
	}
	w := &Sweep{traversal: t, snapshot: values[reads:], tuples: tuples}
	w.tail = make([]value.Value, t.across.width-len(t.checked.Plan.Elements))
	for i, place := range t.across.captures {
		w.tail[i] = w.snapshot[place]
	}
	return w, nil
}

// RecordTail is what follows the tuple in the record of each activation, with None for the consts.
func (w *Sweep) RecordTail() []value.Value { return w.tail }

// Next gives the next tuple, or nil after the last.
func (w *Sweep) Next(ctx context.Context) ([]value.Value, error) {
	tuple, err := w.tuples.Next(ctx)
	if err != nil {
		return nil, w.traversal.checked.Pos.Errorf("%w", err)
	}
	return tuple, nil
}

// Captured gives a wire's value in the snapshot. It is safe for concurrent use.
func (w *Sweep) Captured(name string) (value.Value, bool) {
	if place, ok := w.traversal.across.snapshot[name]; ok {
		return w.snapshot[place], true
	}
	return value.Value{}, false
}

// Activator starts a traversal's body again and again, in the same memory. It is for one goroutine at a time.
type Activator struct {
	state *State
	last  *Instance
}

// NewActivator makes an activator for the fiber that has the lane.
func (t *Traversal) NewActivator(lane counters.Lane) *Activator {
	s := newState(&wiring{program: t.body})
	s.walker.Fiber = uint64(lane)
	return &Activator{state: s}
}

// State is the state of the current activation. It is the same for all, so a batch made from it serves each in turn.
func (a *Activator) State() *State { return a.state }

// Start is [Program.Start] for the next activation, once the last has been released. The instance is not safe for
// concurrent use with State. Cycles is the length of the body's shortest cursor, or 1 if it has none.
func (a *Activator) Start(bus *cellbus.Bus, outer Outer) (in *Instance, cycles uint64, err error) {
	if a.last != nil && !a.last.released() {
		return nil, 0, fmt.Errorf("%w: the last activation has not ended", ErrReadOnly)
	}
	a.state.reset(outer)
	a.last = &Instance{bus: bus, alone: true, wiring: a.state.wiring, owner: a.state}
	if err := a.last.start(); err != nil {
		return nil, 0, err
	}
	if length := a.state.program.graph.Cycles; length.OK() {
		v, err := a.state.evaluate(length)
		if err != nil {
			a.last.Release()
			return nil, 0, err
		}
		return a.last, v.Word, nil
	}
	return a.last, 1, nil
}

// OuterRefs are what the comprehension reads of the enclosing program, and then what the body does.
func OuterRefs(t *Traversal) []graph.Ref {
	refs := slices.Clone(t.checked.Reads)
	for _, c := range t.checked.Captures {
		refs = append(refs, c.From)
	}
	return refs
}

// ReadsInputs reports whether the traversal depends on the inputs of the enclosing program. If it does so through the
// ordinal of a cursor there, it names that cursor.
func (t *Traversal) ReadsInputs() (cursor string, reads bool) {
	cone := map[*graph.Node]bool{}
	for refs := OuterRefs(t); len(refs) > 0; refs = refs[1:] {
		if n := refs[0].Node; n.Varies && !cone[n] {
			cone[n], refs = true, append(refs, n.Args...)
		}
	}
	for _, w := range t.owner.graph.Wires {
		if name, ok := strings.CutSuffix(w.Name, "__ordinal"); ok && cone[w.Ref.Node] && slices.Contains(t.owner.graph.Cursors, name) {
			return name, true
		}
	}
	return "", len(cone) > 0
}
