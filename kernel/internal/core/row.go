package core

import (
	"slices"
	"unsafe"

	"github.com/pdrun/pdrun/kernel/internal/cone"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Row is kernel.Row. Pulling each field in turn defines what it gives, and the shorter ways are taken only where nobody
// could tell them from that.
type Row struct {
	state  *State
	fields []rowField
	// generation is the state's when the rest was planned, or unplanned.
	generation int
	// cells polls all the cells beneath the fields. It is nil if there are none, and never settles if a field is volatile.
	cells *probe
	// straight, if not nil, evaluates every field while no value is None. The moves then take them out of the frame: the
	// first four, some of which may be the same, and the rest.
	straight func(*fn.Frame)
	first    [4]move
	rest     []move
	// shortest is the generation if the row is straight, and its program so small that SetCycle is a store to coordinate
	// and a mask of valid by steady. Otherwise it is unplanned.
	shortest          int
	coordinate, valid *uint64
	steady            uint64
}

const unplanned = -1

// place is where a walker has a result, and how it gets there.
type place struct {
	bit  cone.Bit
	step *cone.Step
	slot fn.Slot
}

func (p *Program) placeOf(ref graph.Ref) place {
	return place{cone.BitOf(ref.Node), p.plan.StepOf(ref.Node), ref.Slot()}
}

func (p *place) staleIn(w *cone.Walker) bool { return *element(w.Bits, p.bit.Word)&p.bit.Mask == 0 }

type rowField struct {
	place
	port *port
	// to is where a value of the type word goes as it stands. It is nil for NoWord.
	word value.Type
	to   *uint64
	// pull stores the field the long way, and clear stores zero.
	pull  func() error
	clear func()
}

type move struct{ from, to *uint64 }

// NewRow makes a row with no fields.
func (s *State) NewRow() *Row { return &Row{state: s, generation: unplanned, shortest: unplanned} }

// State is the state that the row belongs to.
func (r *Row) State() *State { return r.state }

// AddField adds an output of the row's state, and gives where each pull of the row puts its value.
func AddField[T any](r *Row, o *Output[T]) *T {
	f, to := rowField{place: place{o.bit, o.port.step, o.port.slot}, port: o.port, word: o.word}, new(T)
	if o.word != NoWord {
		f.to = new(uint64) // A bool too is written as a whole word.
		to = (*T)(unsafe.Pointer(f.to))
	}
	f.pull = func() (err error) { *to, err = o.Pull(r.state); return err }
	f.clear = func() { *to = *new(T) }
	r.fields, r.generation, r.shortest = append(r.fields, f), unplanned, unplanned
	return to
}

// At is SetCycle and then Pull. It has no loop or call that it can do without, since each shows in a row of a few words.
func (r *Row) At(cycle uint64) error {
	s := r.state
	if r.shortest != s.generation || s.walker.Careful() {
		return r.pullAt(cycle)
	}
	if r.cells != nil {
		if !r.cells.quiet() {
			return r.pullAt(cycle)
		}
	}
	*r.coordinate, s.walker.Cycle = cycle, cycle
	*r.valid &= r.steady
	r.straight(&s.walker.Frame)
	r.moveAll()
	return nil
}

func (r *Row) moveAll() {
	*r.first[0].to = *r.first[0].from
	*r.first[1].to = *r.first[1].from
	*r.first[2].to = *r.first[2].from
	*r.first[3].to = *r.first[3].from
	for _, m := range r.rest {
		*m.to = *m.from
	}
}

func (r *Row) pullAt(cycle uint64) error {
	r.state.SetCycle(cycle)
	return r.Pull()
}

// Pull reads every field.
func (r *Row) Pull() error {
	s := r.state
	if r.generation != s.generation {
		r.plan()
	}
	if r.cells != nil && !r.cells.quiet() {
		return r.pullEach()
	}
	w := &s.walker
	if r.straight != nil && !w.Careful() {
		r.straight(&w.Frame)
		r.moveAll()
		return nil
	}
	for i := range r.fields {
		f := &r.fields[i]
		if f.staleIn(w) {
			if err := w.Walk(f.step); err != nil {
				return r.failAt(i, s.atCycle(err))
			}
		}
		if *element(w.Types, int(f.slot)) == f.word {
			*f.to = *element(w.Words, int(f.slot))
		} else if err := f.pull(); err != nil {
			return r.failAt(i, err)
		}
	}
	return nil
}

func (r *Row) pullEach() error {
	for i := range r.fields {
		if err := r.fields[i].pull(); err != nil {
			return r.failAt(i, err)
		}
	}
	if r.cells != restless {
		_ = r.state.sync(r.cells) // A cell that fails stays moved, and the next pull of its field reports it.
	}
	return nil
}

// failAt leaves no value of an earlier row in the fields that were not reached.
func (r *Row) failAt(first int, err error) error {
	for _, f := range r.fields[first:] {
		f.clear()
	}
	return err
}

// restless stands for the cells of a row that must always go field by field.
var restless = new(probe)

func (p *probe) quiet() bool { return p.settled && !p.poll.Moved() }

func (r *Row) plan() {
	s := r.state
	r.generation, r.shortest, r.cells, r.straight = s.generation, unplanned, restless, nil
	var refs []graph.Ref
	for _, f := range r.fields {
		if f.port.unnamedIn != nil {
			return
		}
		refs = append(refs, f.port.ref)
	}
	links := s.linksOf(refs...)
	if s.expires(refs) || slices.ContainsFunc(links, func(l *link) bool { return l.wireCell.volatile }) {
		return
	}
	if len(links) > 0 && slices.ContainsFunc(refs, func(ref graph.Ref) bool { return ref.Node.Reaches&fn.Impure != 0 }) {
		return // A side effect in one field may write a cell beneath the next.
	}
	if r.cells = nil; len(links) > 0 {
		r.cells = probeOf(links, false)
	}
	if !slices.ContainsFunc(r.fields, func(f rowField) bool { return f.word == NoWord || f.port.Type != f.word }) {
		r.planStraight(refs)
	}
}

func (r *Row) planStraight(refs []graph.Ref) {
	p, w := r.state.program, &r.state.walker
	if r.straight = p.plan.Straight(refs); r.straight == nil {
		return
	}
	moves := make([]move, max(len(r.fields), len(r.first)))
	for i := range moves {
		f := r.fields[min(i, len(r.fields)-1)]
		moves[i] = move{&w.Words[f.slot], f.to}
	}
	r.rest = moves[copy(r.first[:], moves):]
	if varying := p.plan.Varying(); len(p.coordinates) == 1 && len(varying) == 1 {
		r.shortest, r.coordinate, r.valid, r.steady = r.generation, &w.Words[p.coordinates[0]], &w.Bits[0], ^varying[0]
	}
}
