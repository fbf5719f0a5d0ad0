package cone

import (
	"fmt"
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// failure is a function's error, with the place where it ran.
type failure struct {
	node *graph.Node
	err  error
}

func (f *failure) Error() string {
	place := f.node.Wire
	if !f.node.Unnamed {
		place = "wire '" + place + "'"
	}
	if f.node.Decl.Unnamed {
		return fmt.Sprintf("%s: %v", place, f.err)
	}
	return fmt.Sprintf("%s: %s: %v", place, f.node.Decl.Name, f.err)
}

func (f *failure) Unwrap() error { return f.err }

// Walker is one goroutine's values and valid bits. A node is valid only if all that its value came from is.
type Walker struct {
	fn.Frame
	Late *Late
	// Bits are the valid bits. They are exported because the fast path of a pull cannot afford a call.
	Bits []uint64
	plan *Plan
	// absent counts the sources that hold None. Careful says that any slot may, and gaveNone that a call has given it.
	absent            int
	careful, gaveNone bool
	// tainted marks the segments whose slots may hold None.
	tainted []bool
	stack   []*graph.Node
	// selectors is scratch for a choice.
	selectors []value.Value
}

// NewWalker makes a walker with nothing computed.
func (p *Plan) NewWalker() Walker {
	return Walker{
		Frame: p.blank.Clone(), Bits: slices.Clone(p.sources), plan: p,
		absent: p.absent, careful: p.absent > 0 || p.givesNone, tainted: make([]bool, p.segments),
	}
}

// Valid reports whether a node's slots are up to date.
func (w *Walker) Valid(b Bit) bool { return w.Bits[b.Word]&b.Mask != 0 }

// Careful reports whether any slot may hold None.
func (w *Walker) Careful() bool { return w.careful }

// Advance marks stale the nodes above the coordinates.
func (w *Walker) Advance() {
	for i, mask := range w.plan.varying {
		w.Bits[i] &^= mask
	}
}

// Forget marks every call stale.
func (w *Walker) Forget() { copy(w.Bits, w.plan.sources) }

// Expire marks stale the volatile nodes and those above them.
func (w *Walker) Expire() {
	for i, mask := range w.plan.volatile {
		w.Bits[i] &^= mask
	}
}

// Write stores a source's value, and marks stale exactly the nodes that depend on it.
func (w *Walker) Write(source *graph.Node, v value.Value) {
	was := w.Types[source.Slot] == value.None
	w.Put(source.Slot, v)
	if w.staleAbove(source); was != v.IsNone() {
		w.countNone(int(value.Bit(v.IsNone())) - int(value.Bit(was)))
	}
}

// Stale marks stale a call whose body has changed, and what depends on it.
func (w *Walker) Stale(call *graph.Node) {
	b := BitOf(call)
	w.Bits[b.Word] &^= b.Mask
	w.staleAbove(call)
}

func (w *Walker) staleAbove(first *graph.Node) {
	w.stack = append(w.stack, first)
	for len(w.stack) > 0 {
		n := w.stack[len(w.stack)-1]
		w.stack = w.stack[:len(w.stack)-1]
		for _, user := range n.Users {
			if b := BitOf(user); w.Valid(b) {
				w.Bits[b.Word] &^= b.Mask
				w.stack = append(w.stack, user)
			}
		}
	}
}

// Eval makes a node valid.
func (w *Walker) Eval(n *graph.Node) error {
	if w.Valid(BitOf(n)) {
		return nil
	}
	return w.Walk(w.plan.steps[n.ID])
}

// Walk runs a step, after those beneath it that are stale.
func (w *Walker) Walk(s *Step) (err error) {
	for i := range s.needs {
		if n := &s.needs[i]; !w.Valid(n.Bit) {
			if err := w.Walk(n.step); err != nil {
				return err
			}
		}
	}
	// The cases for words repeat fn.Run, to save the most common steps a call.
	switch c := &s.direct; {
	case w.careful:
		err = w.runWithNone(s)
	case s.node == nil:
		s.segment.Run(&w.Frame)
	case c.Word2 != nil:
		w.Words[c.R] = c.Word2(w.Words[c.A], w.Words[c.B])
	case c.Word1 != nil:
		w.Words[c.R] = c.Word1(w.Words[c.A])
	case s.run != nil:
		err = fn.Run(&w.Frame, s.run)
	default:
		err = w.call(s)
	}
	if err != nil {
		if s.lazy { // A choice passes on the failure of its arm.
			return err
		}
		return &failure{s.node, err}
	}
	w.Bits[s.mark.Word] |= s.mark.Mask
	for _, b := range s.marks {
		w.Bits[b.Word] |= b.Mask
	}
	return nil
}

func (w *Walker) runWithNone(s *Step) error {
	switch {
	case s.node != nil:
		return w.call(s)
	case w.tainted[s.index] || w.readsNone(s):
		w.tainted[s.index] = w.readsNone(s)
		for _, member := range s.members {
			_ = w.call(member) // A segment's nodes cannot fail.
		}
	default:
		s.segment.Run(&w.Frame)
	}
	return nil
}

func (w *Walker) readsNone(s *Step) bool {
	for _, slot := range s.reads {
		if w.Types[slot] == value.None {
			return true
		}
	}
	return false
}

func (w *Walker) call(s *Step) error {
	n := s.node
	if n.Decl.Choice != nil {
		return w.choose(s)
	}
	if w.readsNone(s) && n.Traits&fn.SeesNone == 0 {
		clear(w.Types[n.Slot:][:len(n.Types)])
		w.gaveNone = true
		return nil
	}
	for port, t := range n.Types {
		w.Types[int(n.Slot)+port] = t
	}
	if s.run == nil {
		return fn.Run(&w.Frame, w.Late.calls[n].bound)
	}
	return fn.Run(&w.Frame, s.run)
}

// countNone follows a source's change to or from None. Once none holds it, every call that was None is stale, so gets
// its type back, and steps need no longer look for None.
func (w *Walker) countNone(change int) {
	w.absent += change
	if w.careful = w.absent > 0 || w.plan.givesNone; w.careful || !w.gaveNone {
		return
	}
	for slot, t := range w.Types {
		if t == value.None {
			w.Types[slot] = w.plan.blank.Types[slot]
		}
	}
	clear(w.tainted)
	w.gaveNone = false
}
