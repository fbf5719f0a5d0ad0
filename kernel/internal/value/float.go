package value

import (
	"bytes"
	"math"
	"math/bits"
	"slices"
	"strconv"

	"github.com/x448/float16"
)

// Shown is the f64 that has the digits of a float: the fewest that identify it in its own width. So the f32 nearest to
// a tenth gives 0.1, where Float gives 0.10000000149011612.
func (v Value) Shown() float64 {
	x := v.Float()
	if v.Type == F64 || !IsFinite(x) {
		return x
	}
	var room [64]byte
	if v.Type == F32 {
		x, _ = strconv.ParseFloat(View(appendShortest(room[:0], x, 32)), 64)
		return x
	}
	for decimals := 0; ; decimals++ { // Five digits identify any f16.
		short, _ := strconv.ParseFloat(View(strconv.AppendFloat(room[:0], x, 'e', decimals, 64)), 64)
		if uint64(float16.Fromfloat32(float32(short)).Bits()) == v.Word || short == x {
			return short
		}
	}
}

// AppendFloat appends the display form of a float, with the shortest digits that identify it among floats of the
// given size in bits.
func AppendFloat(dst []byte, x float64, bits int) []byte {
	small := 1e-4
	if bits == 32 {
		small = float64(float32(small))
	}
	if !IsFinite(x) {
		return AppendPlainFloat(dst, x)
	}
	return appendFinite(dst, x, bits, small, false)
}

// AppendJSONFloat appends x as a JSON number, or null if it is not finite.
func AppendJSONFloat(dst []byte, x float64) []byte {
	if !IsFinite(x) {
		return append(dst, "null"...)
	}
	return appendFinite(dst, x, 64, 1e-5, true)
}

// AppendPlainFloat appends x as conversion to str does: no exponent, and no ".0".
func AppendPlainFloat(dst []byte, x float64) []byte { return AppendFixed(dst, x, -1) }

// AppendFixed appends x with the given number of decimals, or with as few as identify it when that is negative.
// A number that rounds to zero has no sign.
func AppendFixed(dst []byte, x float64, decimals int) []byte {
	switch {
	case math.IsInf(x, 1):
		return append(dst, "inf"...)
	case math.IsInf(x, -1):
		return append(dst, "-inf"...)
	case decimals < 0:
		return appendShortest(dst, x, 64)
	}
	at := len(dst)
	dst = strconv.AppendFloat(dst, x, 'f', decimals, 64)
	if dst[at] == '-' && len(bytes.TrimLeft(dst[at+1:], "0.")) == 0 {
		return slices.Delete(dst, at, at+1)
	}
	return dst
}

// appendFinite writes the display form, or the JSON form, which rounds a tie to even and signs every exponent.
func appendFinite(dst []byte, x float64, bits int, small float64, json bool) []byte {
	if size := math.Abs(x); size == 0 || size >= small && size < 1e16 {
		if json {
			dst = strconv.AppendFloat(dst, x, 'f', -1, bits)
		} else {
			dst = appendShortest(dst, x, bits)
		}
		if x == math.Trunc(x) {
			dst = append(dst, ".0"...)
		}
		return dst
	}
	var buf [32]byte
	digits, exponent, _ := bytes.Cut(strconv.AppendFloat(buf[:0], x, 'e', -1, bits), []byte("e"))
	sign := ""
	if json || exponent[0] == '-' {
		sign = string(exponent[:1])
	}
	if _, fraction, _ := bytes.Cut(digits, []byte(".")); !json && sign == "-" {
		if power, _ := strconv.Atoi(string(exponent)); len(fraction)-power == exactDecimals(x)-1 {
			breakTie(digits)
		}
	}
	return append(append(append(append(dst, digits...), 'e'), sign...), bytes.TrimLeft(exponent[1:], "0")...)
}

// appendShortest appends a finite x without an exponent, in the fewest digits that identify it among floats of the
// given size in bits. Of two such numbers that are equally near it takes, as Polydat does, the one further from zero.
func appendShortest(dst []byte, x float64, size int) []byte {
	start := len(dst)
	dst = strconv.AppendFloat(dst, x, 'f', -1, size)
	if point := len(dst) - exactDecimals(x); point > start && point < len(dst) && dst[point] == '.' {
		breakTie(dst)
	}
	return dst
}

// exactDecimals is how many decimals it takes to write a normal x exactly: one for each binary place.
func exactDecimals(x float64) int {
	word := math.Float64bits(x)
	return 1075 - int(word>>52&0x7ff) - bits.TrailingZeros64(word|1<<52)
}

// breakTie takes digits that are one short of exact, and rounded to even. The exact ones end in 25 or 75, so only the
// first kind was rounded towards zero.
func breakTie(digits []byte) {
	if last := &digits[len(digits)-1]; *last == '2' {
		*last = '3'
	}
}
