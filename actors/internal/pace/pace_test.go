package pace_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors/internal/pace"
)

func TestOneRateSpacesOpsEvenly(t *testing.T) {
	p := pace.New(4, 0)
	assert.Equal(t, []time.Duration{0, 250 * time.Millisecond, 25 * time.Second}, []time.Duration{p.Due(0), p.Due(1), p.Due(100)})
	assert.Equal(t, []uint64{0, 1, 4, 5}, []uint64{p.OpsBefore(0), p.OpsBefore(1), p.OpsBefore(time.Second), p.OpsBefore(time.Second + 1)})
	assert.Equal(t, uint64(7), pace.New(0.07, 0).OpsBefore(100*time.Second))
}

func TestTheFirstMeasuredOpIsDueAsTheWarmupEnds(t *testing.T) {
	p := pace.New(3, 500*time.Millisecond)
	assert.Equal(t, uint64(2), p.WarmupOps())
	assert.Equal(t, 500*time.Millisecond, p.Due(2))
}

func TestAPauseHoldsTheNextOp(t *testing.T) {
	paused := pace.New(10, 0).WithRate(time.Second, 0, 0, 10)
	assert.Equal(t, 900*time.Millisecond, paused.Due(9))
	assert.Equal(t, pace.Never, paused.Due(10))
	assert.Equal(t, time.Minute, paused.WithRate(time.Minute, 10, 10, 10).Due(10))
}

func TestPacingStartsFromTheNextOp(t *testing.T) {
	p := pace.New(pace.Unpaced, 0)
	assert.Equal(t, pace.Anytime, p.Due(5))
	assert.Equal(t, 1100*time.Millisecond, p.WithRate(time.Second, 10, 990, 1000).Due(1001))
}

func TestChangesKeepTheBacklogAndTheArea(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		rate := float64(random.IntN(100))
		p, now, area := pace.New(rate, 0), time.Duration(0), 0.0
		for range 5 {
			lasted := time.Duration(1+random.IntN(8)) * time.Second / 4
			now, area = now+lasted, area+lasted.Seconds()*rate
			rate = float64(random.IntN(100))
			next := p.WithRate(now, rate, 0, 0)
			require.Equal(t, pace.RoundUp(area), next.OpsBefore(now))
			for op := range next.OpsBefore(now) {
				require.Equal(t, p.Due(op), next.Due(op), "an op that was due stays so")
			}
			require.GreaterOrEqual(t, next.Due(next.OpsBefore(now)), now)
			p = next
		}
	}
}
