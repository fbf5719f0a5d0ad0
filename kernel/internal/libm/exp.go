package libm

import "math"

// ln2Hi + ln2Lo is ln 2, and ln2Hi times an exponent is exact.
const (
	ln2Hi = 6.93147180369123816490e-01
	ln2Lo = 1.90821492927058770002e-10
)

// Exp is e to the power x.
func Exp(x float64) float64 {
	switch {
	case math.IsNaN(x):
		return math.NaN()
	case x > 7.09782712893383973096e+02:
		return math.Inf(1)
	case x < -7.45133219101941108420e+02:
		return 0
	}
	return expSum(x, 0)
}

// expSum is e to the power x + tail, for x within 800 of zero. It carries about 68 bits to its one rounding.
func expSum(x, tail float64) float64 {
	// x + tail is n*ln(2)/128 + r, and exp(r) is 1 + head + rest.
	n := mad(rounder, x, 128*math.Log2E) - rounder
	a, b := mad(x, n, -ln2Hi/128), mad(tail, n, -ln2Lo/128)
	r := a + b
	head, z := upper(r), float64(r*r)
	rest := mad((a-head)+b, z, mad(mad(0.5, r, 1.0/6), z, mad(mad(1.0/24, r, 1.0/120), z, 1.0/720)))

	t, k := powersOfTwo[int(n)&127], int(n)>>7
	hi, lo := orderedSum(t.hi, float64(t.hi*head))
	lo = mad(lo+mad(t.lo, t.lo, head), t.hi+t.lo, rest)
	if k <= -1022 {
		// A subnormal has fewer bits. Adding the least normal number makes the sum round at the last of them.
		if least := scale(1, -1022-k); hi+lo < least {
			sum, lost := orderedSum(least, hi)
			return scale((sum+(lost+lo))-least, k)
		}
	}
	return scale(hi+lo, k)
}

// expTerm is the c for which exp(r) = 1 + r + r*c/(2-c), for r within ln(2)/2 of zero.
func expTerm(r float64) float64 {
	t := r * r
	p := mad(6.61375632143793436117e-05, t, mad(-1.65339022054652515390e-06, t, 4.13813679705723846039e-08))
	return mad(r, -t, mad(1.66666666666666019037e-01, t, mad(-2.77777777770155933842e-03, t, p)))
}

// scale is x times 2 to the power k, for x near 1.
func scale(x float64, k int) float64 {
	if k < -1000 || k > 1000 {
		return math.Ldexp(x, k)
	}
	return float64(x * math.Float64frombits(uint64(k+1023)<<52))
}

// Expm1 is Exp(x) - 1, and stays accurate near zero.
func Expm1(x float64) float64 {
	switch size := math.Abs(x); {
	case size < 0x1p-54:
		return x
	case size < math.Ln2/2:
		c := expTerm(x)
		return x + x*c/(2-c)
	default:
		return Exp(x) - 1
	}
}
