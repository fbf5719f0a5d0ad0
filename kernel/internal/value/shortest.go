package value

import (
	"math"
	"math/bits"
	"strconv"
)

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
