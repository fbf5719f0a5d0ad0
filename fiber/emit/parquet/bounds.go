package parquet

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/pdrun/pdrun/kernel"
)

// maxBound is the longest minimum or maximum that goes into the footer.
const maxBound = 128

// bounds are the least and the greatest of a chunk's values.
type bounds struct {
	found bool
	// low and high are ranks, which order as the column's words do.
	low, high int64
	// lowText and highText are cut one byte past maxBound, which keeps their order.
	lowText, highText []byte
}

func (b *bounds) add(c *column, v *values) {
	switch {
	case v.len() == 0:
		return
	case len(v.words) == 0:
		b.addTexts(v)
	case c.isFloat():
		b.addFloats(v.words, c.width)
	default:
		b.addIntegers(v.words, signFlip(c.elem))
	}
	b.found = true
}

// signFlip turns a word into its rank, and back.
func signFlip(t kernel.Type) uint64 {
	if t.IsUnsigned() {
		return 1 << 63
	}
	return 0
}

func (b *bounds) addIntegers(words []uint64, flip uint64) {
	low, high := int64(math.MaxInt64), int64(math.MinInt64)
	for _, w := range words {
		low, high = min(low, int64(w^flip)), max(high, int64(w^flip))
	}
	b.addRanks(low, high)
}

// floatRank turns the bits of a float, at the top of a word, into its rank, and back. A NaN lies beyond the infinities.
func floatRank(bits int64) int64 { return bits ^ int64(uint64(bits>>63)>>1) }

func (b *bounds) addFloats(words []uint64, width int) {
	low, high := int64(math.MaxInt64), int64(math.MinInt64)
	for _, w := range words {
		rank := floatRank(int64(w << (64 - 8*width)))
		low, high = min(low, rank), max(high, rank)
	}
	b.addRanks(low, high)
}

func (b *bounds) addRanks(low, high int64) {
	if b.found {
		low, high = min(low, b.low), max(high, b.high)
	}
	b.low, b.high = low, high
}

// head is the first 8 bytes of a text, filled up with zeros. Texts whose heads differ order as those do.
func head(text []byte) uint64 {
	var first [8]byte
	copy(first[:], text)
	return binary.BigEndian.Uint64(first[:])
}

func (b *bounds) addTexts(v *values) {
	rest, low, high := v.padded(), b.lowText, b.highText
	if !b.found {
		low, high = rest[:v.lengths[0]], rest[:v.lengths[0]]
	}
	lowHead, highHead := head(low), head(high)
	for _, size := range v.lengths {
		first := binary.BigEndian.Uint64(rest) &^ (math.MaxUint64 >> (8 * uint64(size)))
		if first <= lowHead && bytes.Compare(rest[:size], low) < 0 {
			low, lowHead = rest[:size], first
		}
		if first >= highHead && bytes.Compare(rest[:size], high) > 0 {
			high, highHead = rest[:size], first
		}
		rest = rest[size:]
	}
	b.lowText = append(b.lowText[:0], low[:min(len(low), maxBound+1)]...)
	b.highText = append(b.highText[:0], high[:min(len(high), maxBound+1)]...)
}

// encode gives the bounds as the footer holds them, or nil if it may hold none.
func (b *bounds) encode(c *column) (low, high []byte) {
	switch {
	case !b.found || c.elem == kernel.F16:
		return nil, nil
	case c.isFloat():
		return b.encodeFloats(c.width)
	case c.elem.IsWord():
		flip, width := signFlip(c.elem), max(c.width, 1)
		return littleEndian(uint64(b.low) ^ flip)[:width], littleEndian(uint64(b.high) ^ flip)[:width]
	case max(len(b.lowText), len(b.highText)) > maxBound:
		return nil, nil
	default:
		return append([]byte{}, b.lowText...), append([]byte{}, b.highText...)
	}
}

// encodeFloats gives no bounds beside a NaN: even true ones make DuckDB, which ranks NaN above all, skip rows.
func (b *bounds) encodeFloats(width int) (low, high []byte) {
	const sign = 1 << 63
	infinity := math.Float64bits(math.Inf(1))
	if width == 4 {
		infinity = uint64(math.Float32bits(float32(math.Inf(1)))) << 32
	}
	least, most := uint64(floatRank(b.low)), uint64(floatRank(b.high))
	if max(least&^sign, most&^sign) > infinity {
		return nil, nil
	}
	if least == 0 { // The format wants -0 as a minimum, and +0 as a maximum.
		least = sign
	}
	if most == sign {
		most = 0
	}
	return littleEndian(least)[8-width:], littleEndian(most)[8-width:]
}

func littleEndian(w uint64) []byte { return binary.LittleEndian.AppendUint64(nil, w) }
