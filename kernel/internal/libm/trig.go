package libm

import (
	"math"
	"math/bits"
)

// Sin is the sine of x radians.
func Sin(x float64) float64 {
	if math.Abs(x) < 0x1p-27 {
		return x
	}
	if !finite(x) {
		return math.NaN()
	}
	return sineIn(reduce(x))
}

// Cos is the cosine of x radians.
func Cos(x float64) float64 {
	if !finite(x) {
		return math.NaN()
	}
	quadrant, r, tail := reduce(x)
	return sineIn(quadrant+1, r, tail)
}

// Tan is the tangent of x radians.
func Tan(x float64) float64 {
	if math.Abs(x) < 0x1p-27 {
		return x
	}
	if !finite(x) {
		return math.NaN()
	}
	quadrant, r, tail := reduce(x)
	return sineIn(quadrant, r, tail) / sineIn(quadrant+1, r, tail)
}

// sineIn is the sine of quadrant*π/2 + r + tail.
func sineIn(quadrant int, r, tail float64) float64 {
	// As sin(a - r) is sin(π - a + r), r can be made positive. A branch on its sign would be mispredicted.
	sign := math.Float64bits(r) >> 63
	quadrant ^= int(sign) &^ quadrant << 1
	r, tail = math.Abs(r), math.Float64frombits(math.Float64bits(tail)^sign<<63)

	// r is n/64 + d, and the table has the function's value and slope at n/64.
	n := mad(rounder, r, 64) - rounder
	d, row := mad(r, n, -1.0/64), &sines[int(n)]
	value, slope := row[0], row[1]
	if quadrant&1 != 0 {
		value, slope = row[1], split{-row[0].hi, -row[0].lo}
	}
	head, whole := upper(d), d+tail
	z := float64(whole * whole)
	sinRest := mad((d-head)+tail, whole*z, mad(-1.0/6, z, mad(1.0/120, z, -1.0/5040)))
	cosRest := float64(z * mad(-0.5, z, mad(1.0/24, z, -1.0/720)))
	hi, lo := orderedSum(value.hi, float64(slope.hi*head))
	y := hi + mad(mad(lo+mad(value.lo, slope.lo, head), slope.hi+slope.lo, sinRest), value.hi+value.lo, cosRest)
	if quadrant&2 != 0 {
		return -y
	}
	return y
}

// reduce writes a finite x as quadrant*π/2 + r + tail, with r within about π/4 of zero. Only the quadrant's last two
// bits count.
func reduce(x float64) (quadrant int, r, tail float64) {
	// These sum to π/2. The first three have 33 bits, so their products with n are exact.
	const (
		first, second = 1.57079632673412561417e+00, 6.07710050630396597660e-11
		third, rest   = 2.02226624871116645580e-21, 8.47842766036889956997e-32
	)
	switch {
	case math.Abs(x) <= math.Pi/4:
		return 0, x, 0
	case x >= 0x1p20:
		return reduceLarge(x)
	case x <= -0x1p20:
		quadrant, r, tail = reduceLarge(-x)
		return -quadrant, -r, -tail
	}
	n := math.RoundToEven(x * (2 / math.Pi))
	r, lost := twoSum(mad(x, n, -first), float64(n*-second))
	r, tail = twoSum(r, float64(n*-third))
	return int(n), r, mad(lost+tail, n, -rest)
}

// fourOverPi is 4/π in base 2^64, with one digit before the point.
var fourOverPi = [...]uint64{
	0x0000000000000001, 0x45f306dc9c882a53, 0xf84eafa3ea69bb81, 0xb6c52b3278872083, 0xfca2c757bd778ac3,
	0x6e48dc74849ba5c0, 0x0c925dd413a32439, 0xfc3bd63962534e7d, 0xd1046bea5d768909, 0xd338e04d68befc82,
	0x7323ac7306a673e9, 0x3908bf177bf25076, 0x3ff12fffbc0b301f, 0xde5e2316b414da3e, 0xda6cfd9e4f96136e,
	0x9e8c7ecd3cbfd45a, 0xea4f758fd7cbe2f6, 0x7a0e73ef14a525d4, 0xd7f6bf623f1aba10, 0xac06608df8f6d757,
}

// reduceLarge is Payne and Hanek's reduction: it multiplies by just those digits of 4/π that reach x's last turn.
func reduceLarge(x float64) (quadrant int, r, tail float64) {
	const halfPi = 0xc90fdaa22168c235 // π/2 times 2^63
	word := math.Float64bits(x)
	mantissa, at := word&(1<<52-1)|1<<52, word>>52-1075+61
	digit := func(i uint64) uint64 {
		return fourOverPi[at/64+i]<<(at%64) | fourOverPi[at/64+i+1]>>(64-at%64)
	}
	low, _ := bits.Mul64(digit(2), mantissa)
	hi, lo := bits.Mul64(digit(1), mantissa)
	lo, carry := bits.Add64(lo, low, 0)
	hi += digit(0)*mantissa + carry

	// hi and lo are now a fraction of a turn. Past the quadrant's two bits lies a signed fraction of π/2.
	quadrant, sign := int((hi+1<<61)>>62), 1.0
	if hi, lo = hi<<2|lo>>62, lo<<2; hi>>63 == 1 {
		hi, lo, sign = ^hi, ^lo, -1
	}
	zeros := bits.LeadingZeros64(hi)
	angle, _ := bits.Mul64(hi<<zeros|lo>>(64-zeros), halfPi)
	unit := scale(sign, -63-zeros)
	return quadrant, float64(float64(angle&^0x7ff) * unit), float64(float64(angle&0x7ff) * unit)
}
