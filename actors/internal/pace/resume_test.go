package pace_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors/internal/pace"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// A fiber may hold an op that the rate has not reached: the rest of its stanza, or one claimed as the pacer was replaced.
func TestAClaimedOpIsDueOncePacingEnds(t *testing.T) {
	for _, held := range []plan.Profile{plan.Paused(), {{Value: 0.001}}} {
		p := pace.New(plan.Schedule{}).WithRates(time.Second, held, 8, 10).WithRates(2*time.Second, nil, 8, 14)
		for op := range uint64(20) {
			assert.LessOrEqual(t, p.Due(op), 2*time.Second, "op %d after %v", op, held)
		}
	}
}

func TestAnOpFromBeforeAPauseStaysDue(t *testing.T) {
	paused := pace.New(plan.Schedule{Rate: 10}).WithRates(time.Second, plan.Paused(), 8, 10)
	for _, rates := range []plan.Profile{plan.Paused(), {{Value: 10}}} {
		assert.LessOrEqual(t, paused.WithRates(2*time.Second, rates, 10, 12).Due(5), time.Second)
	}
}

// Whatever came before, and wherever the fibers had got to, no op waits for longer than the latest rate asks.
func TestNoOpIsStrandedByChanges(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for round := range 60 {
		p := pace.New(plan.Schedule{Rate: 10, Poisson: round%2 == 1, Warmup: time.Duration(random.IntN(3)) * 730 * time.Millisecond})
		var now time.Duration
		var next uint64
		for range 6 {
			now += time.Duration(random.Int64N(int64(time.Second)))
			next = max(next, min(p.OpsBefore(now), next+20)) + random.Uint64N(4)
			rates := []plan.Profile{nil, plan.Paused(), level(0.001), level(10)}[random.IntN(4)]
			p = p.WithRates(now, rates, next-min(next, random.Uint64N(4)), next)
		}
		now += 2 * time.Second
		unpaced, fast := p.WithRates(now, nil, next, next), p.WithRates(now, level(1e6), next, next)
		for op := range next + 20 {
			require.LessOrEqual(t, unpaced.Due(op), now, "round %d, op %d", round, op)
			require.LessOrEqual(t, fast.Due(op), now+10*time.Millisecond, "round %d, op %d", round, op)
		}
	}
}

func TestRandomArrivalsPauseAndResumeAtTheNextOp(t *testing.T) {
	s := plan.Schedule{Rate: 10, Poisson: true, Warmup: 10 * time.Second}
	for next := uint64(1); next < 90; next += 4 {
		paused := pace.New(s).WithRates(0, nil, 0, 0).WithRates(time.Second, plan.Paused(), 0, next)
		require.Equal(t, []time.Duration{pace.Anytime, pace.Never}, []time.Duration{paused.Due(next - 1), paused.Due(next)})

		at := time.Duration(next) * 97 * time.Millisecond
		paused = pace.New(s).WithRates(at, plan.Paused(), 0, 0)
		require.Equal(t, pace.Never, paused.Due(pace.New(s).OpsBefore(at)), "the end of the warm-up is no end of the pause")
	}
}
