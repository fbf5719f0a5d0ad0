package pace_test

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors/internal/pace"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

func TestOneRateSpacesOpsEvenly(t *testing.T) {
	p := pace.New(plan.Schedule{RateProfile: level(4)})
	assert.Equal(t, []time.Duration{0, 250 * time.Millisecond, 25 * time.Second}, []time.Duration{p.Due(0), p.Due(1), p.Due(100)})
	assert.Equal(t, []uint64{0, 1, 4, 5}, []uint64{p.OpsBefore(0), p.OpsBefore(1), p.OpsBefore(time.Second), p.OpsBefore(time.Second + 1)})
	assert.Equal(t, uint64(7), pace.New(plan.Schedule{RateProfile: level(0.07)}).OpsBefore(100*time.Second))
}

func TestTheFirstMeasuredOpIsDueAsTheWarmupEnds(t *testing.T) {
	p := pace.New(plan.Schedule{Rate: 3, Warmup: 500 * time.Millisecond})
	assert.Equal(t, uint64(2), p.WarmupOps())
	assert.Equal(t, 500*time.Millisecond, p.Due(2))
}

func TestAPauseHoldsTheNextOp(t *testing.T) {
	paused := pace.New(plan.Schedule{RateProfile: level(10)}).WithRates(time.Second, level(0), 0, 10)
	assert.Equal(t, 900*time.Millisecond, paused.Due(9))
	assert.Equal(t, pace.Never, paused.Due(10))
	assert.Equal(t, time.Minute, paused.WithRates(time.Minute, level(10), 10, 10).Due(10))
}

func TestPacingStartsFromTheNextOp(t *testing.T) {
	p := pace.New(plan.Schedule{})
	assert.Equal(t, pace.Anytime, p.Due(5))
	assert.Equal(t, 1100*time.Millisecond, p.WithRates(time.Second, level(10), 990, 1000).Due(1001))
}

func TestChangesKeepTheBacklogAndTheArea(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		rate := float64(random.IntN(100))
		p, now, area := pace.New(plan.Schedule{RateProfile: level(rate)}), time.Duration(0), 0.0
		for range 5 {
			lasted := time.Duration(1+random.IntN(8)) * time.Second / 4
			now, area = now+lasted, area+lasted.Seconds()*rate
			rate = float64(random.IntN(100))
			next := p.WithRates(now, level(rate), 0, 0)
			require.Equal(t, pace.RoundUp(area), next.OpsBefore(now))
			for op := range next.OpsBefore(now) {
				require.Equal(t, p.Due(op), next.Due(op), "an op that was due stays so")
			}
			require.GreaterOrEqual(t, next.Due(next.OpsBefore(now)), now)
			p = next
		}
	}
}

func level(rate float64) plan.Profile { return plan.Profile{{Value: rate}} }

func TestOpsFollowTheAreaUnderAnyStages(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for round := range 200 {
		s := plan.Schedule{RateProfile: level(float64(random.IntN(3) * 20)), Poisson: round%2 == 1}
		eighths := 0 // The area is counted in eighths of an op, so it is exact.
		for range 1 + random.IntN(5) {
			lasts, rate, before := random.IntN(9), random.IntN(3)*random.IntN(500), s.RateProfile[len(s.RateProfile)-1]
			s.Duration += time.Duration(lasts) * time.Second / 4
			eighths += lasts * (rate + int(before.Value))
			s.RateProfile = append(s.RateProfile, plan.Point{At: s.Duration, Value: float64(rate)})
		}
		p := pace.New(s)
		require.EqualValues(t, (eighths+7)/8, p.OpsBefore(s.Duration))
		var last time.Duration
		for op := range p.OpsBefore(s.Duration) {
			due := p.Due(op)
			require.True(t, last <= due && due < s.Duration, "op %d is due at %v, after %v, in %v", op, due, last, s)
			require.Greater(t, p.OpsBefore(due+time.Millisecond), op)
			last = due
		}
	}
}

func TestPoissonArrivalsHaveItsGapsAndItsCounts(t *testing.T) {
	const rate, seconds = 3000, 400
	s := plan.Schedule{Rate: rate, Poisson: true, Warmup: time.Second / 7, Duration: seconds * time.Second}
	p, again := pace.New(s), pace.New(s)
	first := p.WarmupOps()
	require.Equal(t, []uint64{429, rate * seconds}, []uint64{first, p.OpsBefore(s.Warmup+s.Duration) - first})
	var counts [seconds]float64
	var long, variance float64
	for op := first; op < first+rate*seconds; op++ {
		counts[(p.Due(op)-s.Warmup)/time.Second]++
		if p.Due(op+1)-p.Due(op) > time.Second/rate {
			long++
		}
	}
	for _, n := range counts {
		variance += (n - rate) * (n - rate) / seconds
	}
	assert.InEpsilon(t, 1/math.E, long/rate/seconds, 0.01)
	assert.InEpsilon(t, rate, variance, 0.2)
	assert.Equal(t, p.Due(777_777), again.Due(777_777))
}
