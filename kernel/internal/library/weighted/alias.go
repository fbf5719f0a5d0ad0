package weighted

import (
	"math"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/simd"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// aliasTable draws in constant time by Vose's alias method: the input picks a bucket, and its high half then picks
// one of that bucket's two outcomes.
type aliasTable struct {
	count   simd.Divisor
	buckets []bucket
}

type bucket struct {
	// limit is the first high half that draws the second outcome.
	limit    uint64
	outcomes [2]uint64
}

// newAliasTable makes the table whose draw of choice i gives outcomes[i].
func newAliasTable(c choices, outcomes []uint64) *aliasTable {
	n := len(c.weights)
	t := &aliasTable{count: simd.NewDivisor(uint64(n)), buckets: make([]bucket, n)}
	shares := make([]float64, n)
	var small, large []int
	enqueue := func(i int) {
		if shares[i] < 1 {
			small = append(small, i)
		} else {
			large = append(large, i)
		}
	}
	for i, weight := range c.weights {
		shares[i] = float64(weight * (float64(n) / c.total))
		t.buckets[i].outcomes = [2]uint64{outcomes[i], outcomes[i]}
		enqueue(i)
	}
	for len(small) > 0 && len(large) > 0 {
		a, b := small[0], large[0]
		small, large = small[1:], large[1:]
		t.buckets[a].limit, t.buckets[a].outcomes[1] = halvesBelow(shares[a]), outcomes[b]
		shares[b] -= 1 - shares[a]
		enqueue(b)
	}
	return t
}

// halvesBelow counts the 32-bit numbers that are below share when scaled to 0..1.
func halvesBelow(share float64) uint64 {
	return lastWhere(1<<32, func(count uint64) bool { return float64(count-1)/math.MaxUint32 < share })
}

func (b *bucket) draw(x uint64) uint64 { return b.outcomes[value.Bit(x>>32 >= b.limit)&1] }

func (t *aliasTable) draw(x uint64) uint64 { return t.buckets[t.count.Mod(x)].draw(x) }

func (t *aliasTable) drawAll(out *value.Column, in []*value.Column) error {
	words, buckets := out.Words, t.buckets
	t.count.ModAll(words, in[0].Words)
	for i, x := range in[0].Words[:len(words)] {
		words[i] = buckets[words[i]].draw(x)
	}
	return nil
}

func weightedStrings(call *fn.Call) (fn.Body, error) {
	c, err := parseChoices(call.Str(0))
	if err != nil {
		return fn.Body{}, err
	}
	dict := value.NewDictionary(c.values)
	byIndex, bySpan := newAliasTable(c, c.positions()), newAliasTable(c, dict.Spans)
	body := fn.Pick(c.values, func(x uint64) int { return int(byIndex.draw(x)) })
	return body.Tuned(func(out *value.Column, in []*value.Column) error {
		out.Bytes = dict.Bytes
		return bySpan.drawAll(out, in)
	}), nil
}
