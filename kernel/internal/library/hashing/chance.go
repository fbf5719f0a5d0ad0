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
	threshold := floats.Saturate(c.F64(0) * 0x1p64)
	return fn.Map1(func(x uint64) bool { return x < threshold }).Tuned(simd.With(simd.LtConst, threshold)), nil
}

func unfairCoin(c *fn.Call) (fn.Body, error) {
	p := c.F64(0)
	if p < 0 || p > 1 || math.IsNaN(p) {
		return fn.Body{}, fmt.Errorf("the probability must be from 0 to 1, not %v", p)
	}
	// Floats without a sign are ordered as their bits are.
	threshold := math.Float64bits(math.Abs(p))
	body := fn.Map1(func(x uint64) uint64 { return value.Bit(Unit(Mix(x)) < p) })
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
		own, rank := Mix(block^size.Mod(x)*simd.Golden), uint64(0)
		for i := range m {
			rank += value.Bit(Mix(block^i*simd.Golden) < own)
		}
		return value.Bit(rank < n)
	}), nil
}
