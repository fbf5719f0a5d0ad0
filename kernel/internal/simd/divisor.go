package simd

import (
	"math"
	"math/bits"
)

// The vector kernels estimate a quotient to within 3, so four times the divisor must fit the lanes they correct in.
const (
	narrowLimit = 1 << 30
	wideLimit   = 1 << 62
)

// Divisor divides by a fixed number with multiplications. Making one costs a single division.
type Divisor struct{ d, reciprocal uint64 }

// NewDivisor prepares division by d, which must not be zero.
func NewDivisor(d uint64) Divisor { return Divisor{d, math.MaxUint64 / d} }

// Div is x / d.
func (v Divisor) Div(x uint64) uint64 { return quotient(x, v.d, v.reciprocal) }

// Mod is x % d.
func (v Divisor) Mod(x uint64) uint64 { return remainder(x, v.d, v.reciprocal) }

// DivAll is Div for a column.
func (v Divisor) DivAll(dst, src []uint64) {
	switch {
	case v.d&(v.d-1) == 0:
		ShrConst(dst, src, uint64(bits.TrailingZeros64(v.d)))
	case v.d < wideLimit:
		divWide(dst, src, v.d, v.reciprocal)
	default:
		divWideGo(dst, src, v.d, v.reciprocal)
	}
}

// ModAll is Mod for a column.
func (v Divisor) ModAll(dst, src []uint64) {
	switch {
	case v.d&(v.d-1) == 0:
		AndConst(dst, src, v.d-1)
	case v.d < narrowLimit:
		modNarrow(dst, src, v.d, v.reciprocal)
	case v.d < wideLimit:
		modWide(dst, src, v.d, v.reciprocal)
	default:
		modWideGo(dst, src, v.d, v.reciprocal)
	}
}

// The high word of x * reciprocal is the quotient, or one less.

func quotient(x, d, reciprocal uint64) uint64 {
	q, _ := bits.Mul64(x, reciprocal)
	_, borrow := bits.Sub64(x-q*d, d, 0)
	return q + 1 - borrow
}

func remainder(x, d, reciprocal uint64) uint64 {
	q, _ := bits.Mul64(x, reciprocal)
	r := x - q*d
	if r >= d {
		r -= d
	}
	return r
}
