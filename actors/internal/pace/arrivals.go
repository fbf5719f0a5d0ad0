package pace

import (
	"math"
	"math/rand/v2"
	"sort"
	"sync/atomic"
)

const (
	// blockGaps is the number of gaps that are drawn together. A span has up to that many blocks.
	blockGaps = 1 << 10
	spanOps   = blockGaps*blockGaps - 1
)

// arrivals places ops as a Poisson process does, given how many there are: uniformly over the area under the rate. That
// keeps their number exact. The places are the sums of exponential gaps, scaled to fit, and depend only on the op's number.
type arrivals struct {
	// ends are the areas of the warm-up and of the whole phase. Each is reached by just as many ops as with even spacing.
	ends [2]float64
	// blocks has the latest two that were drawn, since fibers ask for ops that lie close together.
	blocks [2]atomic.Pointer[block]
}

// block has the places of the ops from first on.
type block struct {
	first  uint64
	places []float64
}

func newArrivals(warmup, whole float64) *arrivals { return &arrivals{ends: [2]float64{warmup, whole}} }

func (a *arrivals) place(op uint64) float64 {
	for i := range a.blocks {
		if b := a.blocks[i].Load(); b != nil && op-b.first < uint64(len(b.places)) {
			return b.places[op-b.first]
		}
	}
	b := a.draw(op)
	a.blocks[1].Store(a.blocks[0].Swap(b))
	return b.places[op-b.first]
}

// span gives the ops that share an area with this one, and that area's length. It starts at the number of the first.
func (a *arrivals) span(op uint64) (first, ops uint64, length float64) {
	end := float64(math.MaxUint64)
	for _, area := range a.ends {
		if op < RoundUp(area) {
			end = area
			break
		}
		first = RoundUp(area)
	}
	first += (op - first) / spanOps * spanOps
	length = min(end-float64(first), spanOps)
	return first, min(max(RoundUp(end), op+1)-first, spanOps), length
}

// draw makes the block that holds an op.
func (a *arrivals) draw(op uint64) *block {
	first, ops, length := a.span(op)
	index, gaps := (op-first)/blockGaps, ops+1
	// The sum of a whole block's gaps is all but normal. A short block at the end is added up gap by gap.
	sums := rand.New(rand.NewPCG(first, 0)) //nolint:gosec // It must repeat.
	var before, own, total float64
	for i := uint64(0); i*blockGaps < gaps; i++ {
		sum := blockGaps + float64(math.Sqrt(blockGaps)*sums.NormFloat64())
		if rest := gaps - i*blockGaps; rest < blockGaps {
			for sum = 0; rest > 0; rest-- {
				sum += sums.ExpFloat64()
			}
		}
		if i == index {
			before, own = total, sum
		}
		total += sum
	}
	b := &block{first: first + index*blockGaps, places: make([]float64, min(gaps-index*blockGaps, blockGaps))}
	random, sum := rand.New(rand.NewPCG(b.first, 1)), 0.0 //nolint:gosec // It must repeat.
	for i := range b.places {
		sum += random.ExpFloat64()
		b.places[i] = sum
	}
	for i, within := range b.places {
		b.places[i] = float64(first) + float64((before+float64(own*(within/sum)))/total*length)
	}
	b.places = b.places[:min(ops-index*blockGaps, blockGaps)]
	return b
}

// count is the number of ops whose places lie below an area.
func (a *arrivals) count(area float64) uint64 {
	if area >= Countless {
		return Countless
	}
	first, ops, _ := a.span(uint64(area))
	return first + uint64(sort.Search(int(ops), func(i int) bool { return a.place(first+uint64(i)) >= area })) //nolint:gosec // It is an index.
}
