package textplan

import (
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

const (
	// batchRows is the number of rows from which making fields pays. Vector loops need at least four.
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

	batch batch
}

// NewWriter makes a writer.
func (p *Plan) NewWriter() *Writer {
	return &Writer{plan: p, cells: make([]cells, len(p.steps))}
}

// AppendRows appends the text of the first rows of cols, which are the plan's arguments. Columns may have None rows.
// It may write to the spare capacity of dst.
func (w *Writer) AppendRows(dst []byte, cols []*value.Column, rows int) []byte {
	if rows >= batchRows {
		if w.prepare(cols, rows, maxBatch) {
			return w.batch.appendRows(dst, w.words, false)
		}
	}
	for row := range rows {
		for i := range w.plan.steps {
			s := &w.plan.steps[i]
			dst = s.cell(appendLiteral(dst, s.before), cols[s.arg].Value(row))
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

// prepare makes the batch for the columns. It gives up once the size of the rows may pass limit.
func (w *Writer) prepare(cols []*value.Column, rows, limit int) bool {
	if w.plan.literals > limit/rows {
		return false
	}
	w.words = resize(w.words, rows)
	b := &w.batch
	*b = batch{fields: b.fields[:0], literals: b.literals[:0], quoted: b.quoted[:0]}
	for i := range w.plan.steps {
		s := &w.plan.steps[i]
		col := cols[s.arg]
		b.literals = appendLiteral(b.literals, s.before)
		room := limit - b.size - rows*len(b.literals)
		if col.Uniform {
			v := col.Value(0)
			if s.leastSize(v) > room/rows {
				return false
			}
			b.literals = s.cell(b.literals, v)
			continue
		}
		if len(col.None) > 0 {
			if !w.addWithNone(&w.cells[i], s, col, room) {
				return false
			}
			continue
		}
		f, quoted := w.cells[i].field(s, col, w.words, room)
		if f.size > room {
			return false
		}
		if quoted {
			b.literals = appendLiteral(b.literals, s.form.quote())
		}
		if b.add(f); quoted {
			b.literals = appendLiteral(b.literals, s.form.quote())
		}
	}
	b.literals = slices.Grow(append(b.literals, w.plan.tail...), value.Pad)
	b.tail = value.SpanAt(b.run, len(b.literals)-b.run)
	b.size, b.longest = b.size+rows*len(b.literals), b.longest+len(b.literals)
	return b.size <= limit
}

// resize gives s the length n, with capacity for a whole number of strides. It keeps no contents.
func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n+value.Stride)[:n] }

// padded extends b by the capacity that wide loads may read.
func padded(b []byte) []byte { return b[:len(b)+value.Pad] }
