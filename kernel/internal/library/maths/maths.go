// Package maths holds the transcendental functions, rounding to round numbers, and a test for settled samples.
package maths

import (
	"math"
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/libm"
	"github.com/pdrun/pdrun/kernel/internal/library/arith"
)

// Family declares the functions.
func Family() fn.Family {
	return fn.Family{Name: "Mathematics", Decls: slices.Concat(elementary(), roundNumbers(), multiples(), []fn.Decl{
		{
			Name: "fixed_values_f64", Sig: "(input: u64, const values: f64...) -> f64", Build: arith.FixedValues,
			Doc: "Steps through the listed floats as the input counts up, starting over after the last.",
		},
		stability(),
	})}
}

func elementary() []fn.Decl {
	unary := func(name string, body func(float64) float64, doc string) fn.Decl {
		return fn.Decl{Name: name, Sig: "(input: f64) -> f64", Body: fn.Map1(body), Doc: doc}
	}
	return []fn.Decl{
		unary("abs_f64", math.Abs, "Drops the sign."),
		unary("sin", libm.Sin, "Gives the sine of an angle in radians."),
		unary("cos", libm.Cos, "Gives the cosine of an angle in radians."),
		unary("tan", libm.Tan, "Gives the tangent of an angle in radians."),
		unary("asin", libm.Asin, "Gives the angle in radians that has this sine, or NaN outside -1 to 1."),
		unary("acos", libm.Acos, "Gives the angle in radians that has this cosine, or NaN outside -1 to 1."),
		unary("atan", libm.Atan, "Gives the angle in radians that has this tangent."),
		{
			Name: "atan2", Sig: "(y: f64, x: f64) -> f64", Body: fn.Map2(libm.Atan2),
			Doc: "Gives the angle in radians of the point (x, y), from -π to π.",
		},
		unary("exp", libm.Exp, "Raises e to a power."),
		unary("ln", libm.Log, "Gives the natural logarithm: -inf at 0, and NaN below."),
	}
}
