package ambient

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/library/floats"
	"github.com/pdrun/pdrun/kernel/internal/library/hashing"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// draws declares the functions whose numbers do not depend on the cycle.
func draws() []fn.Decl {
	return []fn.Decl{{
		Name: "random_range", Sig: "(const min: u64 = 0, const max: u64 = 100) -> u64", Traits: fn.Volatile,
		Doc: "An integer from min up to but not including max, different on every run; min if the two are equal.",
		Build: func(c *fn.Call) (fn.Body, error) {
			low, high := c.U64(0), c.U64(1)
			if low > high {
				return fn.Body{}, fmt.Errorf("min must not be above max, but they are %d and %d", low, high)
			}
			count := max(high-low, 1)
			return reading(func() uint64 { return low + rand.Uint64N(count) }), nil
		},
	}, {
		Name: "random_f64", Sig: "(const min: f64 = 0.0, const max: f64 = 1.0) -> f64", Traits: fn.Volatile,
		Doc: "A float between min and max, different on every run.",
		Build: func(c *fn.Call) (fn.Body, error) {
			low := c.F64(0)
			width, err := floats.Span(low, c.F64(1))
			return reading(func() uint64 { return math.Float64bits(low + float64(rand.Float64()*width)) }), err
		},
	}, {
		Name: "random_bool", Sig: "(const probability: f64 = 0.5) -> bool", Traits: fn.Volatile,
		Doc: "True with the given probability, differently on every run.",
		Build: func(c *fn.Call) (fn.Body, error) {
			p := c.F64(0)
			return reading(func() uint64 { return value.Bit(rand.Float64() < p) }), hashing.CheckShare("probability", p)
		},
	}}
}
