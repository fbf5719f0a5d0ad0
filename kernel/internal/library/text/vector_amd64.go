//go:build !purego

package text

import (
	"golang.org/x/sys/cpu"

	"github.com/pdrun/pdrun/kernel/internal/simd"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

//go:noescape
func drawAVX2(set *smallSet, letters, states *uint64, blocks, steps int)

// maxSmallSet keeps the weights within 64 of zero, so that two weighted bytes fit an int16.
const maxSmallSet = 128

// smallSet is a character set laid out for drawAVX2. A hash has the same remainder as the sum of its bytes, each
// weighted by the remainder of its place value, and that sum is small enough to divide with one multiplication.
type smallSet struct {
	weights [32]int8
	// bias is a multiple of the size that makes the sum positive.
	bias, reciprocal, size [4]uint64
	letters                [maxSmallSet]byte
}

func newDraw(set string) drawFunc {
	if !cpu.X86.HasAVX2 || len(set) < 2 || len(set) > maxSmallSet {
		return newDrawGo(set)
	}
	s := new(smallSet)
	size := uint64(copy(s.letters[:], set))
	for i := range s.weights {
		weight := 1 << (8 * (i % 8)) % size
		if weight > size/2 {
			weight -= size
		}
		s.weights[i] = int8(weight)
	}
	for i := range s.size {
		s.bias[i], s.reciprocal[i], s.size[i] = 1024*size, (1<<32+size-1)/size, size
	}
	return func(letters, states []uint64, steps int) {
		drawAVX2(s, &letters[0], &states[0], simd.Padded(len(letters))/value.Stride, steps)
	}
}
