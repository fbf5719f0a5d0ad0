package maths

import (
	"math"
	"strconv"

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
	ten, digit, two, terms := bracket(powersOfTen), bracket(oneDigit), bracket(powersOfTwo), bracket(fibonacci)
	return []fn.Decl{
		declare("floor_base10", ten.floor, "Rounds down to a power of ten"),
		declare("ceiling_base10", ten.ceiling, "Rounds up to a power of ten"),
		declare("closest_base10", closestPowerOfTen, "Rounds to the nearest power of ten, ties downward"),
		declare("floor_decade", digit.floor, "Rounds down to one significant digit"),
		declare("ceiling_decade", digit.ceiling, "Rounds up to one significant digit"),
		declare("closest_decade", closestOneDigit, "Rounds to one significant digit, halves upward"),
		declare("floor_binomial", two.floor, "Rounds down to a power of two"),
		declare("ceiling_binomial", two.ceiling, "Rounds up to a power of two"),
		declare("closest_binomial", two.closest, "Rounds to the nearest power of two, ties downward"),
		declare("floor_fibonacci", terms.floor, "Rounds down to a Fibonacci number"),
		declare("ceiling_fibonacci", terms.ceiling, "Rounds up to a Fibonacci number"),
		declare("closest_fibonacci", terms.closest, "Rounds to the nearest Fibonacci number, ties downward"),
	}
}

func positive(x float64) bool { return x > 0 && x <= math.MaxFloat64 }

// decimal is the float that is written as digits times ten to the exponent.
func decimal(digits, exponent int) float64 {
	const exactPowers = 22
	switch {
	case exponent < -exactPowers || exponent > exactPowers:
		x, _ := strconv.ParseFloat(strconv.Itoa(digits)+"e"+strconv.Itoa(exponent), 64) // Too large a number is infinite.
		return x
	case exponent < 0:
		return float64(digits) / math.Pow10(-exponent)
	default:
		return float64(float64(digits) * math.Pow10(exponent))
	}
}

// magnitude is the exponent of the power of ten at or below x.
func magnitude(x float64) int {
	exponent := int(math.Floor(libm.Log10(x)))
	switch {
	case decimal(1, exponent) > x:
		return exponent - 1
	case decimal(1, exponent+1) <= x:
		return exponent + 1
	default:
		return exponent
	}
}

func powersOfTen(x float64) (below, above float64) {
	exponent := magnitude(x)
	if below = decimal(1, exponent); below == x {
		return x, x
	}
	return below, decimal(1, exponent+1)
}

func closestPowerOfTen(x float64) float64 {
	exponent := magnitude(x)
	if x > decimal(55, exponent-1) {
		exponent++
	}
	return decimal(1, exponent)
}

// firstDigit gives the first significant digit of x, and its exponent.
func firstDigit(x float64) (digit, exponent int) {
	exponent = magnitude(x)
	digit = int(x/decimal(1, exponent) + 0.5)
	if decimal(digit, exponent) > x {
		digit--
	}
	return digit, exponent
}

func oneDigit(x float64) (below, above float64) {
	digit, exponent := firstDigit(x)
	if below = decimal(digit, exponent); below == x {
		return x, x
	}
	return below, decimal(digit+1, exponent)
}

func closestOneDigit(x float64) float64 {
	digit, exponent := firstDigit(x)
	if x >= decimal(10*digit+5, exponent-1) {
		digit++
	}
	return decimal(digit, exponent)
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
