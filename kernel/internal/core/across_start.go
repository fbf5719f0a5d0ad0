package core

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Starter does for many activations at once what starting each would: it works out their consts and their lengths, and
// what their traversals read. It is for one goroutine at a time.
type Starter struct {
	*lifted
	across *across
	limit  int
	parts  []Part
	cycles *value.Column
	// reads has the OuterRefs of each of the body's traversals.
	reads [][]read
}

// read is a column, or else a value that all activations share.
type read struct {
	column *value.Column
	value  value.Value
}

// NewStarter takes what the activations have in common from one that has started and opened its traversals. The
// traversal is InColumns.
func (t *Traversal) NewStarter(s *State) *Starter {
	a, length := t.across, t.body.graph.Cycles
	results := slices.Clone(a.consts)
	if length.OK() {
		results = append(results, length)
	}
	for _, inner := range t.body.traversals {
		results = append(results, slices.DeleteFunc(OuterRefs(inner), func(r graph.Ref) bool { return !a.differs[r.Node.ID] })...)
	}
	st := &Starter{lifted: lift(s, a, a.inputs, results), across: a}
	if st.strict, st.limit = a.strict, st.runner.Rows; length.OK() {
		st.cycles = st.column(length)
	}
	for _, inner := range t.body.traversals {
		var reads []read
		for _, r := range OuterRefs(inner) {
			if a.differs[r.Node.ID] {
				reads = append(reads, read{column: st.column(r)})
			} else {
				reads = append(reads, read{value: s.walker.Keep(r.Slot())})
			}
		}
		st.reads = append(st.reads, reads)
	}
	return st
}

// Limit is the most records that Start takes. It falls when their consts turn out large.
func (s *Starter) Limit() int { return s.limit }

// Start completes the records, and reports whether it could. If not, the activations must be started one by one.
func (s *Starter) Start(records []value.Value) (ok bool) {
	defer func() { ok = recover() == nil && ok }() // A panic in a const is an error, which a real start will give.
	s.parts = s.parts[:0]
	for at := 0; at < len(records); at += s.across.width {
		s.parts = append(s.parts, Part{at, 0, 1})
	}
	if err := s.fill(records, s.parts, len(s.parts)); err != nil {
		if errors.Is(err, value.ErrArenaFull) {
			s.limit = max(len(s.parts)/4, 1)
		}
		return false
	}
	for _, f := range s.across.kept {
		c := s.column(f.node.Result())
		for i, p := range s.parts {
			records[p.Record+f.place] = c.Value(i)
		}
	}
	return true
}

// Cycles is the length of activation i of the last Start.
func (s *Starter) Cycles(i int) uint64 {
	if s.cycles == nil {
		return 1
	}
	return s.cycles.Words[i]
}

// Open opens one of the body's traversals in activation i of the last Start.
func (s *Starter) Open(ctx context.Context, i, traversal int) (*Sweep, error) {
	values := make([]value.Value, len(s.reads[traversal]))
	for k, r := range s.reads[traversal] {
		if values[k] = r.value; r.column != nil {
			values[k] = r.column.Value(i)
			values[k].Span = strings.Clone(values[k].Span)
		}
	}
	return s.state.program.traversals[traversal].open(ctx, values)
}
