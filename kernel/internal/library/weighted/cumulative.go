package weighted

import (
	"math"
	"math/bits"
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/simd"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// fewChoices is the number of choices that are told apart without a loop.
const fewChoices = 4

// cumulative has, for each choice, the largest hash that draws it. It is padded to a power of two.
type cumulative []uint64

func newCumulative(c choices) cumulative {
	size := max(fewChoices, 1<<bits.Len(uint(len(c.weights)-1)))
	limits := slices.Repeat(cumulative{math.MaxUint64}, size)
	sum := 0.0
	for i, weight := range c.weights[:len(c.weights)-1] {
		sum += weight / c.total
		limits[i] = lastWhere(math.MaxUint64, func(h uint64) bool { return sum >= simd.UnitWord(h) })
	}
	return limits
}

// draw is a binary search without branches, which random hashes would mispredict.
func (limits cumulative) draw(h uint64) uint64 {
	var i uint64
	for step := uint64(len(limits)) / 2; step > 0; step /= 2 {
		i += step & -value.Bit(h > limits[i+step-1])
	}
	return i
}

// drawAll replaces each hash by the outcome that it draws.
func (limits cumulative) drawAll(hashes, outcomes []uint64) {
	if len(limits) > fewChoices {
		for i, h := range hashes {
			hashes[i] = outcomes[limits.draw(h)]
		}
		return
	}
	a, b, c := limits[0], limits[1], limits[2]
	for i, h := range hashes {
		hashes[i] = outcomes[value.Bit(h > a)+value.Bit(h > b)+value.Bit(h > c)]
	}
}

func oneOfWeighted(call *fn.Call) (fn.Body, error) {
	c, err := parseChoices(call.Str(0))
	if err != nil {
		return fn.Body{}, err
	}
	if err := c.checkPositive(); err != nil {
		return fn.Body{}, err
	}
	limits, dict := newCumulative(c), value.NewDictionary(c.values)
	body := fn.Pick(c.values, func(x uint64) int { return int(limits.draw(simd.HashWord(x))) })
	return body.Tuned(func(out *value.Column, in []*value.Column) error {
		simd.Hash(out.Words, in[0].Words)
		limits.drawAll(out.Words, dict.Spans)
		out.Bytes = dict.Bytes
		return nil
	}), nil
}
