package maths

import (
	"math"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/libm"
)

// bracket gives the round numbers at or below and at or above a finite, positive x.
type bracket func(x float64) (below, above float64)

func (b bracket) floor(x float64) float64 { below, _ := b(x); return below }

func (b bracket) ceiling(x float64) float64 { _, above := b(x); return above }

func (b bracket) closest(x float64) float64 {
	below, above := b(x)
	if math.Abs(above-x) < math.Abs(x-below) {
		return above
	}
	return below
}

func roundNumbers() []fn.Decl {
	declare := func(name string, round func(float64) float64, doc string) fn.Decl {
		return fn.Decl{
			Name: name, Sig: "(x: f64) -> f64", Doc: doc + "; gives 0 unless x is finite and above 0.",
			Body: fn.Map1(func(x float64) float64 {
				if !positive(x) {
					return 0
				}
				return round(x)
			}),
		}
	}
	ten, two, terms := bracket(powersOfTen), bracket(powersOfTwo), bracket(fibonacci)
	return []fn.Decl{
		declare("floor_base10", ten.floor, "Rounds down to a power of ten"),
		declare("ceiling_base10", ten.ceiling, "Rounds up to a power of ten"),
		declare("closest_base10", ten.closest, "Rounds to the nearest power of ten, ties downward"),
		declare("floor_decade", oneDigit(math.Floor), "Rounds down to one significant digit"),
		declare("ceiling_decade", oneDigit(math.Ceil), "Rounds up to one significant digit"),
		declare("closest_decade", oneDigit(math.Round), "Rounds to one significant digit, halves upward"),
		declare("floor_binomial", two.floor, "Rounds down to a power of two"),
		declare("ceiling_binomial", two.ceiling, "Rounds up to a power of two"),
		declare("closest_binomial", two.closest, "Rounds to the nearest power of two, ties downward"),
		declare("floor_fibonacci", terms.floor, "Rounds down to a Fibonacci number"),
		declare("ceiling_fibonacci", terms.ceiling, "Rounds up to a Fibonacci number"),
		declare("closest_fibonacci", terms.closest, "Rounds to the nearest Fibonacci number, ties downward"),
	}
}

func multiples() []fn.Decl {
	declare := func(name string, round func(float64) float64, doc string) fn.Decl {
		return fn.Decl{
			Name: name, Sig: "(x: f64, interval: f64) -> f64", Doc: doc + "; gives x unless interval is finite and above 0.",
			Body: fn.Map2(func(x, interval float64) float64 {
				if !positive(interval) {
					return x
				}
				return round(x/interval) * interval
			}),
		}
	}
	return []fn.Decl{
		declare("round_floor", math.Floor, "Rounds down to a multiple of interval"),
		declare("round_ceiling", math.Ceil, "Rounds up to a multiple of interval"),
		declare("round_nearest", math.Round, "Rounds to the nearest multiple of interval, halves away from zero"),
	}
}

func positive(x float64) bool { return x > 0 && x <= math.MaxFloat64 }

func oneDigit(round func(float64) float64) func(float64) float64 {
	return func(x float64) float64 {
		unit, _ := powersOfTen(x)
		return round(x/unit) * unit
	}
}

func powersOfTen(x float64) (below, above float64) {
	exponent := int(math.Floor(libm.Log10(x)))
	if below = tenTo(exponent); below > x {
		below = tenTo(exponent - 1)
	} else if below*10 <= x {
		below = tenTo(exponent + 1)
	}
	if below == x {
		return x, x
	}
	return below, float64(below * 10)
}

// tenTo squares and multiplies. Far from 1 that is less exact than math.Pow10, but these are Polydat's values.
func tenTo(exponent int) float64 {
	if exponent < 0 {
		return 1 / tenTo(-exponent)
	}
	power := 1.0
	for square := 10.0; exponent > 0; exponent, square = exponent>>1, square*square {
		if exponent&1 == 1 {
			power *= square
		}
	}
	return power
}

func powersOfTwo(x float64) (below, above float64) {
	fraction, exponent := math.Frexp(x)
	if fraction == 0.5 {
		return x, x
	}
	below = math.Ldexp(0.5, exponent)
	return below, below + below
}

func fibonacci(x float64) (below, above float64) {
	if x < 1 {
		return 0, 1
	}
	for below, above = 1, 1; above < x; {
		below, above = above, below+above
	}
	if above == x {
		return x, x
	}
	return below, above
}
