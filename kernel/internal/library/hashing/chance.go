package hashing

import (
	"fmt"
	"math"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/library/floats"
	"github.com/pdrun/pdrun/kernel/internal/simd"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// maxBlock bounds the m of n_of, which hashes a whole block to decide one input.
const maxBlock = 1 << 16

func coinFlip(c *fn.Call) (fn.Body, error) {
	if err := CheckShare("probability", c.F64(0)); err != nil {
		return fn.Body{}, err
	}
	threshold := floats.Saturate(c.F64(0) * 0x1p64)
	return fn.Map1(func(x uint64) bool { return x < threshold }).Tuned(simd.With(simd.LtConst, threshold)), nil
}

func fairCoin() fn.Body {
	return fn.Map1(func(x uint64) uint64 { return simd.HashWord(x) & 1 }).Tuned(func(out *value.Column, in []*value.Column) error {
		simd.Hash(out.Words, in[0].Words)
		simd.AndConst(out.Words, out.Words, 1)
		return nil
	})
}

// CheckShare refuses a constant outside 0..1.
func CheckShare(name string, x float64) error {
	if x < 0 || x > 1 || math.IsNaN(x) {
		return fmt.Errorf("the %s must be from 0 to 1, not %v", name, x)
	}
	return nil
}

func chance(c *fn.Call) (fn.Body, error) {
	p := c.F64(0)
	return fn.Map1(func(x uint64) uint64 { return value.Bit(simd.UnitWord(simd.HashWord(x)) < p) * math.Float64bits(1) }), CheckShare("probability", p)
}

func blend(c *fn.Call) (fn.Body, error) {
	mix := c.F64(0)
	return fn.Map2(func(a, b uint64) uint64 {
		x, y := math.Float64frombits(a), math.Float64frombits(b)
		if sum := float64(x*(1-mix)) + float64(y*mix); !math.IsNaN(sum) {
			return math.Float64bits(sum)
		}
		return blendNaN(x, y, mix)
	}), CheckShare("mix", mix)
}

// blendNaN spells out the NaN that amd64 makes, since its bits show in the result and CPUs differ on them.
func blendNaN(x, y, mix float64) uint64 {
	const quiet, invalid = 1 << 51, 0xFFF8 << 48
	switch {
	case math.IsNaN(x):
		return math.Float64bits(x) | quiet
	case math.IsNaN(y) && !math.IsNaN(x*(1-mix)):
		return math.Float64bits(y) | quiet
	}
	return invalid
}

func unfairCoin(c *fn.Call) (fn.Body, error) {
	p := c.F64(0)
	if err := CheckShare("probability", p); err != nil {
		return fn.Body{}, err
	}
	// Floats without a sign are ordered as their bits are.
	threshold := math.Float64bits(math.Abs(p))
	body := fn.Map1(func(x uint64) uint64 { return value.Bit(simd.UnitWord(simd.HashWord(x)) < p) })
	return body.Tuned(func(out *value.Column, in []*value.Column) error {
		simd.Hash(out.Words, in[0].Words)
		simd.Unit(out.Words, out.Words)
		simd.LtConst(out.Words, out.Words, threshold)
		return nil
	}), nil
}

func nOf(c *fn.Call) (fn.Body, error) {
	n, m := c.U64(0), c.U64(1)
	if m < 1 || m > maxBlock {
		return fn.Body{}, fmt.Errorf("m must be from 1 to %d, not %d", maxBlock, m)
	}
	if n > m {
		return fn.Body{}, fmt.Errorf("n (%d) must not be more than m (%d)", n, m)
	}
	size := simd.NewDivisor(m)
	return fn.Map1(func(x uint64) uint64 {
		// The keys of a block cannot tie, since every step from a position to its key is one to one.
		block := size.Div(x) * 0x517CC1B727220A95
		own, rank := simd.HashWord(block^size.Mod(x)*simd.Golden), uint64(0)
		for i := range m {
			rank += value.Bit(simd.HashWord(block^i*simd.Golden) < own)
		}
		return value.Bit(rank < n)
	}), nil
}
