// Package hashing holds the functions that scramble a number, and the draws made from one.
package hashing

import (
	"math"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/library/floats"
	"github.com/pdrun/pdrun/kernel/internal/simd"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Family declares the functions.
func Family() fn.Family {
	const word = "(input: u64) -> u64"
	mix, xxh3 := fn.Map1(simd.HashWord).Tuned(simd.Unary(simd.Hash)), fn.Map1(simd.XXH3Word).Tuned(simd.Unary(simd.XXH3))
	return fn.Family{Name: "Hashing and chance", Decls: []fn.Decl{
		rand(),
		{Name: "hash", Sig: word, Body: mix, Doc: "Scrambles a number with SplitMix64; no two inputs share a result."},
		{Name: "scatter", Sig: word, Body: mix, Doc: "Another name for hash."},
		{Name: "splitmix64", Sig: word, Body: mix, Doc: "Another name for hash."},
		{Name: "xxh3", Sig: word, Body: xxh3, Doc: "Hashes the eight little-endian bytes of a number with XXH3-64."},
		{Name: "xxhash3", Sig: word, Body: xxh3, Doc: "Another name for xxh3."},
		{
			Name: "hash_range", Sig: "(input: u64, const max: u64) -> u64", Build: hashRange,
			Doc: "Hashes the input to a number below max, or to 0 if max is 0.",
		},
		{
			Name: "hash_interval", Sig: "(input: u64, const min: f64, const max: f64) -> f64", Build: hashInterval,
			Doc: "Hashes the input to a float spread evenly from min to max.",
		},
		{
			Name: "unit_interval", Sig: "(input: u64) -> f64", Body: fn.Map1(simd.UnitWord).Tuned(simd.Unary(simd.Unit)),
			Doc: "Scales the whole range of u64 onto 0 to 1, without hashing.",
		},
		{
			Name: "coin_flip", Sig: "(input: u64, const probability: f64 = 0.5) -> bool", Build: coinFlip,
			Doc: "Is true for the given share of inputs, the lowest ones, so pass it a hash.",
		},
		{
			Name: "unfair_coin", Truth: true, Sig: "(input: u64, const p: f64) -> u64", Build: unfairCoin,
			Doc: "Hashes the input to 1 with probability p, and otherwise to 0.",
		},
		{
			Name: "fair_coin", Truth: true, Sig: word, Body: fairCoin(),
			Doc: "Hashes the input to 0 or 1, each as likely as the other.",
		},
		{
			Name: "chance", Sig: "(input: u64, const p: f64) -> u64", Build: chance,
			Doc: "Hashes the input to the bits of the float 1.0 with probability p, and otherwise to 0.",
		},
		{
			Name: "blend", Sig: "(a: u64, b: u64, const mix: f64) -> u64", Build: blend,
			Doc: "Reads a and b as the bits of floats, and gives the bits of a * (1 - mix) + b * mix.",
		},
		{
			Name: "n_of", Truth: true, Sig: "(input: u64, const n: u64, const m: u64) -> u64", Build: nOf,
			Doc: "Gives 1 for exactly n inputs, chosen by hash, in each block of m, and 0 for the others.",
		},
	}}
}

// HashAdd declares hash(u64_add(a, b)) as one function, for the fusion pass.
func HashAdd() *fn.Decl {
	return &fn.Decl{
		Name: "hash_add", Sig: "(a: u64, b: u64) -> u64", Doc: "Hashes the wrapping sum of a and b.",
		Body: fn.Map2(func(a, b uint64) uint64 { return simd.HashWord(a + b) }).Tuned(simd.Commutative(simd.HashAdd, simd.HashAddConst)),
	}
}

// HashXor declares hash(u64_xor(a, b)) as one function, for the fusion pass.
func HashXor() *fn.Decl {
	return &fn.Decl{
		Name: "hash_xor", Sig: "(a: u64, b: u64) -> u64", Doc: "Hashes the exclusive or of a and b.",
		Body: fn.Map2(func(a, b uint64) uint64 { return simd.HashWord(a ^ b) }).Tuned(simd.Commutative(simd.HashXor, simd.HashXorConst)),
	}
}

func hashRange(c *fn.Call) (fn.Body, error) {
	bound := simd.NewDivisor(max(c.U64(0), 1))
	body := fn.Map1(func(x uint64) uint64 { return bound.Mod(simd.HashWord(x)) })
	return body.Tuned(func(out *value.Column, in []*value.Column) error {
		simd.Hash(out.Words, in[0].Words)
		bound.ModAll(out.Words, out.Words)
		return nil
	}), nil
}

func hashInterval(c *fn.Call) (fn.Body, error) {
	base := c.F64(0)
	span, err := floats.Span(base, c.F64(1))
	if err != nil {
		return fn.Body{}, err
	}
	body := fn.Map1(func(x uint64) float64 { return base + float64(simd.UnitWord(simd.HashWord(x))*span) })
	return body.Tuned(func(out *value.Column, in []*value.Column) error {
		simd.Hash(out.Words, in[0].Words)
		simd.Unit(out.Words, out.Words)
		simd.Affine(out.Words, out.Words, math.Float64bits(base), math.Float64bits(span))
		return nil
	}), nil
}
