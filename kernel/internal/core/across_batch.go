package core

import (
	"errors"
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// SharedBatch fills a batch with the rows of several activations. It is for one goroutine at a time.
type SharedBatch struct {
	*lifted
	batch *Batch
	limit int
	// starts says that it works out the consts too.
	starts bool
}

// Share readies a batch of the body for several activations at a time. The traversal is InColumns, and the batch's state
// has started one of its activations.
func (t *Traversal) Share(b *Batch) *SharedBatch {
	a := t.across
	var results []graph.Ref
	for _, p := range b.ports {
		results = append(results, p.ref)
	}
	s := &SharedBatch{batch: b, starts: !a.ahead && len(a.consts) > 0}
	if s.starts {
		results = append(results, a.consts...) // An activation fails with any const, whether or not a column needs it.
	}
	if s.lifted = lift(b.state, a, slices.Concat(a.inputs, a.kept), results); s.starts {
		s.strict = a.strict
	}
	s.limit = s.runner.Rows
	return s
}

// Limit is the most rows that Fill takes. It falls when they turn out large.
func (s *SharedBatch) Limit() int { return s.limit }

// Fill puts the parts in the batch, and reports whether it could. If not, and Limit is now below rows, fewer may do.
func (s *SharedBatch) Fill(records []value.Value, parts []Part, rows int) (ok bool) {
	if s.starts {
		defer func() { ok = recover() == nil && ok }() // A panic in a const is an error, which a real start will give.
	}
	b := s.batch
	if err := s.fill(records, parts, rows); err != nil {
		if errors.Is(err, value.ErrArenaFull) {
			s.limit = max(rows/4, 1)
		}
		return false
	}
	size := 0
	for i, p := range b.ports {
		b.columns[i] = s.column(p.ref)
		size += b.columns[i].Size()
	}
	if b.rows = rows; size > maxBatch {
		s.limit = max(rows*maxBatch/size, 1)
	}
	return rows <= s.limit
}
