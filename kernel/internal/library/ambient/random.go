package ambient

import (
	"math"
	"math/rand/v2"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// draws declares the functions whose numbers do not depend on the cycle.
func draws() []fn.Decl {
	return []fn.Decl{{
		Name: "random_range", Sig: "(const min: u64 = 0, const max: u64 = 100) -> u64", Traits: fn.Volatile,
		Doc: "An integer from min up to but not including max, different on every run; min if there is none.",
		Build: func(c *fn.Call) (fn.Body, error) {
			low := c.U64(0)
			count := max(max(c.U64(1), low)-low, 1)
			return reading(func() uint64 { return low + rand.Uint64N(count) }), nil
		},
	}, {
		Name: "random_f64", Sig: "(const min: f64 = 0.0, const max: f64 = 1.0) -> f64", Traits: fn.Volatile,
		Doc: "A float between min and max, different on every run.",
		Build: func(c *fn.Call) (fn.Body, error) {
			low, width := c.F64(0), c.F64(1)-c.F64(0)
			return reading(func() uint64 { return math.Float64bits(low + float64(rand.Float64()*width)) }), nil
		},
	}, {
		Name: "random_bool", Sig: "(const probability: f64 = 0.5) -> bool", Traits: fn.Volatile,
		Doc: "True with the given probability, differently on every run.",
		Build: func(c *fn.Call) (fn.Body, error) {
			p := c.F64(0)
			return reading(func() uint64 { return value.Bit(rand.Float64() < p) }), nil
		},
	}}
}
