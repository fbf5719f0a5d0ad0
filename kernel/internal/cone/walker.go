package cone

import (
	"fmt"
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Failure is a function's error, with the place where it ran.
type Failure struct {
	Node *graph.Node
	Err  error
}

func (f *Failure) Error() string {
	return fmt.Sprintf("wire '%s': %s: %v", f.Node.Wire, f.Node.Decl.Name, f.Err)
}

func (f *Failure) Unwrap() error { return f.Err }

// Walker is one goroutine's values and valid bits. A node is valid only if all beneath it are.
type Walker struct {
	fn.Frame
	Late  *Late
	valid []uint64
	plan  *Plan
	// tainted marks the segments whose slots may hold None.
	tainted []bool
	stack   []*graph.Node
}

// NewWalker makes a walker with nothing computed.
func (p *Plan) NewWalker() Walker {
	return Walker{Frame: p.blank.Clone(), valid: slices.Clone(p.sources), plan: p, tainted: make([]bool, p.segments)}
}

// Valid reports whether a node's slots are up to date.
func (w *Walker) Valid(b Bit) bool { return w.valid[b.Word]&b.Mask != 0 }

// Advance marks stale the nodes above the coordinates.
func (w *Walker) Advance() {
	for i, mask := range w.plan.varying {
		w.valid[i] &^= mask
	}
}

// Forget marks every call stale.
func (w *Walker) Forget() { copy(w.valid, w.plan.sources) }

// Expire marks stale the volatile nodes and those above them.
func (w *Walker) Expire() {
	for i, mask := range w.plan.volatile {
		w.valid[i] &^= mask
	}
}

// Write stores a source's value, and marks stale exactly the nodes that depend on it.
func (w *Walker) Write(source *graph.Node, v value.Value) {
	w.Put(source.Slot, v)
	w.staleAbove(source)
}

// Stale marks stale a call whose body has changed, and what depends on it.
func (w *Walker) Stale(call *graph.Node) {
	b := BitOf(call)
	w.valid[b.Word] &^= b.Mask
	w.staleAbove(call)
}

func (w *Walker) staleAbove(first *graph.Node) {
	w.stack = append(w.stack, first)
	for len(w.stack) > 0 {
		n := w.stack[len(w.stack)-1]
		w.stack = w.stack[:len(w.stack)-1]
		for _, user := range n.Users {
			if b := BitOf(user); w.Valid(b) {
				w.valid[b.Word] &^= b.Mask
				w.stack = append(w.stack, user)
			}
		}
	}
}

// Eval makes a node valid. The error is a *Failure.
func (w *Walker) Eval(n *graph.Node) error {
	if w.Valid(BitOf(n)) {
		return nil
	}
	return w.walk(w.plan.steps[n.ID])
}

func (w *Walker) walk(s *step) error {
	for i := range s.needs {
		if n := &s.needs[i]; !w.Valid(n.Bit) {
			if err := w.walk(n.step); err != nil {
				return err
			}
		}
	}
	switch {
	case s.node != nil:
		if err := w.call(s); err != nil {
			return err
		}
	case w.tainted[s.index] || w.readsNone(s):
		w.tainted[s.index] = w.readsNone(s)
		for _, member := range s.members {
			_ = w.call(member) // A segment's nodes cannot fail.
		}
	default:
		s.segment.Run(&w.Frame)
	}
	for _, b := range s.marks {
		w.valid[b.Word] |= b.Mask
	}
	return nil
}

func (w *Walker) readsNone(s *step) bool {
	for _, slot := range s.reads {
		if w.Types[slot] == value.None {
			return true
		}
	}
	return false
}

func (w *Walker) call(s *step) error {
	n := s.node
	if w.readsNone(s) && n.Traits&fn.SeesNone == 0 {
		clear(w.Types[n.Slot:][:len(n.Types)])
		return nil
	}
	for port, t := range n.Types {
		w.Types[int(n.Slot)+port] = t
	}
	run := s.run
	if run == nil {
		run = w.Late.calls[n].step
	}
	if err := run(&w.Frame); err != nil {
		return &Failure{n, err}
	}
	return nil
}
