package weighted

import (
	"fmt"
	"math"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

const (
	// intervals is the number of steps in the table of a named distribution.
	intervals = 1000
	// maxZipfRanks bounds the time that building a table takes.
	maxZipfRanks = 100_000_000
)

// quantiles are a distribution's values at two or more evenly spaced probabilities from 0 to 1.
type quantiles []float64

func (q quantiles) body() fn.Body { return fn.Map1(q.at).Tuned(q.atAll) }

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

func zipf(c *fn.Call) (fn.Body, error) {
	n, exponent := c.U64(0), c.F64(1)
	if n > maxZipfRanks {
		return fn.Body{}, fmt.Errorf("n is %d, and the limit is %d", n, maxZipfRanks)
	}
	// Each weight is computed twice rather than kept, so that memory does not grow with n.
	weight := func(rank uint64) float64 { return 1 / math.Pow(float64(rank), exponent) }
	total := 0.0
	for rank := range n {
		total += weight(rank + 1)
	}
	if math.IsNaN(total) || math.IsInf(total, 0) {
		return fn.Body{}, fmt.Errorf("with the exponent %v, the weights have no finite sum", exponent)
	}
	q := make(quantiles, intervals+1)
	rank, sum := uint64(0), 0.0
	for i := range q {
		for p := float64(i) / intervals; rank < n && sum < p; {
			rank++
			sum += weight(rank) / total
		}
		q[i] = float64(rank)
	}
	return q.body(), nil
}
