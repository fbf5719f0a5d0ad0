package link

import (
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/internal/core"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// SpanBytes is the size of the text, bytes and vectors in the rows from first up to end. It depends only on the values.
func SpanBytes(b *kernel.Batch, first, end int) (size int) {
	for _, c := range (*core.Batch)(b).Columns() {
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
func Within(b *kernel.Batch, first, end int, f func(*kernel.Batch) error) error {
	return (*core.Batch)(b).Within(first, end, func() error { return f(b) })
}
