package libm

import "math"

// logCell serves the numbers whose product with inverse is within 2^-7 of 1. As inverse has just 8 bits, a float
// holds that difference exactly.
type logCell struct {
	inverse float64
	log     split // of 1/inverse
}

// Log is the natural logarithm.
func Log(x float64) float64 {
	switch {
	case x == 0:
		return math.Inf(-1)
	case x < 0 || math.IsNaN(x):
		return math.NaN()
	case x > math.MaxFloat64:
		return x
	}
	hi, lo := logSum(x)
	return hi + lo
}

// logSum gives the logarithm of a finite, positive x to about 67 bits, as a sum.
func logSum(x float64) (hi, lo float64) {
	// The first cell starts here, which puts 1 in the middle of cell 75.
	const start = 1023<<52 - 75<<45 - 1<<44
	word := int64(math.Float64bits(x))
	if x < 0x1p-1022 {
		word = int64(math.Float64bits(x*0x1p52)) - 52<<52
	}
	exponent, cell := (word-start)>>52, &logCells[(word-start)>>45&127]
	m, k := math.Float64frombits(uint64(word-exponent<<52)), float64(exponent)
	r := mad(mad(-1, upper(m), cell.inverse), m-upper(m), cell.inverse)

	// The series of ln(1+r) has its first two terms summed exactly.
	head, z := upper(r), float64(r*r)
	p := mad(mad(1.0/7, r, -1.0/8), z, mad(1.0/9, r, -1.0/10))
	p = mad(mad(1.0/3, r, -1.0/4), z, mad(mad(1.0/5, r, -1.0/6), z, p))
	hi, first := twoSum(mad(cell.log.hi, k, ln2Hi), r)
	hi, second := orderedSum(hi, float64(-0.5*head*head))
	lo = mad(mad(cell.log.lo, k, ln2Lo)+(first+second), -0.5*(r-head), r+head)
	return hi, mad(lo, z*r, p)
}

// Log1p is Log(1 + x), and stays accurate near zero.
func Log1p(x float64) float64 {
	u, lost := twoSum(1, x)
	switch {
	case u == 1:
		return x
	case u <= 0 || !finite(u):
		return Log(u)
	default:
		return Log(u) + lost/u
	}
}

// Log10 is the decimal logarithm. It is exact for the powers of ten.
func Log10(x float64) float64 {
	const log2Hi, log2Lo = 3.01029995663611771306e-01, 3.69423907715893078616e-13
	if x <= 0 || !finite(x) {
		return Log(x)
	}
	m, exponent := math.Frexp(x)
	if exponent > 0 {
		m, exponent = m+m, exponent-1
	}
	k := float64(exponent)
	return mad(mad(float64(k*log2Lo), math.Log10E, Log(m)), k, log2Hi)
}
