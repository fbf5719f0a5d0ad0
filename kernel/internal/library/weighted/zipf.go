package weighted

import (
	"fmt"
	"math"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/libm"
	"github.com/pdrun/pdrun/kernel/internal/simd"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

const (
	// maxRank leaves thousands of floats between one rank and the next.
	maxRank = 1_000_000_000_000
	// flatRank is where the area over a rank equals its weight to the precision of a float.
	flatRank = 1 << 26
)

// powerLaw is the curve 1/x^s, for this exponent s.
type powerLaw float64

func (s powerLaw) weight(x float64) float64 { return 1 / libm.Pow(x, float64(s)) }

// area is the integral of the curve from 1 to x, in a form that stays accurate for exponents near 1.
func (s powerLaw) area(x float64) float64 {
	if s == 1 {
		return libm.Log(x)
	}
	rise := float64(1 - s)
	return libm.Expm1(float64(rise*libm.Log(x))) / rise
}

// reach is the inverse of area.
func (s powerLaw) reach(area float64) float64 {
	if s == 1 {
		return libm.Exp(area)
	}
	rise := float64(1 - s)
	return libm.Exp(libm.Log1p(float64(rise*area)) / rise)
}

// ranks draws by the rejection-inversion of Hörmann and Derflinger (1996). It picks a point of the area under the
// curve. The strip around rank k is a little larger than k's weight, and a point in the surplus is picked again.
type ranks struct {
	law powerLaw
	n   float64
	// The points lie in the span from low. Those up to first belong to rank 1, which has no surplus.
	low, first, span float64
	// squeeze is how far below its rank a point can lie and be sure to miss the surplus.
	squeeze float64
}

func zipfRank(c *fn.Call) (fn.Body, error) {
	n, exponent := c.U64(0), c.F64(1)
	if n < 1 || n > maxRank {
		return fn.Body{}, fmt.Errorf("n must be from 1 to %d, not %d", uint64(maxRank), n)
	}
	if exponent < 0 || !value.IsFinite(exponent) {
		return fn.Body{}, fmt.Errorf("the exponent must be a finite number of 0 or more, not %v", exponent)
	}
	law := powerLaw(exponent)
	r := &ranks{law: law, n: float64(n), first: law.area(1.5), squeeze: 2 - law.reach(law.area(2.5)-law.weight(2))}
	r.low = r.first - 1
	r.span = law.area(r.n+0.5) - r.low
	return fn.Map1(r.draw), nil
}

func (r *ranks) draw(x uint64) uint64 {
	h := simd.HashWord(x)
	for attempt := uint64(0); ; attempt++ {
		point := r.low + float64(simd.UnitWord(h)*r.span)
		if point <= r.first {
			return 1
		}
		// Rounding at the far end can give a place past n, or NaN. Both are picked again.
		place := r.law.reach(point)
		k := math.Floor(place + 0.5)
		if k <= r.n && (k >= flatRank || k-place <= r.squeeze || point >= r.law.area(k+0.5)-r.law.weight(k)) {
			return uint64(k)
		}
		h = simd.XXH3Word(h + attempt)
	}
}
