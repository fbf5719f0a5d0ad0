package weave

import (
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

// batch is rows that are ready to join.
type batch struct {
	fields []field
	// literals is the text of the literal runs, with value.Pad bytes of capacity after it.
	literals []byte
	// tail is the span of the run that ends a row.
	tail uint64
	// longest is an upper bound on the length of a row, and size on the sum of them.
	longest, size int
}

// joinGo appends the rows from first up to len(spans), and sets their spans to their places in dst.
func (b *batch) joinGo(dst []byte, spans []uint64, first int) []byte {
	n, literals := len(dst), padded(b.literals)
	dst = slices.Grow(dst, min(b.size, (len(spans)-first)*b.longest)+value.Pad)
	dst = dst[:cap(dst)]
	for row := first; row < len(spans); row++ {
		start := n
		for i := range b.fields {
			f := &b.fields[i]
			span := f.spans[row]
			n += move(dst, n, literals, f.literal, int(uint32(f.literal)))
			n += move(dst, n, f.bytes, span, f.longest)
		}
		n += move(dst, n, literals, b.tail, int(uint32(b.tail)))
		spans[row] = value.SpanAt(start, n-start)
	}
	return dst[:n]
}

// move copies a span of src to dst[at:], and returns its length. It branches on the longest span of the column,
// which is easier to predict than the length of this one.
func move(dst []byte, at int, src []byte, span uint64, longest int) int {
	from, n := int(span>>32), int(uint32(span))
	if longest <= 16 {
		*(*[16]byte)(dst[at : at+16]) = [16]byte(src[from : from+16])
	} else {
		copy(dst[at:], src[from:from+n])
	}
	return n
}
