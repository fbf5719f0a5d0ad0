package libm

import "math"

// Probit is the standard normal quantile by formula 26.2.23 of Abramowitz and Stegun, good to 4.5e-4. Polydat uses
// that formula, so the more exact math.Erfinv would change its values.
func Probit(p float64) float64 {
	if p <= 0 || p >= 1 {
		return math.Copysign(math.Inf(1), p-0.5)
	}
	t := math.Sqrt(-2 * Log(min(p, 1-p)))
	above := 2.515517 + float64(0.802853*t) + float64(0.010328*t*t)
	below := 1 + float64(1.432788*t) + float64(0.189269*t*t) + float64(0.001308*t*t*t)
	if p < 0.5 {
		return above/below - t
	}
	return t - above/below
}
