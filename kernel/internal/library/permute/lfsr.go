package permute

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/simd"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// maxSteps bounds one call of shuffle. A register far wider than the size could take centuries to come back in range.
const maxSteps = 1 << 28

func lfsrStep(register, feedback uint64) uint64 { return register>>1 ^ feedback&-(register&1) }

func shuffle(c *fn.Call) (fn.Body, error) {
	feedback, size, first := c.U64(0), c.U64(1), c.U64(2)
	if size == 0 {
		return fn.Map1(func(uint64) uint64 { return first }), nil
	}
	if size > 1 && bits.Len64(feedback) < bits.Len64(size) { // Two numbers would then step to the same one.
		return fn.Body{}, fmt.Errorf("the feedback %#x would repeat numbers: the size %d needs one of %d bits, and cycle_walk needs none",
			feedback, size, bits.Len64(size))
	}
	if size-1 > math.MaxUint64-first {
		return fn.Body{}, fmt.Errorf("%d numbers from %d would pass the largest u64", size, first)
	}
	divisor := simd.NewDivisor(size)
	at := func(x uint64) (uint64, error) {
		register := divisor.Mod(x) + 1
		for range maxSteps {
			if register = lfsrStep(register, feedback); register <= size {
				return max(register, 1) - 1 + first, nil
			}
		}
		return 0, fmt.Errorf("the feedback %#x is too wide for the size %d: no result in %d steps", feedback, size, maxSteps)
	}
	return fn.Try1(at).Tuned(func(out *value.Column, in []*value.Column) (err error) {
		for i := 0; i < len(out.Words) && err == nil; i++ {
			out.Words[i], err = at(in[0].Words[i])
		}
		return err
	}), nil
}
