package link

import (
	"context"
	"unsafe"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/internal/core"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Part is the cycles of one activation from First up to End. Its record starts at Record.
type Part = struct {
	Record     int
	First, End uint64
}

// unwrapAll views values in their inner form, which has the same layout.
func unwrapAll(values []kernel.Value) []value.Value {
	return unsafe.Slice((*value.Value)(unsafe.Pointer(unsafe.SliceData(values))), len(values))
}

// NextRecord is [Sweep.Next] for the record of an activation: its tuple, and then what else sets it apart from the
// traversal's other activations. A [Starter] fills in the consts.
func (w Sweep) NextRecord(ctx context.Context, dst []kernel.Value) ([]kernel.Value, bool, error) {
	dst, more, err := w.Next(ctx, dst)
	if more {
		for _, v := range w.sweep.RecordTail() {
			dst = append(dst, wrap(v))
		}
	}
	return dst, more, err
}

// SharedBatch fills a batch with the rows of several activations. It is for one goroutine at a time.
type SharedBatch struct{ batch *core.SharedBatch }

// Share readies a batch of the body for several activations at a time. The traversal is InColumns, and the batch's state
// has started one of its activations.
func (t Traversal) Share(b *kernel.Batch) *SharedBatch {
	return &SharedBatch{t.traversal.Share((*core.Batch)(b))}
}

// Limit is the most rows that Fill takes. It falls when they turn out large.
func (s *SharedBatch) Limit() int { return s.batch.Limit() }

// Fill puts the parts in the batch, and reports whether it could. If not, and Limit is now below rows, fewer may do.
func (s *SharedBatch) Fill(records []kernel.Value, parts []Part, rows int) bool {
	return s.batch.Fill(unwrapAll(records), parts, rows)
}

// Starter does for many activations at once what starting each would. It is for one goroutine at a time.
type Starter struct{ starter *core.Starter }

// NewStarter takes what the activations have in common from one that has started and opened its traversals. The
// traversal is InColumns.
func (t Traversal) NewStarter(s *kernel.PolydatState) Starter {
	return Starter{t.traversal.NewStarter((*core.State)(s))}
}

// Limit is the most records that Start takes.
func (s Starter) Limit() int { return s.starter.Limit() }

// Start completes the records, and reports whether it could. If not, the activations must be started one by one.
func (s Starter) Start(records []kernel.Value) bool { return s.starter.Start(unwrapAll(records)) }

// Cycles is the length of activation i of the last Start.
func (s Starter) Cycles(i int) uint64 { return s.starter.Cycles(i) }

// Open opens one of the body's traversals in activation i of the last Start.
func (s Starter) Open(ctx context.Context, i, traversal int) (Sweep, error) {
	w, err := s.starter.Open(ctx, i, traversal)
	return Sweep{w}, err
}
