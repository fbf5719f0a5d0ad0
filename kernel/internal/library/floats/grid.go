package floats

import "math"

// Grid is the multiples of a step. A step such as 0.1 counts as the decimal that was written, and not as the float
// next to it, so the third multiple is the float that is written 0.3.
type Grid struct {
	// The step is units/scale. For a decimal both are whole, so that a multiple is rounded only once.
	step, units, scale float64
}

const (
	// allWhole is the size from which a float has no fraction.
	allWhole = 0x1p52
	// slack is more than the relative error of a quotient of two decimals.
	slack = 0x1p-50
)

// NewGrid makes the grid of a finite step above 0. A step of more than 15 digits, such as a third, is taken as it is.
func NewGrid(step float64) Grid {
	for scale := 1.0; scale <= 1e22 && step*scale < 1e15; scale *= 10 {
		units := int64(float64(step*scale) + 0.5)
		if float64(units)/scale != step {
			continue
		}
		for ; scale > 1 && units%5 == 0; units /= 5 { // Small units keep more of their multiples exact.
			scale /= 5
		}
		return Grid{step, float64(units), scale}
	}
	return Grid{step, step, 1}
}

// at gives multiple k. Adding 0 turns a negative zero into 0.
func (g Grid) at(k float64) float64 { return g.units*k/g.scale + 0 }

// Floor is the greatest multiple that is not above x.
func (g Grid) Floor(x float64) float64 {
	k := math.Floor(x/g.step + 0.5)
	if math.Abs(k) >= allWhole {
		return x
	}
	for g.at(k) > x {
		k--
	}
	return g.at(k)
}

// Ceiling is the least multiple that is not below x.
func (g Grid) Ceiling(x float64) float64 { return 0 - g.Floor(-x) }

// Nearest is the multiple nearest to x, with halves away from zero.
func (g Grid) Nearest(x float64) float64 {
	q := x / g.step
	if k := math.RoundToEven(q); isClear(q, k) {
		return g.at(k)
	}
	k := math.Floor(math.Abs(q))
	if k >= allWhole {
		return x
	}
	if math.Abs(x) >= g.at(k+0.5) {
		k++
	}
	return g.at(math.Copysign(k, x))
}

// isClear reports whether k is the whole number nearest to the quotient q, whatever q's rounding error.
func isClear(q, k float64) bool { return 0.5-math.Abs(q-k) > math.Abs(q)*slack }

func (g Grid) nearestAll(dst, src []uint64) {
	for i, w := range src[:len(dst)] {
		x := math.Float64frombits(w)
		q := x / g.step
		if k := math.RoundToEven(q); isClear(q, k) {
			dst[i] = math.Float64bits(g.at(k))
		} else {
			dst[i] = math.Float64bits(g.Nearest(x))
		}
	}
}
