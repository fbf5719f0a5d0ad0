package order

import (
	"math"

	"github.com/pdrun/pdrun/kernel/internal/libm"
)

// normalCDF relies on half the square of a standard normal being gamma of shape 1/2.
func normalCDF(z float64) float64 {
	return float64(0.5 * (1 + math.Copysign(gammaCDF(0.5)(float64(z*z/2)), z)))
}

// logGamma is Stirling's series, after x has been raised to where that is exact. Like math.Erf, math.Lgamma may
// differ by CPU.
func logGamma(x float64) float64 {
	product := 1.0
	for ; x < 12; x++ {
		product *= x
	}
	sum := 0.0
	for _, c := range [...]float64{-691.0 / 360360, 1.0 / 1188, -1.0 / 1680, 1.0 / 1260, -1.0 / 360, 1.0 / 12} {
		sum = sum/(x*x) + c
	}
	const logRootTwoPi = 0.91893853320467274178
	return float64((x-0.5)*libm.Log(x)) - x + logRootTwoPi + sum/x - libm.Log(product)
}

// maxTerms bounds a series or a continued fraction; they need about the square root of the shape.
const maxTerms = 100_000

// fraction evaluates first + a1/(b1 + a2/(b2 + ..)) by Lentz's method.
func fraction(first float64, term func(n int) (a, b float64)) float64 {
	nonzero := func(x float64) float64 { return math.Copysign(max(math.Abs(x), 1e-300), x) }
	f, c, d := first, first, 0.0
	for n := 1; n < maxTerms; n++ {
		a, b := term(n)
		c, d = nonzero(b+a/c), 1/nonzero(b+float64(a*d))
		change := float64(c * d)
		if f *= change; math.Abs(change-1) < 5e-16 || math.IsNaN(f) {
			break
		}
	}
	return f
}

// betaCDF is the regularised incomplete beta function.
func betaCDF(a, b float64) func(float64) float64 {
	logBeta := logGamma(a) + logGamma(b) - logGamma(a+b)
	tail := func(a, b, x float64) float64 {
		front := libm.Exp(float64(a*libm.Log(x)) + float64(b*libm.Log1p(-x)) - logBeta)
		return front / a / fraction(1, func(n int) (float64, float64) {
			m, below := float64(n/2), (a+float64(n-1))*(a+float64(n))
			if n%2 == 0 {
				return m * (b - m) * x / below, 1
			}
			return -(a + m) * (a + b + m) * x / below, 1
		})
	}
	return func(x float64) float64 {
		if x < (a+1)/(a+b+2) {
			return tail(a, b, x)
		}
		return 1 - tail(b, a, 1-x)
	}
}

// gammaCDF is the regularised lower incomplete gamma function.
func gammaCDF(a float64) func(float64) float64 {
	scale := logGamma(a)
	return func(x float64) float64 {
		if math.IsInf(x, 1) {
			return 1
		}
		front := libm.Exp(float64(a*libm.Log(x)) - x - scale)
		if x >= a+1 {
			return 1 - front/fraction(x+1-a, func(n int) (float64, float64) {
				return float64(n) * (a - float64(n)), x + float64(2*n+1) - a
			})
		}
		sum := 0.0
		for n, term := 1, 1/a; n < maxTerms && sum+term != sum; n++ {
			sum += term
			term = term * x / (a + float64(n))
		}
		return float64(front * sum)
	}
}

// invert finds the least float up to hi at which cdf reaches p. Halving the bit patterns takes at most 63 steps.
func invert(cdf func(float64) float64, p, hi float64) float64 {
	low, high := uint64(0), math.Float64bits(hi)
	for low < high {
		if middle := low + (high-low)/2; cdf(math.Float64frombits(middle)) < p {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return math.Float64frombits(low)
}
