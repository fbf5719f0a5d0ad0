package parts_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors/internal/meter"
	"github.com/pdrun/pdrun/actors/internal/parts"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

func startAt() time.Time { return time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC) }

func visit() *plan.Phase {
	return &plan.Phase{
		Name: "visit", Ordered: true, Gauges: []plan.Gauge{{Name: "size", Kind: "counter"}},
		Ops: []*plan.Op{{Name: "get", Gauges: []plan.Gauge{{Name: "hits", Kind: "histogram"}}}, {Name: "put"}},
		Thresholds: []plan.Threshold{
			{Rule: "p97 < 50ms", Percentile: 97, Limit: 50},
			{Rule: "put.service_p50 < 9ms", Op: "put", Metric: plan.ServiceTime, Percentile: 50, Limit: 9},
			{Rule: "stanza.max < 1s", Op: plan.StanzaName, OnStanza: true, Percentile: 100, Limit: 1000},
			{Rule: "rate > 100", Metric: plan.AchievedRate, Above: true, Limit: 100},
			{Rule: "hits.p90 < 40", Metric: plan.GaugeFigure, Gauge: "hits", Figure: "p90", Percentile: 90, Limit: 40},
		},
	}
}

func partOf(index, count int, phases ...*report.Phase) *report.Report {
	return &report.Report{
		Workload: "shop", Started: startAt(), Params: report.Coords{{Name: "users", Value: "7"}}, Phases: append([]*report.Phase{}, phases...),
		Shard: &report.Shard{Index: index, Count: count, StartAt: startAt(), Identity: "abc"},
	}
}

func fileOf(index int) string { return fmt.Sprintf("part-%d.json", index) }

func jsonOf(t testing.TB, r *report.Report) []byte {
	t.Helper()
	var text bytes.Buffer
	require.NoError(t, r.WriteJSON(&text))
	return text.Bytes()
}

// randomEvent gives something that may happen at a cycle, which any number of meters can be told of.
func randomEvent(random *rand.Rand, phase *plan.Phase, cycle uint64, slowness float64) func(*meter.Meter) {
	op, kind, n := random.IntN(2), random.IntN(100), random.Uint64N(50)
	service := time.Duration(random.ExpFloat64() * slowness)
	response := service + time.Duration(random.IntN(1e6))
	return func(m *meter.Meter) {
		s := m.Shard(0)
		switch {
		case kind < 10:
			s.Fail(op, response, service, fmt.Sprint("Http50", n%4), cycle, errors.New(fmt.Sprint("bad \xff", cycle)))
		case kind < 20:
			s.Add(op, meter.Extras{Skipped: 1, Retries: n, Polls: n % 3, Restarts: n % 2})
		case kind < 30:
			s.EndStanza(response, service, n < 5)
		case kind == 30 && n < 5:
			m.Miss(op, 1)
			m.MissStanzas(1)
		default:
			s.Record(op, response, service, 1+n%2)
			s.AddTraffic(op, driver.Traffic{Sent: n, Received: 2 * n, Connections: 1, Connecting: time.Second / 4, FirstByte: time.Second / 2})
			s.RecordGauges(0, phase.Ops[0].Gauges, []float64{float64(n)}, cycle)
		}
	}
}

func TestMergedPartsEqualOneMeterFedAllTheSamples(t *testing.T) {
	for seed := range uint64(21) {
		random, phase := rand.New(rand.NewPCG(seed, 1)), visit()
		count, seconds, events := 1+random.IntN(7), 1+random.IntN(5), random.IntN(300)
		rate := []float64{0, 60, 5000}[seed%3]
		schedule := plan.Schedule{Ops: 1 << 40, Concurrency: 2 * count, Rate: rate, Duration: time.Duration(seconds) * time.Second}
		meters := []*meter.Meter{meter.New(meter.Spec{Phase: phase, Schedule: schedule}, nil)}
		schedule.Concurrency, schedule.Rate = 2, rate/float64(count)
		for range count {
			meters = append(meters, meter.New(meter.Spec{Phase: phase, Schedule: schedule, Sharing: report.SharedOut}, nil))
		}
		for second := range seconds {
			for i := range events {
				shard := random.IntN(1 + random.IntN(count)) // Later shards have fewer and slower ops.
				event := randomEvent(random, phase, uint64(second*events+i), float64(1+shard*shard)*3e6)
				event(meters[0])
				event(meters[1+shard])
			}
			for _, m := range meters {
				m.Tick(time.Duration(second+1) * time.Second)
			}
		}
		named, want := map[string]*report.Report{}, &report.Report{}
		for i, m := range meters {
			m.RecordGauges([]float64{5}, nil)
			p := m.Finish(schedule.Duration, true)
			if p.Started = startAt(); i == 0 {
				p.Sharing, want.Phases = report.SharedOut, []*report.Phase{p}
				continue
			}
			require.Empty(t, p.Thresholds)
			var err error
			named[fileOf(i-1)], err = report.ReadJSON(bytes.NewReader(jsonOf(t, partOf(i-1, count, p))))
			require.NoError(t, err)
		}
		whole, err := parts.Merge(named)
		require.NoError(t, err)
		require.JSONEq(t, string(jsonOf(t, want)), string(jsonOf(t, &report.Report{Phases: whole.Phases})), "seed %d", seed)
	}
}

// share is a phase of one op, which ran so many times a second, and started so long after the others.
func share(name string, perSecond, seconds int, rate float64, late time.Duration) *report.Phase {
	took := time.Duration(seconds) * time.Second
	m := meter.New(meter.Spec{
		Phase: &plan.Phase{Name: name, Ops: []*plan.Op{{Name: "get"}}}, Sharing: report.SharedOut,
		Schedule: plan.Schedule{Ops: 1 << 40, Concurrency: 1, Rate: rate, Duration: took},
	}, nil)
	for second := range seconds {
		for i := range perSecond {
			m.Shard(0).Record(0, time.Duration(1+i)*time.Microsecond, 0, 1)
		}
		m.Tick(time.Duration(second+1) * time.Second)
	}
	p := m.Finish(took, true)
	p.Started = startAt().Add(late)
	return p
}

func merge(t *testing.T, all ...*report.Report) *report.Report {
	t.Helper()
	named := map[string]*report.Report{}
	for i, r := range all {
		named[fileOf(i)] = r
	}
	whole, err := parts.Merge(named)
	require.NoError(t, err)
	return whole
}

func TestRatesAreTakenOverTheSpanOfTheWhole(t *testing.T) {
	two := func(rate float64, seconds int, late time.Duration) *report.Phase {
		return merge(t, partOf(0, 2, share("a", 10, seconds, rate, 0)), partOf(1, 2, share("a", 10, seconds, rate, late))).Phases[0]
	}
	onTime := two(10, 4, 3*time.Millisecond)
	assert.Equal(t, []any{20.0, 20.0, false}, []any{onTime.TargetRate, onTime.AchievedRate, onTime.Behind})
	for _, rate := range []float64{0, 10} {
		late := two(rate, 4, time.Second)
		assert.Equal(t, []any{5.0, 16.0, rate > 0}, []any{late.Seconds, late.AchievedRate, late.Behind})
		var rates []float64
		for _, in := range late.Timeline {
			rates = append(rates, in.Rate)
		}
		assert.Equal(t, []float64{10, 20, 20, 20, 10}, rates)
	}
	for _, long := range []*report.Phase{two(0, 2100, 0), two(0, 4, 1000*time.Hour)} {
		var count uint64
		var seconds float64
		for _, in := range long.Timeline {
			count, seconds = count+in.Count, seconds+in.Seconds
		}
		assert.LessOrEqual(t, len(long.Timeline), 2050)
		assert.Equal(t, []any{long.Count, long.Seconds, long.Response.Max}, []any{count, seconds, long.Timeline[0].Response.Max})
	}
}

func TestPhasesAreMatchedHoweverTheyStand(t *testing.T) {
	schema := share("schema", 1, 1, 0, 0)
	schema.Sharing = report.Once
	whole := merge(t,
		partOf(0, 2, schema, share("a", 2, 1, 0, 0), share("b", 3, 1, 0, 0), share("a", 4, 1, 0, 0)),
		partOf(1, 2, share("b", 30, 1, 0, 0), share("a", 20, 1, 0, 0), share("a", 40, 1, 0, 0)))
	var got []string
	for _, p := range whole.Phases {
		got = append(got, fmt.Sprint(p.Name, " ", p.Count, p.Complete))
	}
	assert.Equal(t, []string{"schema 1 true", "a 22 true", "b 33 true", "a 44 true"}, got)
	assert.True(t, whole.Held())
}

func TestWhatEndedAShardEndsTheWhole(t *testing.T) {
	with := func(change func(*report.Report)) *report.Report {
		short := partOf(1, 2, share("a", 1, 1, 0, 0))
		change(short)
		return merge(t, partOf(0, 2, share("a", 1, 1, 0, 0), share("b", 1, 1, 0, 0)), short)
	}
	failed := with(func(r *report.Report) { r.Error, r.Phases[0].Complete = "it broke", false })
	assert.Equal(t, "shard 1: it broke", failed.Error)
	assert.False(t, failed.Phases[0].Complete || failed.Phases[1].Complete)
	assert.True(t, with(func(r *report.Report) { r.Interrupted = true }).Interrupted)

	stopped := with(func(r *report.Report) {
		p := r.Phases[0]
		p.Complete, p.Stopped, p.Faults = false, "too slow", []string{"stopped: too slow"}
	})
	assert.Equal(t, []string{"stopped: shard 1: too slow"}, stopped.Phases[0].Faults)
	assert.Empty(t, stopped.Phases[1].Faults)

	silent := with(func(r *report.Report) { r.Shard.LateSeconds = 2.5 })
	assert.Equal(t, []string{"shard 1 did not run its share"}, silent.Phases[1].Faults)
	assert.Equal(t, &report.Merged{Shards: 2, Latest: 1, LateSeconds: 2.5}, silent.Merged)
}

func TestAWholeThatMeasuredNothingFails(t *testing.T) {
	idle := partOf(0, 2, share("a", 0, 1, 0, 0))
	assert.Empty(t, merge(t, idle, partOf(1, 2, share("a", 1, 1, 0, 0))).Error)
	assert.Contains(t, merge(t, idle, partOf(1, 2, share("a", 0, 1, 0, 0))).Error, "phase 'a': nothing was measured")
}

func TestWarningsNameTheirShardAndStayFew(t *testing.T) {
	var all []*report.Report
	for i := range 20 {
		p := share("a", 1, 1, 0, 0)
		p.Warnings = []string{"it kept its rate", fmt.Sprintf("shard %d/20 was late", i)}
		all = append(all, partOf(i, 20, p))
	}
	got := merge(t, all...).Phases[0].Warnings
	assert.Equal(t, []string{"shard 0: it kept its rate", "shard 0/20 was late", "shard 1/20 was late"}, got[:3])
	assert.Equal(t, []string{"the parts have 11 more warnings"}, got[10:])
}

func TestPartsThatDoNotBelongAreNamed(t *testing.T) {
	const stray = "part-0.json is not of the same run as part-2.json: "
	for want, change := range map[string]func(r *report.Report){
		"part-0.json is no part: its run":                           func(r *report.Report) { r.Shard = nil },
		"part-0.json is no part: it is the result of an earlier":    func(r *report.Report) { r.Shard, r.Merged = nil, &report.Merged{} },
		"part-0.json is of shard 3/3":                               func(r *report.Report) { r.Shard.Index = 3 },
		"1/3 is doubled: it is in both part-0.json and part-1.json": func(r *report.Report) { r.Shard.Index = 1 },
		stray + "its workload, a file":                              func(r *report.Report) { r.Shard.Identity = "x" },
		stray + `its workload is "bank"`:                            func(r *report.Report) { r.Shard.Identity, r.Workload = "x", "bank" },
		stray + `its param "users" is unset, not "7"`:               func(r *report.Report) { r.Params = nil },
		stray + "it is one of 4 shards, not of 3":                   func(r *report.Report) { r.Shard.Count = 4 },
		stray + "its start time is unset, not 2030-01-02T03:04:05Z": func(r *report.Report) { r.Shard.StartAt = time.Time{} },
		"part-0.json: phase 'a': it has no histograms":              func(r *report.Report) { r.Phases[0].Tally = nil },
		"part-0.json: phase 'a': its histograms have format 9":      func(r *report.Report) { r.Phases[0].Tally = []byte(`{"format": 9}`) },
		"part-0.json: phase 'a': its histograms do not agree":       func(r *report.Report) { r.Phases[0].Ops[0].Count++ },
		"other ops, gauges or thresholds than in part-0.json":       func(r *report.Report) { r.Phases[0].Ops[0].Name = "put" },
	} {
		named := map[string]*report.Report{}
		for i := range 3 {
			named[fileOf(i)] = partOf(i, 3, share("a", 2, 1, 0, 0))
		}
		change(named[fileOf(0)])
		_, err := parts.Merge(named)
		assert.ErrorContains(t, err, want)
	}
	_, err := parts.Merge(map[string]*report.Report{"a": partOf(0, 3), "b": partOf(2, 3)})
	require.EqualError(t, err, "the part of shard 1/3 is missing")
	_, err = parts.Merge(map[string]*report.Report{"a": partOf(1, 1<<30)})
	require.ErrorContains(t, err, "10/1073741824 and 1073741813 more are missing")
}

func TestADamagedTallyDoesNotPanic(t *testing.T) {
	random, refused := rand.New(rand.NewPCG(3, 4)), 0
	p := share("a", 20, 3, 20, 0)
	for range 500 {
		damaged := *p
		damaged.Tally = slices.Clone(p.Tally)
		damaged.Tally[random.IntN(len(p.Tally))] = "019-/Az"[random.IntN(7)]
		if _, err := parts.Merge(map[string]*report.Report{"a": partOf(0, 1, &damaged)}); err != nil {
			refused++
		}
	}
	assert.Greater(t, refused, 250)
}

func TestAnEditedPartIsRefused(t *testing.T) {
	text := jsonOf(t, partOf(0, 1, share("a", 20, 1, 0, 0)))
	for old, edited := range map[string]string{`"errors": 0`: `"errors": 1`, `"checksum"`: `"sum"`, `"shard"`: `"was"`} {
		_, err := report.ReadJSON(bytes.NewReader(bytes.Replace(text, []byte(old), []byte(edited), 1)))
		require.ErrorContains(t, err, "the part was changed", old)
	}
	respelled := strings.NewReplacer("\n", "\r\n\t", `"shop"`, `"\u0073hop"`, `"achieved_rate": 20`, `"achieved_rate": 2.0e1`).Replace(string(text))
	resaved, err := report.ReadJSON(strings.NewReader("\ufeff" + respelled))
	require.NoError(t, err)
	assert.Equal(t, text, jsonOf(t, resaved))
}
