package meter_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"google.golang.org/protobuf/proto"

	"github.com/pdrun/pdrun/actors/internal/meter"
	"github.com/pdrun/pdrun/actors/internal/wire"
	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/scopetree/workload"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

const ms = time.Millisecond

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func spec(ops ...string) meter.Spec {
	s := meter.Spec{Phase: &plan.Phase{Name: "browse"}, Redact: strings.NewReplacer("hunter2", "***").Replace}
	for _, name := range ops {
		s.Phase.Ops = append(s.Phase.Ops, &workload.Op{Name: name})
	}
	return s
}

func record(m *meter.Meter, op, n int, response, service time.Duration) {
	for i := range n {
		m.Shard(i).Record(op, response, service, 1)
	}
}

func TestPercentilesMatchTheSortedTimes(t *testing.T) {
	m, random := meter.New(spec("get"), nil), rand.New(rand.NewPCG(1, 2))
	times := make([]time.Duration, 10_000)
	for i := range times {
		times[i] = time.Duration(random.ExpFloat64() * 2e7)
	}
	var fibers sync.WaitGroup
	for fiber := range 100 {
		fibers.Go(func() {
			for _, d := range times[100*fiber:][:100] {
				m.Shard(fiber).Record(0, d, d/2, 1)
			}
		})
	}
	m.Tick(time.Second)
	fibers.Wait()
	op := m.Finish(2*time.Second, true).Ops[0]
	slices.Sort(times)
	assert.EqualValues(t, 10_000, op.Count)
	assert.Equal(t, 5000.0, op.AchievedRate)
	for rank, got := range map[int]float64{5000: op.Response.P50, 9000: op.Response.P90, 9900: op.Response.P99, 9990: op.Response.P999} {
		assert.InEpsilon(t, float64(times[rank-1])/1e6, got, 0.001)
	}
	assert.Equal(t, float64(times[9999])/1e6, op.Response.Max)
	assert.InEpsilon(t, op.Response.P99/2, op.Service.P99, 0.002)
	assert.Equal(t, report.Percentile{Percent: 99, Response: op.Response.P99, Service: op.Service.P99}, op.Curve[9])
	assert.Equal(t, 99.99, op.Curve[len(op.Curve)-1].Percent)
}

func TestEveryRankRoundsUp(t *testing.T) {
	for _, n := range []int{1, 2, 3, 7, 101, 160, 1000, 1001, 1999} {
		m := meter.New(spec("get"), nil)
		for i := range n {
			record(m, 0, 1, time.Duration(i+1)*time.Microsecond, 0) // Times this short are exact in the histogram.
		}
		for _, point := range m.Finish(time.Second, true).Curve {
			rank := (int(point.Percent*1e4+0.5)*n + 999_999) / 1_000_000
			assert.Equal(t, float64(rank)/1000, point.Response, "p%v of %d", point.Percent, n)
		}
	}
}

func TestTimesOutOfRangeAreKept(t *testing.T) {
	m := meter.New(spec("get"), nil)
	record(m, 0, 1, 30*time.Hour+1, -1)
	p := m.Finish(0, true)
	assert.EqualValues(t, 1, p.Count)
	assert.Equal(t, 108_000_000.000001, p.Response.Max)
	assert.Greater(t, p.Response.P50, 3_600_000.0)
	assert.Zero(t, p.Service)
}

func TestCounts(t *testing.T) {
	m := meter.New(spec("copy"), nil)
	m.Shard(0).Record(0, ms, ms, 500)
	m.Shard(0).Add(0, meter.Extras{Skipped: 1})
	m.Shard(0).Fail(0, ms, ms, "Timeout", 9, errors.New("later"))
	m.Shard(1).Fail(0, 7*ms, ms, "Timeout", 4, errors.New("password hunter2"))
	m.Tick(time.Second)
	m.Shard(1).Fail(0, ms, ms, "Timeout", 20, errors.New("last"))
	m.Shard(1).Fail(0, ms, ms, "Long", 21, errors.New(strings.Repeat("x", 1020)+"hunter2 and more"))
	m.Miss(0, 10)
	p := m.Finish(2*time.Second, true)
	op := p.Ops[0]
	assert.Equal(t, []uint64{5, 14, 10, 1, 500}, []uint64{op.Count, op.Errors, op.Missed, op.Skipped, op.Rows})
	assert.Equal(t, op.Figures, p.Figures)
	assert.Equal(t, map[string]uint64{"Timeout": 3, "Long": 1, "Missed": 10}, op.ErrorsByName)
	assert.Equal(t, []report.Failure{
		{Name: "Timeout", Cycle: 4, Message: "password ***"},
		{Name: "Long", Cycle: 21, Message: strings.Repeat("x", 1020) + "*** ..."},
	}, op.Failures)
	assert.Equal(t, 7.0, op.Response.Max, "failures are timed")
}

func TestErrorNamesAreBounded(t *testing.T) {
	m := meter.New(spec("get"), nil)
	for i := range 1000 {
		m.Shard(i).Fail(0, ms, ms, fmt.Sprint("E", i), uint64(i), nil)
	}
	op := m.Finish(time.Second, true).Ops[0]
	assert.LessOrEqual(t, len(op.ErrorsByName), 33)
	assert.EqualValues(t, 1000-len(op.ErrorsByName)+1, op.ErrorsByName["(other)"])
	assert.EqualValues(t, 1000, op.Errors)
}

func TestRecordingTakesNoMemory(t *testing.T) {
	m, failure := meter.New(spec("get"), nil), errors.New("hunter2")
	shards := map[*meter.Shard]bool{}
	for fiber := range 10_000 {
		shards[m.Shard(fiber)] = true
	}
	assert.LessOrEqual(t, len(shards), runtime.GOMAXPROCS(0))
	assert.Zero(t, testing.AllocsPerRun(100, func() {
		m.Shard(0).Record(0, time.Hour*5, ms, 1)
		m.Shard(0).Fail(0, ms, ms, "E", 1, failure)
	}))
}

func TestAchievedRate(t *testing.T) {
	timed := plan.Schedule{Rate: 100, Duration: 2 * time.Second}
	for name, c := range map[string]struct {
		schedule         plan.Schedule
		ops, missed      int
		service, elapsed time.Duration
		cut, behind      bool
		want             float64
	}{
		"unpaced":         {ops: 300, elapsed: 1500 * ms, want: 200},
		"kept up":         {schedule: timed, ops: 200, elapsed: 1991 * ms, want: 100},
		"slow last reply": {schedule: timed, ops: 200, service: 500 * ms, elapsed: 2490 * ms, want: 100},
		"late":            {schedule: timed, ops: 200, service: 20 * ms, elapsed: 4000 * ms, want: 50, behind: true},
		"missed":          {schedule: timed, ops: 70, missed: 130, elapsed: 7000 * ms, want: 10, behind: true},
		"interrupted":     {schedule: timed, ops: 50, elapsed: 495 * ms, cut: true, want: 100},
		"cycles end it":   {schedule: plan.Schedule{Rate: 100, Duration: time.Hour, Counted: true, Ops: 10}, ops: 10, elapsed: 91 * ms, want: 100},
		"never started":   {schedule: timed, cut: true},
	} {
		s := spec("get")
		s.Schedule = c.schedule
		m := meter.New(s, nil)
		record(m, 0, c.ops, c.service, c.service)
		m.Miss(0, uint64(c.missed))
		p := m.Finish(c.elapsed, !c.cut)
		assert.Equal(t, c.want, p.AchievedRate, name)
		assert.Equal(t, c.behind, p.Behind, name)
	}
}

func TestThresholds(t *testing.T) {
	type rule = plan.Threshold
	judge := func(s meter.Spec, r rule) *report.Report {
		s.Phase.Thresholds = []rule{r}
		m := meter.New(s, nil)
		record(m, 0, 990, ms, ms)
		m.Shard(0).Fail(1, 80*ms, 2*ms, "E", 0, nil)
		m.Miss(1, 9)
		return &report.Report{Phases: []*report.Phase{m.Finish(time.Second, true)}}
	}
	for _, c := range []struct {
		rule
		held     bool
		measured float64
	}{
		{rule{Percentile: 99, Limit: 50}, false, 80}, // The rare op fails it, although the mix would pass.
		{rule{Percentile: 50, Limit: 0.5, Above: true}, true, 1},
		{rule{Op: "fast", Percentile: 99.9, Limit: 50}, true, 1},
		{rule{Metric: plan.ServiceTime, Percentile: 100, Limit: 3}, true, 2},
		{rule{Percentile: 100, Limit: 80}, false, 80},
		{rule{Metric: plan.ErrorCount, Limit: 11}, true, 10},
		{rule{Metric: plan.ErrorPercent, Limit: 1}, false, 1},
		{rule{Op: "rare", Metric: plan.ErrorPercent, Limit: 50}, false, 100},
		{rule{Metric: plan.AchievedRate, Limit: 990, Above: true}, true, 991},
		{rule{Op: "fast", Metric: plan.AchievedRate, Limit: 990, Above: true}, false, 990},
	} {
		r := judge(spec("fast", "rare"), c.rule)
		assert.Equal(t, c.held, r.Phases[0].Thresholds[0].Held, "%+v", c.rule)
		assert.Equal(t, &c.measured, r.Phases[0].Thresholds[0].Measured, "%+v", c.rule)
	}
	s := spec("fast", "rare", "idle")
	for _, r := range []rule{{Percentile: 99}, {Op: "idle", Metric: plan.ErrorCount}, {Op: "idle", Metric: plan.AchievedRate}} {
		r.Limit = 1e6
		assert.False(t, judge(s, r).Phases[0].Thresholds[0].Held, "no samples is a miss: %+v", r)
	}
	s.Unjudged = true
	assert.True(t, judge(s, rule{Percentile: 99}).Held())
}

func TestTimelineAndStatus(t *testing.T) {
	s := spec("get")
	s.Schedule = plan.Schedule{Rate: 10, Duration: 2 * time.Second}
	m := meter.New(s, nil)
	assert.Equal(t, "browse  warming up, 1s left", m.Tick(-999*ms).String())
	assert.Equal(t, "browse  starting", m.Tick(ms).String())
	record(m, 0, 10, ms, ms)
	m.Tick(time.Second)
	record(m, 0, 8, 40*ms, ms)
	m.Shard(0).Fail(0, 40*ms, ms, "E", 0, nil)
	assert.Equal(t, "browse  2s/2s  19 ops  9/s of 10  p50 40ms  p99 40ms  1 error", m.Tick(2*time.Second).String())
	record(m, 0, 1, 40*ms, ms)
	assert.Equal(t, []report.Interval{
		{Start: 0, Seconds: 1, Count: 10, Rate: 10, TargetRate: 10, Response: report.Latency{P50: 1, P90: 1, P99: 1, P999: 1, Max: 1}},
		{Start: 1, Seconds: 1.25, Count: 10, Errors: 1, Rate: 8, TargetRate: 10, Response: report.Latency{P50: 40, P90: 40, P99: 40, P999: 40, Max: 40}},
	}, m.Finish(2250*ms, true).Timeline)
}

func TestMergedMetersEqualOne(t *testing.T) {
	whole, sum := meter.New(spec("a", "b"), nil), meter.New(spec("a", "b"), nil)
	for worker, slow := range []time.Duration{ms, 900 * ms} {
		part := meter.New(spec("a", "b"), nil)
		for round := range 2 {
			for _, m := range []*meter.Meter{whole, part} {
				record(m, 0, 980-960*worker, slow+time.Duration(round)*ms, ms)
				m.Shard(0).Fail(1, slow, ms, "E", uint64(9-worker), fmt.Errorf("worker %d", worker))
				m.Shard(0).Add(1, meter.Extras{Skipped: 1, Retries: 2, Unstored: 3})
				m.Miss(1, 3)
			}
			part.Tick(time.Second)
			data := part.Drain()
			assert.Less(t, proto.Size(data), 200)
			require.NoError(t, sum.Merge(data))
		}
	}
	assert.Equal(t, whole.Finish(time.Second, true), sum.Finish(time.Second, true))
}

func TestMergeRefusesFiguresThatDoNotAddUp(t *testing.T) {
	from, to := meter.New(spec("a"), nil), meter.New(spec("a"), nil)
	record(from, 0, 5, ms, ms)
	data := from.Drain()
	for _, damage := range []func(*wire.OpFigures){
		func(op *wire.OpFigures) { op.Service = nil },
		func(op *wire.OpFigures) { op.Response.Micros = nil },
		func(op *wire.OpFigures) { op.Response.Micros[0] = -1 },
		func(op *wire.OpFigures) { op.Errors = []*wire.ErrorCount{{Count: 6}} },
		func(op *wire.OpFigures) { op.Gauges = []*wire.Gauge{{Count: 1}} },
	} {
		changed := proto.CloneOf(data)
		damage(changed.Ops[0])
		assert.ErrorContains(t, to.Merge(changed), "do not add up")
	}
	assert.Zero(t, to.Finish(0, true).Count)
	assert.ErrorContains(t, meter.New(spec("b"), nil).Merge(data), `of the ops ["a"]`)
}

func BenchmarkRecord(b *testing.B) {
	shard := meter.New(spec("get"), nil).Shard(0)
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		shard.Record(0, time.Duration(i%4096)*1000, time.Duration(i%512)*1000, 1)
	}
}
