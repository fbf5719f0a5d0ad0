package weave

import (
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

const (
	// batchRows is the number of rows from which making fields pays. It is no less than lanes.
	batchRows = 6
	// maxBatch is the size past which AppendRows goes row by row, so that scratch space stays bounded.
	maxBatch = 4 * value.MaxArena
)

// Writer runs a plan on batches, for one goroutine. It keeps its scratch space from batch to batch.
type Writer struct {
	plan *Plan
	// cells has the scratch column of each step.
	cells []cells
	// words is scratch space with a word for each row.
	words []uint64

	// The batch at hand: its fields, the text of its literal runs, and the span of the run that ends a row.
	fields   []field
	literals []byte
	tail     uint64
}

// NewWriter makes a writer.
func (p *Plan) NewWriter() *Writer {
	return &Writer{plan: p, cells: make([]cells, len(p.steps)), fields: make([]field, 0, len(p.steps))}
}

// AppendRows appends the text of the first rows of cols, which are the plan's arguments. Columns may have None rows.
// It may write to the spare capacity of dst.
func (w *Writer) AppendRows(dst []byte, cols []*value.Column, rows int) []byte {
	if rows >= batchRows {
		if size, ok := w.prepare(cols, rows, maxBatch); ok {
			return w.join(dst, size, w.words)
		}
	}
	for row := range rows {
		for i := range w.plan.steps {
			s := &w.plan.steps[i]
			dst = s.encode(appendLiteral(dst, s.before), cols[s.arg].Value(row))
		}
		dst = appendLiteral(dst, w.plan.tail)
	}
	return dst
}

// appendLiteral spares a separator the call to memmove.
func appendLiteral(dst []byte, s string) []byte {
	if len(s) == 1 {
		return append(dst, s[0])
	}
	return append(dst, s...)
}

// prepare turns the columns into fields, and returns an upper bound on the size of the rows. It gives up once that
// passes limit.
func (w *Writer) prepare(cols []*value.Column, rows, limit int) (size int, ok bool) {
	if w.plan.literals > limit/rows {
		return 0, false
	}
	w.words = resize(w.words, rows)
	w.fields, w.literals = w.fields[:0], w.literals[:0]
	run := 0
	for i := range w.plan.steps {
		s := &w.plan.steps[i]
		col := cols[s.arg]
		w.literals = append(w.literals, s.before...)
		room := limit - size - rows*len(w.literals)
		if col.Uniform {
			v := col.Value(0)
			if s.leastSize(v) > room/rows {
				return 0, false
			}
			w.literals = s.encode(w.literals, v)
			continue
		}
		f, quoted := w.cells[i].field(s, col, w.words, room)
		if f.size > room {
			return 0, false
		}
		if quoted {
			w.literals = append(w.literals, '"')
		}
		f.literal, run = value.SpanAt(run, len(w.literals)-run), len(w.literals)
		if quoted {
			w.literals = append(w.literals, '"')
		}
		w.fields, size = append(w.fields, f), size+f.size
	}
	w.literals = slices.Grow(append(w.literals, w.plan.tail...), value.Pad)
	w.tail = value.SpanAt(run, len(w.literals)-run)
	size += rows * len(w.literals)
	return size, size <= limit
}

// join appends the prepared rows, of at most size bytes, and sets spans to their places after the old end of dst.
func (w *Writer) join(dst []byte, size int, spans []uint64) []byte {
	at := len(dst)
	dst = slices.Grow(dst, size+value.Pad)
	return dst[:at+join(dst[at:cap(dst)], spans, w.fields, padded(w.literals), w.tail)]
}

// resize gives s the length n, with capacity for a whole number of strides. It keeps no contents.
func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n+value.Stride)[:n] }

// padded extends b by the capacity that wide loads may read.
func padded(b []byte) []byte { return b[:len(b)+value.Pad] }
