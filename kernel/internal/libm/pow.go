package libm

import "math"

// Pow is x to the power y, with the special cases of C. A result that a float can hold is exact.
func Pow(x, y float64) float64 {
	switch {
	case y == 0 || x == 1:
		return 1
	case math.IsNaN(x) || math.IsNaN(y):
		return math.NaN()
	case y == 1:
		return x
	case y == 2:
		return float64(x * x)
	case !math.Signbit(x):
		return powPositive(x, y)
	case y == math.Trunc(y):
		if math.Abs(y) < 0x1p53 && int64(y)&1 == 1 {
			return -powPositive(-x, y)
		}
	case x != 0 && finite(x):
		return math.NaN()
	}
	return powPositive(-x, y)
}

func powPositive(x, y float64) float64 {
	switch {
	case x == 1:
		return 1
	case y == 0.5:
		return math.Sqrt(x)
	case y == -1:
		return 1 / x
	case x != 0 && finite(x) && math.Abs(y) < 0x1p64:
		hi, lo := log2(x)
		head := upper(y)
		if rough := y * hi; math.Abs(rough) < 1100 {
			return exp2(float64(head*hi), mad(float64((y-head)*hi), y, lo))
		}
	}
	if (x > 1) == (y > 0) {
		return math.Inf(1)
	}
	return 0
}

// log2 gives the binary logarithm as a sum whose first part has 21 bits.
func log2(x float64) (hi, lo float64) {
	const (
		// factor is 2 / (3 ln 2).
		factor, factorHi, factorLo = 9.61796693925975554329e-01, 9.61796700954437255859e-01, -7.02846165095275826516e-09
	)
	m, n := math.Frexp(x)
	// The series runs about a centre of 1 or 1.5, whose logarithm is baseHi + baseLo.
	centre, baseHi, baseLo := 1.0, 0.0, 0.0
	if m < 0.8660254 {
		if m, n = m+m, n-1; m > 1.2247449 {
			centre, baseHi, baseLo = 1.5, 5.84962487220764160156e-01, 1.35003920212974897128e-08
		}
	}
	u, v := m-centre, 1/(m+centre)
	s := float64(u * v)
	sHi, sumHi := upper(s), upper(m+centre)
	sLo := float64(v * mad(mad(u, -sHi, sumHi), -sHi, m-(sumHi-centre)))

	z := s * s
	p := mad(2.72728123808534006489e-01, z, mad(2.30660745775561754067e-01, z, 2.06975017800338417784e-01))
	p = mad(5.99999999999994648725e-01, z, mad(4.28571428578550184252e-01, z, mad(3.33333329818377432918e-01, z, p)))
	r, square := mad(float64(z*z*p), sLo, sHi+s), float64(sHi*sHi)
	tHi := upper(3 + square + r)
	tLo := r - ((tHi - 3) - square)

	u, v = float64(sHi*tHi), mad(float64(sLo*tHi), tLo, s)
	pHi := upper(u + v)
	zHi := float64(factorHi * pHi)
	zLo := mad(float64(factorLo*pHi), v-(pHi-u), factor) + baseLo
	k := float64(n)
	hi = upper(zHi + zLo + baseHi + k)
	return hi, zLo - (hi - k - baseHi - zHi)
}

// exp2 is 2 to the power hi + lo.
func exp2(hi, lo float64) float64 {
	const lnHi, lnLo = 6.93147182464599609375e-01, -1.90465429995776804525e-09
	k := math.RoundToEven(hi + lo)
	hi -= k
	t := upper(hi + lo)
	u, v := float64(t*lnHi), mad(float64((lo-(t-hi))*math.Ln2), t, lnLo)
	z := u + v
	w, c := v-(z-u), expTerm(z)
	return scale(1-((z*c/(c-2)-mad(w, z, w))-z), int(k))
}
