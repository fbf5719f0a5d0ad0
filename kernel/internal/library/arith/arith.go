// Package arith holds arithmetic on u64, checks on its values, and constants.
package arith

import (
	"math"
	"math/bits"
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/simd"
)

const (
	unarySig  = "(input: u64) -> u64"
	binarySig = "(a: u64, b: u64) -> u64"
)

// Family declares the functions.
func Family() fn.Family {
	return fn.Family{Name: "Integers", Decls: slices.Concat(operators(), divisions(), powers(), helpers(), folds(), checks(), constants())}
}

func operator(name, doc string, scalar func(a, b uint64) uint64, kernel func(dst, a, b []uint64)) fn.Decl {
	return fn.Decl{Name: name, Sig: binarySig, Doc: doc, Body: fn.Map2(scalar).Tuned(simd.Binary(kernel))}
}

func operators() []fn.Decl {
	return []fn.Decl{
		operator("u64_add", "Adds, wrapping at 2^64.", func(a, b uint64) uint64 { return a + b }, simd.Add),
		operator("u64_sub", "Subtracts b from a, wrapping below 0.", func(a, b uint64) uint64 { return a - b }, simd.Sub),
		operator("u64_mul", "Multiplies, wrapping at 2^64.", func(a, b uint64) uint64 { return a * b }, simd.Mul),
		operator("u64_and", "Keeps the bits set in both.", func(a, b uint64) uint64 { return a & b }, simd.And),
		operator("u64_or", "Keeps the bits set in either.", func(a, b uint64) uint64 { return a | b }, simd.Or),
		operator("u64_xor", "Keeps the bits set in just one.", func(a, b uint64) uint64 { return a ^ b }, simd.Xor),
		operator("u64_shl", "Shifts a left by b % 64 bits.", func(a, b uint64) uint64 { return a << (b % 64) }, simd.Shl),
		operator("u64_shr", "Shifts a right by b % 64 bits.", func(a, b uint64) uint64 { return a >> (b % 64) }, simd.Shr),
		{
			Name: "u64_not", Sig: unarySig, Doc: "Inverts every bit.",
			Body: fn.Map1(func(x uint64) uint64 { return ^x }).Tuned(simd.With(simd.XorConst, math.MaxUint64)),
		},
		{
			Name: "add", Sig: "(input: u64, const addend: u64) -> u64", Doc: "Adds a constant, wrapping at 2^64.",
			Build: AddConstant,
		},
		{
			Name: "mul", Sig: "(input: u64, const factor: u64) -> u64", Doc: "Multiplies by a constant, wrapping at 2^64.",
			Build: MulConstant,
		},
	}
}

// AddConstant builds the function add.
func AddConstant(c *fn.Call) (fn.Body, error) {
	k := c.U64(0)
	return fn.Map1(func(x uint64) uint64 { return x + k }).Tuned(simd.With(simd.AddConst, k)), nil
}

// MulConstant builds the function mul.
func MulConstant(c *fn.Call) (fn.Body, error) {
	k := c.U64(0)
	return fn.Map1(func(x uint64) uint64 { return x * k }).Tuned(simd.With(simd.MulConst, k)), nil
}

func helpers() []fn.Decl {
	const multipleSig = "(value: u64, multiple: u64) -> u64"
	return []fn.Decl{
		{Name: "checked_add", Sig: binarySig, Body: fn.Map2(checkedAdd), Doc: "Adds, giving 0 if the sum does not fit."},
		{Name: "checked_sub", Sig: binarySig, Body: fn.Map2(checkedSub), Doc: "Subtracts b from a, stopping at 0."},
		{Name: "checked_mul", Sig: binarySig, Body: fn.Map2(checkedMul), Doc: "Multiplies, giving 0 if the product does not fit."},
		{
			Name: "ceil_to_multiple", Sig: multipleSig, Body: fn.Map2(ceilToMultiple),
			Doc: "Rounds up to a multiple, stopping at the largest u64; a multiple of 0 changes nothing.",
		},
		{
			Name: "multiples_at_least", Sig: multipleSig, Body: fn.Map2(multiplesAtLeast),
			Doc: "Counts the multiples needed to cover the value, or gives 0 if the multiple is 0.",
		},
		{
			Name: "interleave", Sig: binarySig, Body: fn.Map2(func(a, b uint64) uint64 { return spread(a) | spread(b)<<1 }),
			Doc: "Weaves the low 32 bits of a, at the even places, with those of b: a Morton code.",
		},
		{
			Name: "set_or_get", Sig: "(current: u64, fallback: u64) -> u64",
			Body: fn.Map2(func(current, fallback uint64) uint64 { return simd.SelectWord(current, current, fallback) }),
			Doc:  "Gives current, or fallback in place of 0.",
		},
		{
			Name: "limit", Sig: "(input: u64, const max_items: u64) -> u64",
			Body: fn.Same(),
			Doc:  "Passes the input on; only a cursor heeds max_items.",
		},
	}
}

func checkedAdd(a, b uint64) uint64 {
	sum, carry := bits.Add64(a, b, 0)
	return simd.SelectWord(carry, 0, sum)
}

func checkedSub(a, b uint64) uint64 { return a - min(a, b) }

func checkedMul(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	return simd.SelectWord(high, 0, low)
}

func multiplesAtLeast(x, multiple uint64) uint64 {
	if x == 0 || multiple == 0 {
		return 0
	}
	return (x-1)/multiple + 1
}

func ceilToMultiple(x, multiple uint64) uint64 {
	if multiple == 0 {
		return x
	}
	high, low := bits.Mul64(multiplesAtLeast(x, multiple), multiple)
	return simd.SelectWord(high, math.MaxUint64, low)
}

// spread moves bit i of the low half to bit 2i.
func spread(x uint64) uint64 {
	x &= math.MaxUint32
	x = (x | x<<16) & 0x0000FFFF0000FFFF
	x = (x | x<<8) & 0x00FF00FF00FF00FF
	x = (x | x<<4) & 0x0F0F0F0F0F0F0F0F
	x = (x | x<<2) & 0x3333333333333333
	return (x | x<<1) & 0x5555555555555555
}
