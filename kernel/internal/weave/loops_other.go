//go:build !amd64 || purego

package weave

import "github.com/pdrun/pdrun/kernel/internal/value"

func extent(words []uint64) (least, most uint64) { return extentGo(words) }

func contains(b []byte, set *byteSet) bool { return containsGo(value.View(b), set) }

func digits(cells []byte, spans, words []uint64, groups, width int) {
	digitsGo(cells, spans, words, groups, width)
}

func doubleQuotes(dst, text []byte) []byte { return appendDoubled(dst, value.View(text)) }

func (b *batch) join(dst []byte, spans []uint64, _ bool) []byte { return b.joinGo(dst, spans, 0) }
