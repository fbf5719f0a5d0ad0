package textplan

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

const (
	// floatCell is the distance between the cells of floats, and floatDigits the part that is written.
	floatCell, floatDigits = 32, 24
	// chunk is the number of elements of a vector that are rendered at a time.
	chunk = 256
)

// decimals renders many floats at once. Each becomes an integer with a zero in the place of its point, so that the
// loop for integers writes the digits.
type decimals struct {
	numbers []uint64
	// counts has the number of decimals of each float, or 0 if split declines it.
	counts []uint8
	// The rest is for the elements of a vector.
	words, spans []uint64
	text         []byte
}

// render is appendShortest for each of the f64 words. It gives their text in the storage of b, and sets their spans.
func (d *decimals) render(f Form, b []byte, spans, words []uint64, single bool) []byte {
	d.numbers, d.counts = resize(d.numbers, len(words)), resize(d.counts, len(words))
	d.round(words, single, value.Bit(!f.isJSON()))
	b = resize(b, (len(words)+lanes)*floatCell)
	digits(b, spans, d.numbers, floatDigits/8, 1)
	bare := 2 * int(value.Bit(f == Plain)) // What a whole number drops: ".0", or nothing.
	spans, counts := spans[:len(words)], d.counts[:len(words)]
	for i, w := range words {
		count := int(counts[i])
		if count == 0 {
			at := len(b)
			b = f.appendRare(b, math.Float64frombits(w), single)
			spans[i] = value.SpanAt(at, len(b)-at)
			continue
		}
		cell := (*[floatCell]byte)(b[i*floatCell:])
		end, dot := floatDigits-trailingZeros(cell), floatDigits-1-count
		if end <= dot {
			end = dot + 2 - bare
		}
		start := min(floatDigits-int(uint32(spans[i])), dot-1)
		cell[dot&(floatCell-1)], cell[(start-1)&(floatCell-1)] = '.', '-'
		start -= int(w >> 63)
		spans[i] = value.SpanAt(i*floatCell+start, end-start)
	}
	return b
}

func (d *decimals) round(words []uint64, single bool, away uint64) {
	numbers, counts := d.numbers[:len(words)], d.counts[:len(words)]
	for i, w := range words {
		mantissa, places := split(math.Float64frombits(w), single)
		s, shift := &scales[places], min(places, 63)&63
		whole := mantissa >> shift
		numbers[i], counts[i] = whole*s.shift+s.round(mantissa-whole<<shift, away), uint8(s.decimals)
	}
}

// trailingZeros counts the zeros that end the digits of a cell.
func trailingZeros(cell *[floatCell]byte) int {
	for at := floatDigits - 8; at >= 0; at -= 8 {
		if w := binary.LittleEndian.Uint64(cell[at:]) ^ zeros; w != 0 {
			return floatDigits - 8 - at + bits.LeadingZeros64(w)>>3
		}
	}
	return floatDigits
}

// shortest makes the field of an f64 column that has no format.
func (c *cells) shortest(form Form, words []uint64) field {
	b := c.decimals.render(form, c.bytes, c.spans, words, false)
	_, most := extent(c.spans)
	f := c.finish(b, int(uint32(most)))
	f.size = min(f.size, f.longest*len(words))
	return f
}

// vectors is appendList for each row.
func (c *cells) vectors(s *step, col *value.Column, room int) field {
	b, longest := c.bytes[:0], 0
	for i := range c.spans {
		v, at := col.Value(i), len(b)
		if least := at + s.leastSize(v); least > room {
			return field{size: least}
		}
		b = s.form.appendList(b, v, c.decimals.appendElements)
		c.spans[i], longest = value.SpanAt(at, len(b)-at), max(longest, len(b)-at)
	}
	return c.finish(b, longest)
}

// appendElements is the function of that name, a chunk at a time.
func (d *decimals) appendElements(dst []byte, lane Form, v value.Value) []byte {
	size := v.Type.Elem().Size()
	for rest := v.Span; rest != ""; {
		n := min(len(rest)/size, chunk)
		d.words, d.spans = resize(d.words, n), resize(d.spans, n)
		if words := d.words; v.Type == value.VecF32 {
			for i, x := range value.Lanes[float32](rest)[:n] {
				words[i] = math.Float64bits(float64(x))
			}
		} else {
			for i, x := range value.Lanes[float64](rest)[:n] {
				words[i] = math.Float64bits(x)
			}
		}
		d.text = slices.Grow(d.render(lane, d.text, d.spans, d.words, v.Type == value.VecF32 && lane != JSON), value.Pad)
		text, at := padded(d.text), len(dst)
		dst = slices.Grow(dst, n*floatCell)[:at+n*floatCell] // No element is as long as a cell.
		for _, span := range d.spans {
			to, length := (*[floatCell]byte)(dst[at:]), int(span%floatCell)
			element := *(*[floatCell]byte)(text[span>>32:])
			*to = element
			to[length] = ','
			at += length + 1
		}
		dst, rest = dst[:at], rest[n*size:]
	}
	return dst
}
