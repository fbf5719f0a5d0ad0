package realdata

import (
	"fmt"
	"math"
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/simd"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// loremSize is the size of Polydat's text, so that every extract is as long as it is there.
const loremSize = 92818

// loremText makes sentences of 5 to 14 words.
func loremText() []byte {
	words := entries("lorem_words")
	var state uint64
	below := func(n int) int {
		state++
		return int(simd.HashWord(state) % uint64(n))
	}
	text := make([]byte, 0, loremSize+256)
	for len(text) < loremSize {
		start := len(text)
		for range 5 + below(10) {
			text = append(append(text, words[below(len(words))]...), ' ')
		}
		text[start] -= 'a' - 'A'
		text = append(text[:len(text)-1], ". "...)
	}
	return slices.Grow(text[:loremSize], value.Pad)
}

func loremExtract(c *fn.Call) (fn.Body, error) {
	shortest, longest := c.U64(0), c.U64(1)
	if shortest > min(longest, loremSize) {
		return fn.Body{}, fmt.Errorf("min_len (%d) must not be above max_len (%d) or the text's %d bytes", shortest, longest, loremSize)
	}
	text, spread := loremText(), longest-shortest
	cut := func(x uint64) (start, length int) {
		extra := x
		if spread < math.MaxUint64 {
			extra %= spread + 1
		}
		size := shortest + min(extra, loremSize-shortest)
		return int(simd.XXH3Word(x) % (loremSize - size + 1)), int(size)
	}
	return fn.Text1(func(dst []byte, x uint64) []byte {
		start, length := cut(x)
		return append(dst, text[start:start+length]...)
	}).Tuned(func(out *value.Column, in []*value.Column) error {
		for i := range out.Words {
			out.Words[i] = value.SpanAt(cut(in[0].Words[i]))
		}
		out.Bytes = text
		return nil
	}), nil
}
