//go:build !purego

package textplan

import (
	"slices"

	"golang.org/x/sys/cpu"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

//go:generate go run -C asm . -out ../loops_amd64.s

var useAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasPOPCNT

// extent needs at least lanes words.
func extent(words []uint64) (least, most uint64) {
	if !useAVX2 {
		return extentGo(words)
	}
	return extentAVX2(words)
}

// contains needs value.Pad bytes of capacity after b.
func contains(b []byte, set *byteSet) bool {
	if !useAVX2 {
		return containsGo(value.View(b), set)
	}
	return containsAVX2(b, set)
}

// digits may run past the last row, to a multiple of lanes.
func digits(cells []byte, spans, words []uint64, groups, width int) {
	switch {
	case !useAVX2:
		digitsGo(cells, spans, words, groups, width)
	case groups == 1:
		digits8AVX2(cells, spans, words, width)
	case groups == 2:
		digits16AVX2(cells, spans, words, width)
	default:
		digits24AVX2(cells, spans, words, width)
	}
}

// escapeQuotes is escapeQuotesGo for padded text, and a dst with room for twice the text and value.Pad.
func escapeQuotes(dst, text []byte, escape byte) []byte {
	if !useAVX2 {
		return escapeQuotesGo(dst, value.View(text), escape)
	}
	return dst[:len(dst)+escapeQuotesAVX2(dst[len(dst):cap(dst)], text, uint64(escape))]
}

// streams is the number of parts of a batch that joinAVX2 writes side by side. They share the work on each field and
// literal, and none waits for the lengths of another.
const streams = 4

// join is joinGo for all rows, but sets spans only if asked to.
func (b *batch) join(dst []byte, spans []uint64, setSpans bool) []byte {
	const slack = 256 << 10
	rows := len(spans) / streams
	region := rows*b.longest + value.Pad
	if !useAVX2 || len(b.fields) == 0 || streams*region > 2*b.size+slack { // The last: a few rows dwarf the rest.
		return b.joinGo(dst, spans, 0)
	}
	dst = slices.Grow(dst, streams*region)
	regions := dst[len(dst):cap(dst)]
	joinAVX2(regions, region, spans[:streams*rows], b.fields, b.literals, b.tail)
	for k := range streams { // Close the gaps between the regions.
		ends, from, to := spans[k*rows:][:rows], k*region, len(dst)
		if text := regions[from:ends[rows-1]]; k == 0 {
			dst = dst[:to+len(text)]
		} else {
			dst = append(dst, text...)
		}
		if setSpans {
			endsToSpans(ends, from, to)
		}
	}
	return b.joinGo(dst, spans, streams*rows)
}

// endsToSpans turns the ends of rows that have moved from one offset to another into their spans. Inlined, it would
// keep its variables on the stack.
//
//go:noinline
func endsToSpans(ends []uint64, from, to int) {
	shift := to - from
	for i, end := range ends {
		ends[i], from = value.SpanAt(from+shift, int(end)-from), int(end)
	}
}

//go:noescape
func extentAVX2(words []uint64) (least, most uint64)

//go:noescape
func containsAVX2(b []byte, set *byteSet) bool

//go:noescape
func digits8AVX2(cells []byte, spans, words []uint64, width int)

//go:noescape
func digits16AVX2(cells []byte, spans, words []uint64, width int)

//go:noescape
func digits24AVX2(cells []byte, spans, words []uint64, width int)

//go:noescape
func escapeQuotesAVX2(dst, text []byte, escape uint64) int

// joinAVX2 writes each quarter of the rows to its own region of dst, and sets ends to the offset after each row. It
// needs a field, and a row for each stream.
//
//go:noescape
func joinAVX2(dst []byte, region int, ends []uint64, fields []field, literals []byte, tail uint64)
