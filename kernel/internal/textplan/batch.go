package textplan

import (
	"slices"
	"unsafe"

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
	// run is where the literal run starts that the next field follows.
	run int
	// quoted has the quoted columns with None rows, which writeNones must finish.
	quoted []*gaps
}

// add adds a field after the literals so far.
func (b *batch) add(f field) {
	f.literal, b.run = value.SpanAt(b.run, len(b.literals)-b.run), len(b.literals)
	b.fields, b.size, b.longest = append(b.fields, f), b.size+f.size, b.longest+f.longest
}

// appendRows appends a row for each span. Only with setSpans are those sure to be set to the places of the rows.
func (b *batch) appendRows(dst []byte, spans []uint64, setSpans bool) []byte {
	start := len(dst)
	dst = b.join(dst, spans, setSpans || len(b.quoted) > 0)
	b.writeNones(dst, start, spans)
	return dst
}

// joinGo appends the rows from first up to len(spans), and sets their spans to their places in dst. Room is reserved
// once, and every source is padded, so the moves need no bounds checks.
func (b *batch) joinGo(dst []byte, spans []uint64, first int) []byte {
	n, fields := len(dst), b.fields
	dst = slices.Grow(dst, min(b.size, (len(spans)-first)*b.longest)+value.Pad)
	to, literals := address(dst), address(b.literals)
	for row := first; row < len(spans); row++ {
		start := n
		for i := range fields {
			f := &fields[i]
			span := f.spans[row]
			n += move(unsafe.Add(to, n), literals, f.literal, int(uint32(f.literal)))
			n += move(unsafe.Add(to, n), address(f.bytes), span, f.longest)
		}
		n += move(unsafe.Add(to, n), literals, b.tail, int(uint32(b.tail)))
		spans[row] = value.SpanAt(start, n-start)
	}
	return dst[:n]
}

func address(b []byte) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(b)) }

// move copies a span of bytes, and returns its length. It branches first on the longest span of the column, which is
// easier to predict than the length of this one.
func move(to, bytes unsafe.Pointer, span uint64, longest int) int {
	from, n := unsafe.Add(bytes, span>>32), int(uint32(span))
	*(*[16]byte)(to) = *(*[16]byte)(from)
	for i := 16; i < longest; i += 16 {
		*(*[16]byte)(unsafe.Add(to, i)) = *(*[16]byte)(unsafe.Add(from, i))
		if i >= n+16 {
			break
		}
	}
	return n
}
