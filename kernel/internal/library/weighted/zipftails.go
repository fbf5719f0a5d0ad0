package weighted

import (
	"math"
	"sort"

	"github.com/pdrun/pdrun/kernel/internal/libm"
)

// listedRanks is the number of ranks whose weights the tails add one by one.
const listedRanks = 512

// zipfTails finds the rank at a probability near 0 or 1. Each tail is summed from its own end, so that a small
// probability keeps its digits. Past the listed ranks, a sum of weights is the area under the curve between two edges.
type zipfTails struct {
	law   powerLaw
	total float64
	// upTo[i] is the weight of the ranks up to i+1, and beyond[i] that of all the others.
	upTo, beyond []float64
	// start is the edge after the listed ranks, and end the one after the last rank.
	start, end edge
}

// edge is a place on the curve, with the factor that turns powerLaw.area into an area measured from there.
type edge struct{ x, scale float64 }

// edgeAfter lies a little past k + 1/2, by the first correction of the Euler-Maclaurin formula.
func (s powerLaw) edgeAfter(k float64) edge {
	x := k + 0.5 + float64(s)/(24*(k+0.5))
	return edge{x, libm.Pow(x, float64(1-s))}
}

// rankFrom gives the rank that is reached by covering an area from an edge, backward if the area is negative.
func (s powerLaw) rankFrom(e edge, area float64) float64 {
	x := float64(e.x * s.reach(area/e.scale))
	return math.Ceil(x - 0.5 - float64(s)/(24*x))
}

func newZipfTails(law powerLaw, n uint64, total float64) *zipfTails {
	listed := int(min(n, listedRanks))
	z := &zipfTails{
		law: law, total: total, upTo: make([]float64, listed), beyond: make([]float64, listed),
		start: law.edgeAfter(float64(listed)), end: law.edgeAfter(float64(n)),
	}
	var below, above float64
	if n > listedRanks && z.start.scale > 0 {
		above = float64(z.start.scale * law.area(z.end.x/z.start.x))
	}
	for i := range listed {
		below += law.weight(float64(i + 1))
		z.upTo[i], z.beyond[listed-1-i] = below, above
		above += law.weight(float64(listed - i))
	}
	return z
}

// rank is the least rank whose cumulative probability is at least p.
func (z *zipfTails) rank(p float64) float64 {
	last := len(z.upTo) - 1
	if p < 0.5 {
		weight := float64(p * z.total)
		if weight > z.upTo[last] {
			return z.law.rankFrom(z.start, weight-z.upTo[last])
		}
		return float64(1 + sort.SearchFloat64s(z.upTo, weight))
	}
	switch weight := float64((1 - p) * z.total); {
	case weight == 0:
		return math.Inf(1) // The caller keeps it to the last rank.
	case weight < z.beyond[last]:
		return z.law.rankFrom(z.end, -weight)
	default:
		return float64(1 + sort.Search(last, func(i int) bool { return z.beyond[i] <= weight }))
	}
}
