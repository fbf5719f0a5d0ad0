// Package libm has transcendental functions that give the same bits on every CPU. Exp, Log, Pow, Sin and Cos are
// nearly always correctly rounded, as glibc's are, so the two seldom differ. The rest are within a few units in the
// last place.
//
// Package math does not: it has assembly for some CPUs, and on others the compiler fuses a*b+c into one rounding.
// Here every product that meets a sum is rounded by a conversion, and only exact routines of math are called.
//
// The inverse tangent, Expm1, Log10 and the reduction of angles derive from fdlibm, which carries this notice:
//
//	Copyright (C) 1993-2004 by Sun Microsystems, Inc. All rights reserved.
//
//	Developed at SunSoft, a Sun Microsystems, Inc. business.
//	Permission to use, copy, modify, and distribute this
//	software is freely granted, provided that this notice
//	is preserved.
package libm

import "math"

//go:generate go run ./gen

// rounder, added and taken away again, rounds a float to a whole number.
const rounder = 0x1.8p52

// split is the number hi + lo, where hi is short enough for exact products.
type split struct{ hi, lo float64 }

// mad is a + x*b with two roundings: one step of Horner's rule.
func mad(a, x, b float64) float64 { return a + float64(x*b) }

// upper keeps the first 21 bits of x, so that the product of two such numbers is exact.
func upper(x float64) float64 { return math.Float64frombits(math.Float64bits(x) &^ math.MaxUint32) }

// twoSum gives a+b and the error of its rounding.
func twoSum(a, b float64) (sum, tail float64) {
	sum = a + b
	part := sum - a
	return sum, (a - (sum - part)) + (b - part)
}

// orderedSum is a quicker twoSum, for an a that is zero or at least as large as b.
func orderedSum(a, b float64) (sum, tail float64) {
	sum = a + b
	return sum, (a - sum) + b
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
