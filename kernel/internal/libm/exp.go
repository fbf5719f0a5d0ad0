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
	k := int(mad(math.Copysign(0.5, x), x, math.Log2E))
	hi, lo := mad(x, float64(k), -ln2Hi), float64(float64(k)*ln2Lo)
	r := hi - lo
	c := expTerm(r)
	return scale(1-((lo-r*c/(2-c))-hi), k)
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
	m, exponent := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, exponent = m+m, exponent-1
	}
	f, k := m-1, float64(exponent)
	s := f / (2 + f)
	z := s * s
	w := z * z
	odd := mad(6.666666666666735130e-01, w,
		mad(2.857142874366239149e-01, w, mad(1.818357216161805012e-01, w, 1.479819860511658591e-01)))
	even := mad(3.999999999940941908e-01, w, mad(2.222219843214978396e-01, w, 1.531383769920937332e-01))
	half := float64(0.5 * f * f)
	rest := mad(float64(k*ln2Lo), s, half+mad(float64(z*odd), w, even))
	return float64(k*ln2Hi) - ((half - rest) - f)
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
