package kernel

import (
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// SpanBytes is the size of the text, bytes and vectors in the rows from first up to end. It depends only on the values.
func (b *Batch) SpanBytes(first, end int) (size int) {
	for _, c := range b.columns {
		switch {
		case c.Type.IsWord():
		case len(c.None) > 0 || c.Type == value.Dyn:
			for row := first; row < end; row++ {
				size += len(c.Value(row).Span)
			}
		default:
			for _, w := range c.Words[first:end] {
				size += int(uint32(w))
			}
		}
	}
	return size
}

// Within calls f while the batch holds only the rows from first up to end. F must not call Fill.
func (b *Batch) Within(first, end int, f func(*Batch) error) error {
	whole, rows := b.columns, b.rows
	defer func() { b.columns, b.rows = whole, rows }()
	if b.rows = end - first; first > 0 {
		b.columns = make([]*value.Column, len(whole))
		for i, c := range whole {
			part := *c
			// The words are copied, since vector code reads whole strides.
			part.Words = value.NewColumn(c.Type, b.rows).Words[:b.rows]
			copy(part.Words, c.Words[first:end])
			if len(c.None) > 0 {
				part.None = c.None[first:end]
			}
			b.columns[i] = &part
		}
	}
	return f(b)
}
