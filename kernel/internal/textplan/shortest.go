package textplan

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

const (
	// maxPlaces is the number of binary places of an f64 near 1e-4, below which the display form has an exponent.
	maxPlaces = 66
	// point is the number of fraction bits in a scale's gap, which leaves room for one decimal digit.
	point = 60
)

// scale says how to write the floats that have a given number of binary places.
type scale struct {
	// gap is the distance between neighbours in units of the last decimal: at least 1, and below 10.
	gap uint64
	// Decimals are written as sixteen digits, after lead more. Fewer than sixteen are multiplied by fill.
	fill uint64
	lead int
	// decimals is their number, and shift times the whole part moves that one digit to the left of them.
	decimals int
	shift    uint64
}

var scales = makeScales()

func makeScales() (s [maxPlaces + 1]scale) {
	decimals, fives := 0, uint64(1)
	for places := 1; places <= maxPlaces; places++ {
		if fives>>(places-decimals) == 0 {
			decimals, fives = decimals+1, fives*5
		}
		s[places] = scale{
			gap: fives << (point - places + decimals), fill: uint64(math.Pow10(max(16-decimals, 0))), lead: max(decimals-16, 0),
			decimals: decimals, shift: 10 * fives << decimals,
		}
	}
	return s
}

// round gives the decimals of the shortest number that reads as a float with the given binary places. A tie goes up if
// away is 1, and otherwise to even.
//
// The numbers that read as the float span one gap. So they include at most one multiple of ten last decimals, which
// is then the shortest; if not, the nearest is. The arithmetic is exact, and no candidate lies on an end of the span.
// Below a power of two the span is narrower, which changes the digits of none in range.
func (s *scale) round(fraction, away uint64) uint64 {
	n, rest := bits.Mul64(fraction<<(64-point), s.gap)
	part, half := rest>>(64-point), s.gap/2
	tens, least := (n+(part+half)>>point)/10*10, int64(n)+int64(part-half)>>point
	n += value.Bit(rest > 1<<63-(n&1|away))
	if int64(tens) > least {
		n = tens
	}
	return n
}

// split gives the size of a float as mantissa/2^places. Places is 0 where the scales do not apply: for what has an
// exponent or no binary places. With single, x is an f32.
func split(x float64, single bool) (mantissa, places uint64) {
	word, spare := math.Float64bits(x)&^(1<<63), 29*value.Bit(single)
	places = 1075 - spare - word>>52
	if int64(places) < 1 || math.Float64frombits(word) < 1e-4 {
		return 0, value.Bit(word == 0)
	}
	return (word&(1<<52-1) | 1<<52) >> spare, places
}

// appendFloat appends an f64 in the form.
func (f Form) appendFloat(dst []byte, x float64) []byte { return f.appendShortest(dst, x, false) }

// appendRare is appendShortest for what split declines.
func (f Form) appendRare(dst []byte, x float64, single bool) []byte {
	switch {
	case single:
		return value.AppendFloat(dst, x, 32)
	case f == Plain:
		return value.AppendPlainFloat(dst, x)
	case f.isJSON(), f == HoleValue && !value.IsFinite(x):
		return value.AppendJSONFloat(dst, x)
	default:
		return value.AppendFloat(dst, x, 64)
	}
}

// appendShortest appends a float in the fewest digits that identify it. It is a quick path for the common sizes, which
// tests hold to the plain formatters of package value.
func (f Form) appendShortest(dst []byte, x float64, single bool) []byte {
	mantissa, places := split(x, single)
	if places == 0 {
		return f.appendRare(dst, x, single)
	}
	s, whole := &scales[places], mantissa>>places
	n := s.round(mantissa-whole<<places, value.Bit(!f.isJSON())) * s.fill
	at := len(dst)
	dst = slices.Grow(dst, 48)[:at+48]
	dst[at] = '-'
	at += int(math.Float64bits(x) >> 63)
	if whole < 10 {
		dst[at] = '0' + byte(whole)
		at++
	} else {
		at = len(appendUint(dst[:at], whole))
	}
	if n == 0 && f == Plain {
		return dst[:at]
	}
	upper := n / 1e8
	top := upper / 1e8
	high, low := eightDigits(upper-top*1e8), eightDigits(n-upper*1e8)
	binary.LittleEndian.PutUint64(dst[at:], zeros)
	room := (*[17]byte)(dst[at+s.lead:])
	room[0] = '0' + byte(top)
	dst[at] = '.'
	binary.LittleEndian.PutUint64(room[1:], high|zeros)
	binary.LittleEndian.PutUint64(room[9:], low|zeros)
	last, before := high, 0
	if low != 0 {
		last, before = low, 8
	}
	return dst[:at+1+max(s.lead+before+(bits.Len64(last)+7)>>3, 1)]
}

// appendList appends a vec_f32 or vec_f64 in the form.
func (f Form) appendList(dst []byte, v value.Value, elements func([]byte, Form, value.Value) []byte) []byte {
	lane, quoted := Display, f.isCSV() && v.Len() > 1
	if f.isJSON() {
		lane = JSON
	}
	if quoted {
		dst = append(dst, '"')
	}
	if dst = elements(append(dst, '['), lane, v); v.Span != "" {
		dst = dst[:len(dst)-1]
	}
	if quoted {
		return append(dst, ']', '"')
	}
	return append(dst, ']')
}

// appendElements appends each element with a comma after it. JSON widens an f32.
func appendElements(dst []byte, lane Form, v value.Value) []byte {
	if v.Type == value.VecF64 {
		for _, x := range value.Lanes[float64](v.Span) {
			dst = append(lane.appendFloat(dst, x), ',')
		}
		return dst
	}
	for _, x := range value.Lanes[float32](v.Span) {
		dst = append(lane.appendShortest(dst, float64(x), lane != JSON), ',')
	}
	return dst
}
