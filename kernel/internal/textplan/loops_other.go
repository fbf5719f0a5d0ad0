//go:build !amd64 || purego

package textplan

import "github.com/pdrun/pdrun/kernel/internal/value"

func extent(words []uint64) (least, most uint64) { return extentGo(words) }

func contains(b []byte, set *byteSet) bool { return containsGo(value.View(b), set) }

func digits(cells []byte, spans, words []uint64, groups, width int) {
	digitsGo(cells, spans, words, groups, width)
}

func escapeQuotes(dst, text []byte, escape byte) []byte {
	return escapeQuotesGo(dst, value.View(text), escape)
}

func (b *batch) join(dst []byte, spans []uint64, _ bool) []byte { return b.joinGo(dst, spans, 0) }
