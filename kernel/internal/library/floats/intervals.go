package floats

import (
	"errors"
	"fmt"
	"math"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/simd"
)

func intervals() []fn.Decl {
	return []fn.Decl{
		{
			Name: "lerp", Sig: "(t: f64, const a: f64 = 0.0, const b: f64 = 1.0) -> f64", Build: lerp,
			Doc: "Gives the point on the line that is a when t is 0 and b when t is 1.",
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
	if width <= 0 || math.IsInf(width, 0) || math.IsNaN(width) {
		return fn.Body{}, fmt.Errorf("the range must be finite and above 0, not %v", width)
	}
	if buckets == 0 {
		return fn.Body{}, errors.New("there must be at least one bucket")
	}
	count := float64(buckets)
	return fn.Map1(func(x float64) uint64 { return min(Saturate(min(x, width)/width*count), buckets-1) }), nil
}
