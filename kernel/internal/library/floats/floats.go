// Package floats holds arithmetic on f64, its conversions to and from u64, and maps between intervals.
package floats

import (
	"math"
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/libm"
	"github.com/pdrun/pdrun/kernel/internal/simd"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Family declares the functions.
func Family() fn.Family {
	return fn.Family{Name: "Floats", Decls: slices.Concat(operators(), conversions(), intervals())}
}

// Saturate is the function f64_to_u64. Go leaves the conversion of a float out of range to the CPU.
func Saturate(x float64) uint64 {
	switch {
	case x >= 0x1p64:
		return math.MaxUint64
	case x > 0:
		return uint64(x)
	default:
		return 0
	}
}

func operators() []fn.Decl {
	const sig = "(a: f64, b: f64) -> f64"
	operator := func(name, doc string, scalar func(a, b float64) float64, kernel func(dst, a, b []uint64)) fn.Decl {
		return fn.Decl{Name: name, Sig: sig, Doc: doc, Body: fn.Map2(scalar).Tuned(simd.Binary(kernel))}
	}
	return []fn.Decl{
		operator("f64_add", "Adds two floats.", func(a, b float64) float64 { return a + b }, simd.FloatAdd),
		operator("f64_sub", "Subtracts b from a.", func(a, b float64) float64 { return a - b }, simd.FloatSub),
		operator("f64_mul", "Multiplies two floats.", func(a, b float64) float64 { return a * b }, simd.FloatMul),
		operator("f64_div", "Divides a by b, giving 0 if b is 0.", divide, simd.FloatDiv),
		{Name: "f64_mod", Sig: sig, Body: fn.Map2(remainder), Doc: "Gives the remainder with the sign of a, or 0 if b is 0."},
		{Name: "pow", Sig: "(base: f64, exponent: f64) -> f64", Body: fn.Map2(libm.Pow), Doc: "Raises base to a power."},
		{Name: "sqrt", Sig: "(input: f64) -> f64", Body: fn.Map1(math.Sqrt), Doc: "Gives the square root, or NaN below 0."},
	}
}

// Rounding declares a function from a float to an integer. An integer argument has a body of its own, since an f64
// would drop its last digits.
func Rounding(name, doc string, result value.Type, float, unsigned, signed fn.Body) fn.Decl {
	bodies := map[value.Type]fn.Body{value.F64: float, value.U64: unsigned, value.I64: signed}
	return fn.Decl{
		Name: name, Sig: "(input: f64) -> " + result.String(), Doc: doc,
		Build: func(c *fn.Call) (fn.Body, error) { return bodies[c.Wires[0]], nil },
		Shape: func(args []value.Type, _ int) (wires, results []value.Type, err error) {
			port := value.F64
			if args[0] == value.U64 || args[0] == value.I64 {
				port = args[0]
			}
			return []value.Type{port}, []value.Type{result}, nil
		},
	}
}

func conversions() []fn.Decl {
	positive := fn.Map1(func(x int64) uint64 { return uint64(max(x, 0)) })
	toU64 := func(name string, body fn.Body, doc string) fn.Decl {
		return Rounding(name, doc, value.U64, body, fn.Same(), positive)
	}
	ceil := fn.Map1(func(x float64) uint64 { return Saturate(math.Ceil(x)) })
	truncate := fn.Map1(Saturate).Tuned(simd.Unary(saturateAll))
	round := fn.Map1(func(x float64) uint64 { return Saturate(math.Round(x)) }).Tuned(simd.Unary(roundAll))
	return []fn.Decl{
		{
			Name: "to_f64", Sig: "(input: u64) -> f64", Body: fn.Map1(simd.FloatWord).Tuned(simd.Unary(simd.ToFloat)),
			Doc: "Gives the float nearest to an integer.",
		},
		toU64("f64_to_u64", truncate, "Drops the fraction and keeps the result within the range of u64; NaN gives 0."),
		toU64("trunc_u64", truncate, "Is another name for f64_to_u64."),
		toU64("floor_to_u64", truncate, "Rounds down to a u64; NaN and negative numbers give 0."),
		toU64("ceil_to_u64", ceil, "Rounds up to a u64; NaN and negative numbers give 0."),
		toU64("round_to_u64", round, "Rounds to the nearest u64, halves upward; NaN gives 0."),
		toU64("round_u64", round, "Is another name for round_to_u64."),
	}
}

func divide(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return a / b
}

func remainder(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return math.Mod(a, b)
}

func saturateAll(dst, src []uint64) {
	const twoTo63 = (1023 + 63) << 52
	dst = dst[:len(src)]
	for i, w := range src {
		if w < twoTo63 { // The signed conversion is one instruction, and one comparison rules out all that it gets wrong.
			dst[i] = uint64(int64(math.Float64frombits(w)))
		} else {
			dst[i] = Saturate(math.Float64frombits(w))
		}
	}
}

// belowHalf is the float before 0.5. Adding it and truncating rounds without math.Round's branches; adding 0.5 would
// round belowHalf itself up.
const belowHalf = 0.5 - 0x1p-54

func roundAll(dst, src []uint64) {
	for i, w := range src {
		dst[i] = Saturate(math.Float64frombits(w) + belowHalf)
	}
}
