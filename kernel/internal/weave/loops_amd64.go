//go:build !purego

package weave

import (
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

func contains(b []byte, set *byteSet) bool {
	if !useAVX2 {
		return containsGo(b, set)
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

// doubleQuotes is appendDoubled for padded text, and a dst with room for twice the text and value.Pad.
func doubleQuotes(dst, text []byte) []byte {
	if !useAVX2 {
		return appendDoubled(dst, value.View(text))
	}
	return dst[:len(dst)+doubleQuotesAVX2(dst[len(dst):cap(dst)], text)]
}

func join(dst []byte, spans []uint64, fields []field, literals []byte, tail uint64) int {
	if !useAVX2 {
		return joinGo(dst, spans, fields, literals, tail)
	}
	return joinAVX2(dst, spans, fields, literals, tail)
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
func doubleQuotesAVX2(dst, text []byte) int

//go:noescape
func joinAVX2(dst []byte, spans []uint64, fields []field, literals []byte, tail uint64) int
