package meter_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"testing"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors/internal/meter"
)

// The rounds take an op through each form of its times: listed, busy, idle, and packed over many ticks.
func TestPercentilesAreThoseOfAnHdrHistogram(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, doublings := range []float64{3, 12, 31.9} {
		m, want := meter.New(spec("get"), nil), hdrhistogram.New(1, 1<<32-1, 3)
		var longest int64
		for second, n := range []int{1, 5, 300, 40_000, 7, 0, 20, 17_000, 0, 0, 3, 900} {
			for range n {
				micros := int64(math.Exp2(doublings * random.Float64()))
				m.Shard(0).Record(0, time.Duration(micros)*time.Microsecond, 0, 1)
				require.NoError(t, want.RecordValue(micros))
				longest = max(longest, micros)
			}
			m.Tick(time.Duration(second+1) * time.Second)
		}
		p, count := m.Finish(time.Minute, true), want.TotalCount()
		require.EqualValues(t, count, p.Count)
		assert.Equal(t, p.Figures, p.Ops[0].Figures)
		for _, point := range p.Curve {
			rank := math.Ceil(point.Percent * float64(count) / 100)
			micros := min(want.ValueAtPercentile(100*rank/float64(count)), longest)
			assert.Equal(t, float64(micros)/1000, point.Response, "p%v", point.Percent)
		}
	}
}

func manyOps(n int) meter.Spec {
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprint("op", i)
	}
	return spec(names...)
}

func liveBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestAnOpTakesLittleMemory(t *testing.T) {
	const ops = 2000
	s, random := manyOps(ops), rand.New(rand.NewPCG(7, 8))
	before := liveBytes()
	m := meter.New(s, nil)
	for second := range 10 {
		for i := range 10 * ops {
			d := time.Duration(random.ExpFloat64() * 2e7)
			m.Shard(i/ops%2).Record(i%ops, d, d/2, 1)
		}
		m.Tick(time.Duration(second+1) * time.Second)
	}
	assert.Less(t, (liveBytes()-before)/ops, int64(4000))
	assert.EqualValues(t, 100, m.Finish(time.Minute, true).Ops[ops-1].Count)
}

func TestASteadyRateAllocatesNothing(t *testing.T) {
	for _, ops := range []int{1, 100} {
		m := meter.New(manyOps(ops), &meter.Totals{})
		second := func() {
			for i := range 20_000 {
				m.Shard(0).Record(i%ops, time.Duration(i%70)*ms, ms, 1)
			}
			m.Tick(0)
		}
		for range 20 {
			second()
		}
		assert.Zero(t, testing.AllocsPerRun(5, second), "%d ops", ops)
	}
}
