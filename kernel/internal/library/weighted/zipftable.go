package weighted

import (
	"errors"
	"fmt"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

const (
	// maxSummedRanks is the largest n whose weights are all added one by one, which rounds as Polydat does.
	maxSummedRanks = 2_000_000
	// headRanks is the number of weights that are added one by one for a larger n.
	headRanks = 4096
)

func distZipf(c *fn.Call) (fn.Body, error) {
	n, law := c.U64(0), powerLaw(c.F64(1))
	if n == 0 {
		return fn.Body{}, errors.New("n must be at least 1")
	}
	build, weights := law.summedQuantiles, n
	if n > maxSummedRanks {
		build, weights = law.integratedQuantiles, headRanks+64*intervals // Each entry is searched for bit by bit.
	}
	q, total := build(n)
	if !value.IsFinite(total) {
		return fn.Body{}, fmt.Errorf("with the exponent %v, the weights have no finite sum", law)
	}
	q[0], q[intervals] = 1, float64(n)
	return q.body(newZipfTails(law, n, total).rank).Sized(8 * (int(weights) + 2*listedRanks)), nil
}

func (s powerLaw) summedQuantiles(n uint64) (q quantiles, total float64) {
	weights := make([]float64, n)
	for i := range weights {
		weights[i] = s.weight(float64(i + 1))
		total += weights[i]
	}
	q = make(quantiles, intervals+1)
	rank, sum := 0, 0.0
	for i := range q {
		for p := float64(i) / intervals; rank < len(weights) && sum < p; rank++ {
			sum += weights[rank] / total
		}
		q[i] = float64(rank)
	}
	return q, total
}

// integratedQuantiles takes the sums past the head from the Euler-Maclaurin formula, and searches them.
func (s powerLaw) integratedQuantiles(n uint64) (q quantiles, total float64) {
	head := make([]float64, headRanks+1)
	for k := 1; k <= headRanks; k++ {
		head[k] = head[k-1] + s.weight(float64(k))
	}
	smooth := func(k uint64) float64 {
		x := float64(k) + 0.5
		return s.area(x) + float64(s)*s.weight(x)/(24*x)
	}
	offset := head[headRanks] - smooth(headRanks)
	sum := func(k uint64) float64 {
		if k <= headRanks {
			return head[k]
		}
		return offset + smooth(k)
	}
	q, total = make(quantiles, intervals+1), sum(n)
	for i := 1; i < intervals; i++ {
		p := float64(i) / intervals
		q[i] = float64(lastWhere(n-1, func(k uint64) bool { return sum(k)/total < p }) + 1)
	}
	return q, total
}
