package remote

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func evenly(rate float64) func(uint64) time.Duration {
	return func(unit uint64) time.Duration { return time.Duration(float64(unit) / rate * float64(time.Second)) }
}

// hand is a worker as its holding should see it.
type hand struct {
	holding *holding
	waiting queue
	open    []uint64
	claimed uint64
}

func (h *hand) work(n uint64, keep int, ran []int) {
	h.waiting.push(h.holding.unsent...)
	h.holding.unsent = nil
	var taken queue
	taken.push(h.waiting.take(n)...)
	h.claimed += taken.size
	all := slices.AppendSeq(slices.Clone(h.open), taken.units)
	keep = min(keep, len(all))
	for _, unit := range all[keep:] {
		ran[unit]++
	}
	h.open = all[:keep]
}

func TestEveryUnitRunsAndOnlyThoseOfLostWorkersRunTwice(t *testing.T) {
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 1))
		units, workers := 1+r.Uint64N(2000), 1+r.IntN(6)
		var due func(uint64) time.Duration
		if seed%2 == 0 {
			due = evenly(float64(20 + r.IntN(5000)))
		}
		b := newAllocator(units, due, 1+r.IntN(20), workers)
		var hands []*hand
		for _, a := range b.holdings {
			hands = append(hands, &hand{holding: a})
		}
		ran, doubts := make([]int, units), make([]int, units)
		for now := time.Duration(0); !b.finished(); now += beat {
			require.Less(t, now, time.Hour, "seed %d never ends", seed)
			if r.IntN(10) == 0 {
				b.resize(1 + r.IntN(20))
			}
			if r.IntN(10) == 0 {
				b.due = []func(uint64) time.Duration{nil, evenly(float64(20 + r.IntN(5000)))}[r.IntN(2)]
			}
			for _, h := range hands {
				if b.misplaced(h.holding, now) {
					h.holding.recalled, h.holding.unsent, h.waiting = true, nil, queue{}
				}
			}
			b.deal(now)
			hands = slices.DeleteFunc(hands, func(h *hand) bool {
				h.work(r.Uint64N(100), r.IntN(2), ran)
				if len(b.holdings) == 1 || r.IntN(20) > 0 {
					require.True(t, h.holding.settle(h.claimed, h.open, now))
					if h.holding.recalled {
						b.takeBack(h.holding)
					}
					return false
				}
				held := b.remove(h.holding)
				for unit := range held.units {
					doubts[unit]++
				}
				return true
			})
		}
		for unit, n := range ran {
			if n < 1 || n > 1+doubts[unit] {
				require.Failf(t, "wrong count", "seed %d: unit %d ran %d times, and was in doubt %d", seed, unit, n, doubts[unit])
			}
		}
	}
}

func TestPacedUnitsGoRoundTheFibers(t *testing.T) {
	b := newAllocator(1000, evenly(22.5), 5, 2)
	b.deal(0)
	assert.Equal(t, []uint64{0, 2, 4, 5, 7, 9}, slices.Collect(b.holdings[0].waiting.units))
	assert.Equal(t, []uint64{1, 3, 6, 8}, slices.Collect(b.holdings[1].waiting.units))
}

func TestOneLeaseABeatWhateverTheRate(t *testing.T) {
	b := newAllocator(1<<40, evenly(1e6), 64, 4)
	b.deal(0)
	for _, a := range b.holdings {
		assert.Len(t, a.unsent, 1)
		assert.InDelta(t, 100_000, a.held(), 1)
	}
}

func TestASilentWorkerIsNotLentEverMore(t *testing.T) {
	b := newAllocator(1<<40, evenly(1000), 4, 2)
	silent, busy := b.holdings[0], b.holdings[1]
	for now := time.Duration(0); now <= poolPatience; now += beat {
		b.deal(now)
		require.True(t, busy.settle(busy.claimed+busy.waiting.size, nil, now))
	}
	assert.Less(t, silent.held(), uint64(700))
	assert.Equal(t, b.dueBy(poolPatience+ahead), b.next)
}

func TestASpareTakesOver(t *testing.T) {
	b := newAllocator(10, nil, 1, 2)
	first, spare := b.holdings[0], b.holdings[1]
	b.deal(0)
	b.refill(spare, 0)
	assert.Zero(t, spare.held())
	b.remove(first)
	b.deal(0)
	assert.Equal(t, []uint64{0, 1}, slices.Collect(spare.waiting.units))
}

func TestUnclaimedLeavesOutWhatWasStarted(t *testing.T) {
	b := newAllocator(100, evenly(100), 2, 2)
	b.deal(0)
	require.True(t, b.holdings[0].settle(3, []uint64{4}, 0))
	require.True(t, b.holdings[1].settle(2, []uint64{3}, 0))
	b.remove(b.holdings[1])
	var n uint64
	b.unclaimed(func(from, to uint64) { n += to - from })
	assert.EqualValues(t, 96, n)
}

func TestAReportThatCannotBeTrueIsRefused(t *testing.T) {
	b := newAllocator(100, nil, 1, 1)
	b.deal(0)
	a := b.holdings[0]
	assert.False(t, a.settle(3, nil, 0))
	assert.False(t, a.settle(1, []uint64{0, 1}, 0))
	assert.True(t, a.settle(1, nil, 0))
	assert.False(t, a.settle(0, nil, 0))
}
