package load

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors/internal/ops"
	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/scopetree"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

func randomPhase(random *rand.Rand, scope *scopetree.Scope) Phase {
	p := Phase{Workload: &plan.Plan{}, Plan: &plan.Phase{Stanza: make([]int, 1+random.IntN(7))}, Totals: &Totals{}}
	s, op := &p.Schedule, &plan.Op{}
	s.Concurrency, s.Start, s.Ops, s.Counted = 1+random.IntN(12), random.Uint64N(20), random.Uint64N(300), true
	switch random.IntN(5) {
	case 0:
		p.Plan.Tied = true
	case 1:
		p.Plan.Ordered, s.Start, s.Ops = true, s.Start*uint64(len(p.Plan.Stanza)), s.Ops/4*uint64(len(p.Plan.Stanza))
	case 2:
		p.Plan.Stanza, op.Batch = []int{0}, 1+random.IntN(30)
	}
	if random.IntN(4) > 0 {
		s.Rate, s.Poisson = 1+200*random.Float64(), random.IntN(2) == 0
		s.Warmup, s.Duration = time.Duration(random.IntN(2))*333*time.Millisecond, time.Duration(random.IntN(3))*time.Second
		if s.Duration > 0 && random.IntN(2) == 0 {
			s.RateProfile, s.Counted, s.Ops = plan.Profile{{}, {At: s.Warmup + s.Duration, Value: s.Rate}}, false, 1<<63
		}
	}
	p.Plan.Ops, p.Ops = []*plan.Op{op}, []*ops.Program{{Plan: op, Scope: scope}}
	return p
}

func emptyScope(t *testing.T) *scopetree.Scope {
	t.Helper()
	scope, err := scopetree.NewRoot(nil)
	require.NoError(t, err)
	return scope
}

// dealt gives the cycles of a job in the order of their claims, and the times at which they are due.
func dealt(t *testing.T, j *Job) (cycles []uint64, times []time.Duration) {
	t.Helper()
	p := j.pacing.Load()
	for unit := uint64(0); ; unit++ {
		next, end := j.ops(unit)
		if next >= p.total {
			require.True(t, slices.IsSorted(times), "a later op must not be due first")
			return cycles, times
		}
		for op := next; op < min(end, p.total); op++ {
			cycles, times = append(cycles, j.cycle(op)), append(times, p.Due(op))
		}
	}
}

func missedOf(j *Job) uint64 { return j.meter.Counts().Missed }

func TestSharesPartitionTheOpsAndTheirTimes(t *testing.T) {
	random := rand.New(rand.NewPCG(23, 0))
	for range 1000 {
		p, count := randomPhase(random, emptyScope(t)), 1+random.Uint64N(9)
		whole := NewJob(t.Context(), t.Context(), p)
		wantCycles, wantTimes := dealt(t, whole)
		whole.MissUnits(0, whole.Units())

		var cycles []uint64
		var times []time.Duration
		fibers, missed, owners := 0, uint64(0), map[uint64]uint64{}
		for index := range count {
			p.Shard = &Shard{Index: index, Count: count, Sharing: report.SharedOut}
			j := NewJob(t.Context(), t.Context(), p)
			own, due := dealt(t, j)
			require.Equal(t, len(own) == 0, p.IsIdle())
			for _, cycle := range own {
				stanza := cycle / uint64(len(p.Plan.Stanza))
				if owner, seen := owners[stanza]; seen {
					require.Equal(t, owner, index, "a stanza stays whole")
				}
				owners[stanza] = index
			}
			j.missOwn()
			cycles, times = append(cycles, own...), append(times, due...)
			fibers, missed = fibers+p.OwnFibers(p.Schedule.Concurrency), missed+missedOf(j)
		}
		slices.Sort(cycles)
		slices.Sort(times)
		require.Equal(t, wantCycles, cycles, "%d shards of %+v", count, p.Schedule)
		require.Equal(t, wantTimes, times, "%d shards of %+v", count, p.Schedule)
		require.Equal(t, p.Schedule.Concurrency, fibers)
		require.Equal(t, missedOf(whole), missed)
	}
}

func TestALongStanzaDoesNotComeInABurst(t *testing.T) {
	op := &plan.Op{}
	_, times := dealt(t, NewJob(t.Context(), t.Context(), Phase{
		Workload: &plan.Plan{}, Plan: &plan.Phase{Stanza: make([]int, 100), Ops: []*plan.Op{op}}, Ops: []*ops.Program{{Plan: op, Scope: emptyScope(t)}}, Totals: &Totals{},
		Schedule: plan.Schedule{Concurrency: 8, Rate: 1, Ops: 800, Counted: true}, Shard: &Shard{Index: 1, Count: 4, Sharing: report.SharedOut},
	}))
	require.Len(t, times, 200)
	for i, due := range times {
		assert.Equal(t, time.Duration(4*i+1)*time.Second, due)
	}
}
