package floats

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/simd"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func intervals() []fn.Decl {
	return []fn.Decl{
		{
			Name: "lerp", Fraction: true, Sig: "(t: f64, const a: f64 = 0.0, const b: f64 = 1.0) -> f64", Build: lerp,
			Doc: "Gives the point on the line that is a when t is 0 and b when t is 1.",
		},
		{
			Name: "inv_lerp", Sig: "(input: f64, const a: f64 = 0.0, const b: f64 = 1.0) -> f64", Build: inverseLerp,
			Doc: "Tells how far the input is along the way from a to b, kept within 0 to 1.",
		},
		{
			Name: "scale_range", Sig: "(input: u64, const min: f64 = 0.0, const max: f64 = 1.0) -> f64", Build: scaleRange,
			Doc: "Scales the whole range of u64 onto min to max, without hashing.",
		},
		{
			Name: "clamp_f64", Build: clampTo,
			Sig: "(input: f64, const min: f64 = -1.7976931348623157e308, const max: f64 = 1.7976931348623157e308) -> f64",
			Doc: "Keeps the input within min to max; NaN passes through.",
		},
		{
			Name: "remap", Build: remap,
			Sig: "(input: f64, const in_min: f64 = 0.0, const in_max: f64 = 1.0, " +
				"const out_min: f64 = 0.0, const out_max: f64 = 1.0) -> f64",
			Doc: "Maps one interval linearly onto another; inputs outside the first land outside the second.",
		},
		{
			Name: "quantize", Sig: "(input: f64, const step: f64 = 1.0) -> f64", Build: quantize,
			Doc: "Rounds to the nearest multiple of step, halves away from zero.",
		},
		{
			Name: "discretize", Sig: "(input: f64, const range: f64 = 100.0, const buckets: u64 = 10) -> u64",
			Build: discretize,
			Doc:   "Cuts 0 to range into equal buckets and gives the index of the one nearest the input.",
		},
	}
}

// Span is b - a, for the two ends of an interval.
func Span(a, b float64) (float64, error) {
	if !value.IsFinite(b - a) {
		return 0, fmt.Errorf("the distance from %v to %v is not a finite f64", a, b)
	}
	return b - a, nil
}

// line maps 0 and 1 to the two constants of a call.
type line struct {
	base, span float64
	// reached is the word of base + span, which rounding can leave on either side of the end.
	reached, end uint64
}

func newLine(c *fn.Call) (*line, error) {
	base, end := c.F64(0), c.F64(1)
	span, err := Span(base, end)
	if base+span == end {
		end = base + span // A zero keeps the sign that the sum gives it.
	}
	return &line{base, span, math.Float64bits(base + span), math.Float64bits(end)}, err
}

func (l *line) at(t float64) float64 {
	x := l.base + float64(t*l.span)
	if math.Float64bits(x) == l.reached {
		return math.Float64frombits(l.end)
	}
	return x
}

func (l *line) atAll(dst, src []uint64) {
	simd.Affine(dst, src, math.Float64bits(l.base), math.Float64bits(l.span))
	if reached := l.reached; reached != l.end {
		for i, w := range dst {
			if w == reached {
				dst[i] = l.end
			}
		}
	}
}

func lerp(c *fn.Call) (fn.Body, error) {
	l, err := newLine(c)
	return fn.Map1(l.at).Tuned(simd.Unary(l.atAll)), err
}

// width is Span for an interval that is divided by.
func width(a, b float64) (float64, error) {
	if a == b {
		return 0, fmt.Errorf("the interval from %v to %v is empty", a, b)
	}
	return Span(a, b)
}

func inverseLerp(c *fn.Call) (fn.Body, error) {
	from := c.F64(0)
	span, err := width(from, c.F64(1))
	perUnit := 1 / span
	return fn.Map1(func(x float64) float64 { return clamp((x-from)*perUnit, 0, 1) }), err
}

func scaleRange(c *fn.Call) (fn.Body, error) {
	l, err := newLine(c)
	body := fn.Map1(func(x uint64) float64 { return l.at(simd.UnitWord(x)) })
	return body.Tuned(simd.Unary(func(dst, src []uint64) {
		simd.Unit(dst, src)
		l.atAll(dst, dst)
	})), err
}

func clampTo(c *fn.Call) (fn.Body, error) {
	low, high := c.F64(0), c.F64(1)
	if low <= high {
		return fn.Map1(func(x float64) float64 { return clamp(x, low, high) }), nil
	}
	// As in Polydat, the program still compiles, and runs so long as nothing needs this value.
	err := fmt.Errorf("min must not be above max, but they are %v and %v", low, high)
	return fn.Try1(func(float64) (float64, error) { return 0, err }), nil
}

// clamp leaves the sign of a zero alone, which the built-in min and max do not.
func clamp(x, low, high float64) float64 {
	switch {
	case x < low:
		return low
	case x > high:
		return high
	default:
		return x
	}
}

func remap(c *fn.Call) (fn.Body, error) {
	from, base := c.F64(0), c.F64(2)
	in, inErr := width(from, c.F64(1))
	out, outErr := Span(base, c.F64(3))
	return fn.Map1(func(x float64) float64 { return base + float64((x-from)/in*out) }), cmp.Or(inErr, outErr)
}

func quantize(c *fn.Call) (fn.Body, error) {
	step := c.F64(0)
	if step == 0 || !value.IsFinite(step) {
		return fn.Body{}, fmt.Errorf("the step must be a finite number other than 0, not %v", step)
	}
	grid := NewGrid(math.Abs(step))
	return fn.Map1(grid.Nearest).Tuned(simd.Unary(grid.nearestAll)), nil
}

func discretize(c *fn.Call) (fn.Body, error) {
	top, buckets := c.F64(0), c.U64(1)
	if top <= 0 || !value.IsFinite(top) {
		return fn.Body{}, fmt.Errorf("the range must be finite and above 0, not %v", top)
	}
	if buckets == 0 {
		return fn.Body{}, errors.New("there must be at least one bucket")
	}
	count, edges := float64(buckets), NewGrid(top)
	edges.scale *= count
	return fn.Map1(func(x float64) uint64 {
		q := float64(min(x, top) / top * count)
		// Rounding can carry the quotient across a bucket's edge, so next to one the edge itself decides.
		if k := math.RoundToEven(q); math.Abs(q-k) < q*slack && k < allWhole && value.IsFinite(edges.at(k)) {
			q = k - float64(value.Bit(x < edges.at(k)))
		}
		return min(Saturate(q), buckets-1)
	}), nil
}
