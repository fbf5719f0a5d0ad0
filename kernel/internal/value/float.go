package value

import (
	"bytes"
	"math"
	"math/bits"
	"strconv"
)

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
func AppendFixed(dst []byte, x float64, decimals int) []byte {
	switch {
	case math.IsInf(x, 1):
		return append(dst, "inf"...)
	case math.IsInf(x, -1):
		return append(dst, "-inf"...)
	case decimals < 0:
		return AppendShortest(dst, x, 64)
	default:
		return strconv.AppendFloat(dst, x, 'f', decimals, 64)
	}
}

// appendFinite writes the display form, or the JSON form, which rounds a tie to even and signs every exponent.
func appendFinite(dst []byte, x float64, bits int, small float64, json bool) []byte {
	if size := math.Abs(x); size == 0 || size >= small && size < 1e16 {
		if json {
			dst = strconv.AppendFloat(dst, x, 'f', -1, bits)
		} else {
			dst = AppendShortest(dst, x, bits)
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

// AppendShortest appends a finite x without an exponent, in the fewest digits that identify it among floats of the
// given size in bits. Of two such numbers that are equally near it takes, as Polydat does, the one further from zero.
func AppendShortest(dst []byte, x float64, size int) []byte {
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
