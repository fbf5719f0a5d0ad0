package weave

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

// containsGo reports whether b, which has value.Pad bytes of spare capacity, holds a member of set.
func containsGo(b []byte, set *byteSet) bool {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	// Subtraction sets the top bit of the first byte that is too small. A borrow can only mark later ones.
	t, below := &set.byNibble, ones*uint64(set.below)
	quote, other := ones*uint64(t[2]), ones*uint64(t[0xc])
	lf, cr := ones*uint64(t[0xa]), ones*uint64(t[0xd]) // Where these are zero, below covers that byte too.
	for i := 0; i < len(b); i += 8 {
		w := binary.LittleEndian.Uint64(b[i : i+8])
		hits := ((w - below) | (w ^ quote - ones) | (w ^ other - ones) | (w ^ lf - ones) | (w ^ cr - ones)) &^ w & tops
		if hits != 0 {
			return hits&(1<<(8*min(len(b)-i, 8))-1) != 0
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

// joinGo writes len(spans) rows to dst, sets their spans, and returns their size. The literals, the bytes of each
// field and dst all include value.Pad bytes to spare.
func joinGo(dst []byte, spans []uint64, fields []field, literals []byte, tail uint64) int {
	n := 0
	for row := range spans {
		start := n
		for i := range fields {
			f := &fields[i]
			n += move(dst, n, literals, f.literal, int(uint32(f.literal)))
			n += move(dst, n, f.bytes, f.spans[row], f.longest)
		}
		n += move(dst, n, literals, tail, int(uint32(tail)))
		spans[row] = value.SpanAt(start, n-start)
	}
	return n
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
