package floats

import (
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
			Name: "lerp", Sig: "(t: f64, const a: f64 = 0.0, const b: f64 = 1.0) -> f64", Build: lerp,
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

func lerp(c *fn.Call) (fn.Body, error) {
	base, span := c.F64(0), c.F64(1)-c.F64(0)
	body := fn.Map1(func(t float64) float64 { return base + float64(t*span) })
	return body.Tuned(simd.Unary(func(dst, src []uint64) {
		simd.Affine(dst, src, math.Float64bits(base), math.Float64bits(span))
	})), nil
}

func inverseLerp(c *fn.Call) (fn.Body, error) {
	from, perUnit := c.F64(0), 1/(c.F64(1)-c.F64(0))
	return fn.Map1(func(x float64) float64 { return clamp((x-from)*perUnit, 0, 1) }), nil
}

func scaleRange(c *fn.Call) (fn.Body, error) {
	base, span := c.F64(0), c.F64(1)-c.F64(0)
	body := fn.Map1(func(x uint64) float64 { return base + float64(simd.UnitWord(x)*span) })
	return body.Tuned(simd.Unary(func(dst, src []uint64) {
		simd.Unit(dst, src)
		simd.Affine(dst, dst, math.Float64bits(base), math.Float64bits(span))
	})), nil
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
	from, width, base, span := c.F64(0), c.F64(1)-c.F64(0), c.F64(2), c.F64(3)-c.F64(2)
	return fn.Map1(func(x float64) float64 { return base + float64((x-from)/width*span) }), nil
}

func quantize(c *fn.Call) (fn.Body, error) {
	step := c.F64(0)
	body := fn.Map1(func(x float64) float64 { return math.Round(x/step) * step })
	return body.Tuned(simd.Unary(func(dst, src []uint64) {
		for i, w := range src {
			x := math.Float64frombits(w) / step
			dst[i] = math.Float64bits(math.Trunc(x+math.Copysign(belowHalf, x)) * step)
		}
	})), nil
}

func discretize(c *fn.Call) (fn.Body, error) {
	width, buckets := c.F64(0), c.U64(1)
	if width <= 0 || !value.IsFinite(width) {
		return fn.Body{}, fmt.Errorf("the range must be finite and above 0, not %v", width)
	}
	if buckets == 0 {
		return fn.Body{}, errors.New("there must be at least one bucket")
	}
	count := float64(buckets)
	return fn.Map1(func(x float64) uint64 { return min(Saturate(min(x, width)/width*count), buckets-1) }), nil
}
