package textplan

import (
	"encoding/binary"
	"math"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

// These are the inner loops in plain Go. Each has a vector twin on amd64.

// lanes is the number of words that a vector loop takes at a time.
const lanes = 4

// extentGo finds the least and the most of the words, for each 32-bit half apart. So for spans it gives the range of
// offsets and of lengths, and for numbers a bound that is exact below 2^32.
func extentGo(words []uint64) (least, most uint64) {
	var mostLow uint32
	least, leastLow := uint64(math.MaxUint64), uint32(math.MaxUint32)
	for _, w := range words {
		least, leastLow = min(least, w), min(leastLow, uint32(w))
		most, mostLow = max(most, w), max(mostLow, uint32(w))
	}
	return least>>32<<32 | uint64(leastLow), most>>32<<32 | uint64(mostLow)
}

// containsGo reports whether s holds a member of set.
func containsGo(s string, set *byteSet) bool {
	t := &set.byNibble
	if len(s) < 8 {
		for i := range len(s) {
			if c := s[i]; c < set.below || t[c&15] == c {
				return true
			}
		}
		return false
	}
	// Subtraction sets the top bit of the first byte that is too small.
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	below, quote, other := ones*uint64(set.below), ones*uint64(t[2]), ones*uint64(set.other)
	lf, cr := ones*uint64(t[0xa]), ones*uint64(t[0xd]) // Where these are zero, below covers that byte too.
	for b, i := value.Raw(s), 0; i < len(b); i += 8 {
		w := binary.LittleEndian.Uint64(b[min(i, len(b)-8):])
		if ((w-below)|(w^quote-ones)|(w^other-ones)|(w^lf-ones)|(w^cr-ones))&^w&tops != 0 {
			return true
		}
	}
	return false
}

// digitsGo writes each word as the given number of groups of eight digits at the start of its cell, and sets its span
// to leave out leading zeros, but to keep at least width digits.
func digitsGo(cells []byte, spans, words []uint64, groups, width int) {
	spans = spans[:len(words)]
	if groups == 1 {
		for i, x := range words {
			d := eightDigits(x)
			binary.LittleEndian.PutUint64(cells[8*i:8*i+8], d|zeros)
			n := max(8-leadingZeros(d), width)
			spans[i] = value.SpanAt(8*i+8-n, n)
		}
		return
	}
	for i, x := range words {
		at := i * cellSize(groups)
		end := at + 8*groups
		middle, low := eightDigits(x/1e8%1e8), eightDigits(x%1e8)
		n := 8 - leadingZeros(low)
		if x >= 1e8 {
			n = 16 - leadingZeros(middle)
		}
		if groups == 3 {
			high := eightDigits(x / 1e16)
			binary.LittleEndian.PutUint64(cells[at:at+8], high|zeros)
			if x >= 1e16 {
				n = 24 - leadingZeros(high)
			}
		}
		last := cells[end-16 : end]
		binary.LittleEndian.PutUint64(last, middle|zeros)
		binary.LittleEndian.PutUint64(last[8:], low|zeros)
		n = max(n, width)
		spans[i] = value.SpanAt(end-n, n)
	}
}
