package textplan

import (
	"encoding/binary"

	"github.com/pdrun/pdrun/kernel/internal/decimal"
	"github.com/pdrun/pdrun/kernel/internal/simd"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// isPlainLogical reports whether t is a time, a decimal or a uuid, whose text no form needs to escape.
func isPlainLogical(t value.Type) bool { return t.IsLogical() && t != value.StrList }

// logical makes the field of a column for which isPlainLogical holds, in no format.
func (c *cells) logical(s *step, col *value.Column, words, scratch []uint64) (f field, quoted bool) {
	if col.Type.IsDecimal() {
		if _, most := extent(words); int64(most) >= 0 {
			return c.unsignedDecimals(words, col.Type.Scale(), scratch), false
		}
	}
	b, longest, t := c.bytes[:0], 0, col.Type
	scale, spans := t.Scale(), c.spans[:len(words)]
	quoted = !t.IsDecimal() && (s.form.isJSON() || s.form == HoleValue || s.form == SQL)
	if t == value.Timestamp && c.wholeMillis(words, scratch) {
		return c.finish(c.bytes, simd.TimestampWidth), quoted
	}
	if t == value.UUID {
		return c.uuids(col, words, scratch), quoted
	}
	for i, w := range words {
		at := len(b)
		switch t {
		case value.Timestamp:
			b = value.AppendTimestamp(b, int64(w))
		case value.Date:
			b = value.AppendDate(b, int64(w))
		case value.UUID:
			b = value.AppendUUID(b, col.Span(i))
		default:
			b = appendDecimal(b, w, scale)
		}
		spans[i], longest = value.SpanAt(at, len(b)-at), max(longest, len(b)-at)
	}
	return c.finish(b, longest), quoted
}

func (c *cells) uuids(col *value.Column, words, scratch []uint64) field {
	const width = simd.UUIDWidth
	c.halves, c.bytes = resize(c.halves, len(words)), resize(c.bytes, len(words)*width)
	firsts, seconds, spans := scratch[:len(words)], c.halves[:len(words)], c.spans[:len(words)]
	for i, w := range words {
		span := (*[value.UUIDSize]byte)(col.Bytes[w>>32:])
		firsts[i], seconds[i] = binary.LittleEndian.Uint64(span[:]), binary.LittleEndian.Uint64(span[8:])
		spans[i] = value.SpanAt(i*width, width)
	}
	simd.UUIDs(c.bytes, firsts, seconds)
	return c.finish(c.bytes, width)
}

// wholeMillis fills the cells with timestamps, unless one is before 1970 or has microseconds.
func (c *cells) wholeMillis(words, scratch []uint64) bool {
	const width = simd.TimestampWidth
	millis, spans := scratch[:len(words)], c.spans[:len(words)]
	simd.NewDivisor(1000).DivAll(millis, words)
	var odd uint64
	for i, w := range words {
		odd |= w>>63 | (w - 1000*millis[i])
		spans[i] = value.SpanAt(i*width, width)
	}
	if odd != 0 {
		return false
	}
	c.bytes = resize(c.bytes, len(words)*width)
	simd.Timestamps(c.bytes, millis)
	return true
}

// unsignedDecimals renders each number as an integer with a zero where its point goes, and then writes over the zero.
// Nineteen digits still fit a word.
func (c *cells) unsignedDecimals(words []uint64, scale int, scratch []uint64) field {
	if scale == 0 {
		f, _ := c.integers(words, false, 0, nil)
		return f
	}
	one, spread := uint64(value.Pow10(scale)), scratch[:len(words)]
	simd.NewDivisor(one).DivAll(spread, words)
	for i, w := range words {
		spread[i] = w + 9*one*spread[i]
	}
	f, _ := c.integers(spread, false, scale+2, nil)
	for _, span := range c.spans[:len(words)] {
		c.bytes[int(span>>32)+int(uint32(span))-scale-1] = '.'
	}
	return f
}

// appendDecimal is value.AppendDecimal, quicker for putting the point into the digits rather than dividing.
func appendDecimal(dst []byte, word uint64, scale int) []byte {
	if int64(word) < 0 {
		dst, word = append(dst, '-'), -word
	}
	if scale == 0 {
		return appendUint(dst, word)
	}
	if one := uint64(value.Pow10(scale)); word < one {
		dst = appendUint(dst, one+word)
		dst[len(dst)-scale-1] = '0'
	} else {
		dst = appendUint(dst, word)
	}
	point, moved := len(dst)-scale, byte('.')
	for i := point; i < len(dst); i++ {
		dst[i], moved = moved, dst[i]
	}
	return append(dst, moved)
}

// appendRounded appends a decimal with so many digits after its point.
func appendRounded(dst []byte, v value.Value, decimals int) []byte {
	scale := v.Type.Scale()
	if decimals <= scale {
		return appendDecimal(dst, uint64(decimal.Round(int64(v.Word), scale-decimals)), decimals)
	}
	if dst = appendDecimal(dst, v.Word, scale); scale == 0 {
		dst = append(dst, '.')
	}
	for range decimals - scale {
		dst = append(dst, '0')
	}
	return dst
}
