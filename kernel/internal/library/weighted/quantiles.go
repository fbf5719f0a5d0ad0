package weighted

import (
	"math"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// intervals is the number of steps in the table of a named distribution.
const intervals = 1000

// quantiles are a distribution's values at two or more evenly spaced probabilities from 0 to 1.
type quantiles []float64

// quantileSize is what an entry counts for. It is more than its 8 bytes, since computing one is slow.
const quantileSize = 64

func (q quantiles) body() fn.Body { return fn.Map1(q.at).Tuned(q.atAll).Sized(quantileSize * len(q)) }

// at interpolates at probability p, limited to 0..1.
func (q quantiles) at(p float64) float64 {
	switch {
	case p > 1:
		p = 1
	case p < 0:
		p = 0
	case math.IsNaN(p):
		return p
	}
	position := float64(p * float64(len(q)-1))
	return q.between(min(int(position), len(q)-2), position)
}

func (q quantiles) between(i int, position float64) float64 {
	fraction := position - float64(i)
	return float64(q[i]*(1-fraction)) + float64(q[i+1]*fraction)
}

func (q quantiles) atAll(out *value.Column, in []*value.Column) error {
	const one = 0x3FF << 52 // Smaller words are the floats from 0 up to 1.
	words, steps := out.Words, float64(len(q)-1)
	for i, w := range in[0].Words[:len(words)] {
		p := math.Float64frombits(w)
		if position := float64(p * steps); w < one && position < steps {
			words[i] = math.Float64bits(q.between(int(position), position))
		} else {
			words[i] = math.Float64bits(q.at(p))
		}
	}
	return nil
}
