package actors_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// onFakeClock runs a subtest in which time passes only while all its goroutines wait.
func onFakeClock(t *testing.T, name string, f func(t *testing.T)) {
	t.Helper()
	t.Run(name, func(t *testing.T) { synctest.Test(t, f) })
}

func runWhole(t *testing.T, d *echo, src string) *report.Report {
	t.Helper()
	figures, err := start(t, nil).RunWorkload(t.Context(), loadOf(t, d, src))
	require.NoError(t, err)
	return figures
}

func taking(d time.Duration) *echo {
	return &echo{answer: func(context.Context, string) (string, error) {
		time.Sleep(d)
		return "", nil
	}}
}

func TestARateFollowsItsWires(t *testing.T) {
	onFakeClock(t, "written by the host, and then overruled", func(t *testing.T) {
		d := &echo{}
		run := startLoad(t, start(t, nil).Root(), "w", loadOf(t, d, `
bindings: "extern visits: f64 = 0\npages := visits * 2"
phases: {p: {rate: "{pages}", concurrency: 3, duration: 6s, ops: {o: "{cycle}"}}}`))
		assert.Empty(t, d.sentAfter(time.Second), "a rate of 0 pauses")
		phase, sent := find(t, run.Scope(), "p"), 0
		for _, step := range []struct {
			scope *actors.Scope
			wire  string
			value any
			ops   int
		}{
			{run.Scope(), "visits", 50, 100}, {phase, "target_rate", 30, 30}, {run.Scope(), "visits", 10, 30},
			{phase, "target_rate", -1, 30}, {phase, "target_rate", nil, 20},
		} {
			require.NoError(t, step.scope.SetWire(step.wire, step.value))
			sent += step.ops
			assert.InDelta(t, sent, len(d.sentAfter(time.Second)), 1)
		}
		figures, err := run.Wait()
		require.NoError(t, err)
		assertEachCycleOnce(t, d.sent)
		p := figures.Phases[0]
		assert.Equal(t, []float64{210, 35, 35, 0}, []float64{float64(p.Count), p.TargetRate, p.AchievedRate, p.Response.Max})
		assert.True(t, figures.Held() && !p.Behind)
		assert.Contains(t, p.Warnings[0], "target_rate must be")
	})
	onFakeClock(t, "written by another phase", func(t *testing.T) {
		figures := runWhole(t, &echo{}, `
bindings: "shared level := 0"
scenarios: {default: [{parallel: [load, raise]}]}
phases:
	load: {rate: "{level}", duration: 3s, ops: {o: x}}
	raise: {rate: 1, cycles: 3, bindings: "level := level + 10", ops: {o: y}}`)
		assert.InDelta(t, 60, figures.Phases[0].Count, 1)
	})
	onFakeClock(t, "a constant 0 is no pacing", func(t *testing.T) {
		figures := runWhole(t, &echo{}, `
params: {none: 0, target_rate: 5}
phases:
	swept: {for_each: "r in 0, 10", rate: "{r}", cycles: 10, ops: {o: x}}
	param: {rate: "{none}", cycles: 10, ops: {o: x}}
	own: {rate: "{target_rate * 2}", cycles: 10, ops: {o: x}}`)
		for i, rate := range []float64{0, 10, 0, 10} {
			assert.Equal(t, rate, figures.Phases[i].TargetRate)
		}
	})
}

func TestStages(t *testing.T) {
	onFakeClock(t, "ops are the area under the rate", func(t *testing.T) {
		d := &echo{}
		run := startLoad(t, start(t, nil).Root(), "w", loadOf(t, d, `
phases:
	p:
		stages: [{duration: 2s, rate: 100}, {duration: 0s, rate: 0}, {duration: 1s}, {duration: 0s, rate: 301}, {duration: 1s, rate: 0}]
		ops: {o: "{cycle}"}`))
		time.Sleep(time.Second - time.Microsecond)
		for i, ops := range []int{25, 100, 100, 251} {
			assert.Len(t, d.sentAfter(time.Duration(min(i, 1))*time.Second), ops)
		}
		figures, err := run.Wait()
		require.NoError(t, err)
		assertEachCycleOnce(t, d.sent)
		assert.Equal(t, 4.0, figures.Phases[0].Seconds)
		assert.False(t, figures.Phases[0].Behind)
	})
	onFakeClock(t, "a backlog carries on", func(t *testing.T) {
		p := runWhole(t, taking(100*time.Millisecond),
			`phases: {p: {rate: 20, stages: [{duration: 1s, rate: 20}, {duration: 0s, rate: 0}, {duration: 2s}], ops: {o: x}}}`).Phases[0]
		assert.Equal(t, []float64{20, 1050}, []float64{float64(p.Count), p.Response.Max})
	})
	onFakeClock(t, "of concurrency", func(t *testing.T) {
		rt, d := start(t, nil), taking(10*time.Millisecond)
		run := startLoad(t, rt.Root(), "w", loadOf(t, d, `
phases:
	p:
		stages: [{duration: 1s}, {duration: 10s, concurrency: 10}, {duration: 5s, concurrency: 0}, {duration: 1s}]
		ops: {o: "{cycle}"}`))
		assert.Empty(t, d.sentAfter(995*time.Millisecond))
		for _, fibers := range []int{5, 10} {
			d.sentAfter(5 * time.Second)
			assert.Equal(t, fibers, rt.Live().Fibers)
		}
		sent := len(d.sentAfter(5100 * time.Millisecond))
		_, err := run.Wait()
		require.NoError(t, err)
		assert.Len(t, d.sent, sent)
		assert.InEpsilon(t, 7500, sent, 0.02)
		assertEachCycleOnce(t, d.sent)
	})
	for _, rest := range []string{"", ", {duration: 1s}"} {
		onFakeClock(t, "of concurrency down to 0, amid a stanza"+rest, func(t *testing.T) {
			began, d := time.Now(), &echo{answer: func(context.Context, string) (string, error) {
				time.Sleep(70 * time.Millisecond)
				return `{"id": 1}`, nil
			}}
			p := runWhole(t, d, `
phases:
	p:
		concurrency: 4
		warmup: 1s
		stages: [{duration: 1s, concurrency: 0}`+rest+`]
		ops: {a: {stmt: x, capture: {id: /id}}, b: "{id}"}`).Phases[0]
			assert.Less(t, time.Since(began), 3100*time.Millisecond, "it does not wait for the grace")
			assert.Zero(t, p.TargetRate)
			assert.False(t, p.Behind)
		})
	}
	onFakeClock(t, "poisson", func(t *testing.T) {
		var runs [2][]time.Duration
		for i := range runs {
			began := time.Now()
			d := &echo{answer: func(context.Context, string) (string, error) {
				runs[i] = append(runs[i], time.Since(began))
				return "", nil
			}}
			assert.True(t, runWhole(t, d, `phases: {p: {rate: 10, duration: 5s, arrivals: poisson, ops: {o: x}}}`).Held())
		}
		require.Len(t, runs[0], 50)
		assert.Equal(t, runs[0], runs[1])
		assert.NotEqual(t, runs[0][1]-runs[0][0], runs[0][2]-runs[0][1])
	})
}

func TestPhasesSideBySide(t *testing.T) {
	onFakeClock(t, "parallel", func(t *testing.T) {
		began := time.Now()
		run := startLoad(t, start(t, nil).Root(), "w", loadOf(t, &echo{}, `
scenarios: {default: [{parallel: [long, {phases: [short, short]}, long]}, last]}
phases:
	long: {rate: 10, duration: 5s, ops: {o: x}}
	short: {rate: 10, duration: 2s, ops: {o: x}}
	last: {ops: {o: x}}`))
		assert.Equal(t, "/w/parallel/sequence/short", find(t, run.Scope(), "short").Path())
		find(t, run.Scope(), "long-2")
		figures, err := run.Wait()
		require.NoError(t, err)
		assert.Len(t, figures.Phases, 5)
		assert.Equal(t, 5*time.Second, time.Since(began))
	})
	onFakeClock(t, "a daemon ends with its later siblings", func(t *testing.T) {
		d := &echo{}
		figures := runWhole(t, d, `
bindings: "shared token := 0"
scenarios: {default: [{set: {n: 1}, phases: [refresh, use, use]}, after]}
phases:
	refresh: {daemon: true, rate: 0.3, bindings: "token := token + 1", ops: {o: refresh}}
	use: {rate: 0.25, duration: 4s, ops: {o: use}}
	after: {rate: 0.1, cycles: 2, ops: {o: "{token}"}}`)
		assert.Equal(t, []string{"3", "3"}, d.sent[5:])
		assert.True(t, figures.Phases[0].Complete && figures.Held() && !figures.Interrupted)
	})
	onFakeClock(t, "a daemon may have a warm-up", func(t *testing.T) {
		figures := runWhole(t, &echo{}, `
phases:
	refresh: {daemon: true, rate: 1, warmup: 2s, ops: {o: x}}
	use: {rate: 2, duration: 4500ms, ops: {o: x}}`)
		assert.EqualValues(t, 3, figures.Phases[0].Count)
	})
	onFakeClock(t, "a daemon alone is an ordinary phase", func(t *testing.T) {
		assert.EqualValues(t, 1, runWhole(t, &echo{}, `phases: {refresh: {daemon: true, ops: {o: x}}}`).Phases[0].Count)
	})
	onFakeClock(t, "an error in one lets the others finish their ops", func(t *testing.T) {
		d := &echo{answer: func(ctx context.Context, stmt string) (string, error) {
			if time.Sleep(time.Second); stmt == "bad" {
				return "", errors.New("no")
			}
			time.Sleep(time.Second)
			return "", ctx.Err()
		}}
		figures, err := start(t, nil).RunWorkload(t.Context(), loadOf(t, d, `
scenarios: {default: [{parallel: [good, bad]}, good]}
phases: {good: {duration: 1h, ops: {o: good}}, bad: {ops: {o: bad}}}`))
		require.ErrorContains(t, err, "phase 'bad'")
		require.Len(t, figures.Phases, 2)
		assert.Equal(t, []uint64{1, 0}, []uint64{figures.Phases[0].Count, figures.Phases[0].Errors})
	})
}

func TestStopRules(t *testing.T) {
	// From cycle 30 on, which is the fourth second, ops are slow and fail.
	for _, c := range []struct {
		keys    string
		ops     uint64
		stopped string
		passes  bool
	}{
		{keys: `stop_when: ["errors > 5%"]`, ops: 40, stopped: "errors > 5% (measured 2"},
		{keys: `stop_when: ["o.errors >= 15", "rate < 5"]`, ops: 50, stopped: "o.errors >= 15"},
		{keys: `errors: counter, stop_when: "p50 > 10ms"`, ops: 70, stopped: "p50 > 10ms"},
		{keys: `cycles: 35, stop_when: ["errors > 5%"]`, ops: 35, stopped: "errors > 5%"},
		{keys: `error_rate_max: 0.1`, ops: 50, stopped: "error_rate_max: 0.1"},
		{keys: `cycles: 40, error_rate_max: 0.1`, ops: 40, stopped: "error_rate_max: 0.1"},
		{keys: `stop_when: [{when: "result_failure > 15", effect: stop}]`, ops: 50, stopped: "result_failure", passes: true},
		{keys: `bindings: "more := most + 3", stop_when: [{when: "cycles_total > more"}]`, ops: 20, stopped: "more"},
		{keys: `bindings: "most := most + 1", stop_when: [{when: "most > 27"}]`, ops: 20, stopped: "most"},
		{keys: `timeout: 1550ms`, ops: 16, stopped: "timeout of 1.55s"},
		{keys: `stop_when: [{when: "(cycles_total > 25) & (result_failure > most)"}]`, ops: 50, stopped: "cycles_total"},
		{keys: `stop_when: [{when: "elapsed_ms > 1500", effect: stop}]`, ops: 20, stopped: "elapsed_ms", passes: true},
		{keys: `stop_when: [{when: "errors > 99%"}]`, ops: 100, passes: true},
	} {
		onFakeClock(t, c.keys, func(t *testing.T) {
			d := &echo{answer: func(_ context.Context, stmt string) (string, error) {
				if stmt == "1" {
					time.Sleep(20 * time.Millisecond)
					return "", errors.New("no")
				}
				return "", nil
			}}
			figures := runWhole(t, d, `
bindings: "shared most := 12"
phases:
	p: {rate: 10, duration: 10s, `+c.keys+`, ops: {o: "{cycle >= 30}"}}
	next: {ops: {o: x}}`)
			p := figures.Phases[0]
			assert.InDelta(t, c.ops, p.Count, 1, "an op may be due just as the rules are judged")
			assert.Contains(t, p.Stopped, c.stopped)
			assert.Equal(t, []bool{c.passes, c.passes, false}, []bool{figures.Held(), figures.NotRun == 0, figures.Interrupted})
		})
	}
	for fibers, keepsUp := range map[int]bool{1: false, 40: true} {
		onFakeClock(t, fmt.Sprint("the rate of a stopped phase, with fibers: ", fibers), func(t *testing.T) {
			p := runWhole(t, taking(1500*time.Millisecond), fmt.Sprintf(`
phases:
	p:
		rate: 20
		concurrency: %d
		duration: 1h
		stop_when: [{when: "elapsed_ms > 500", effect: stop}]
		thresholds: ["rate > 15"]
		ops: {o: x}`, fibers)).Phases[0]
			assert.Equal(t, []bool{keepsUp, keepsUp}, []bool{p.Held(), !p.Behind})
		})
	}
	onFakeClock(t, "a server that hangs", func(t *testing.T) {
		began, d := time.Now(), &echo{answer: func(ctx context.Context, _ string) (string, error) {
			<-ctx.Done()
			return "", ctx.Err()
		}}
		p := runWhole(t, d, `phases: {p: {rate: 10, duration: 1h, grace: 2s, stop_when: ["rate < 5"], ops: {o: x}}}`).Phases[0]
		assert.Equal(t, 3*time.Second, time.Since(began))
		assert.Equal(t, []uint64{1, 0}, []uint64{p.Errors, p.Missed})
	})
}

// queueing is a server that takes one op at a time, and so many in a second.
func queueing(capacity float64, overloads *atomic.Int64) *echo {
	var mu sync.Mutex
	var free time.Time
	return &echo{answer: func(context.Context, string) (string, error) {
		mu.Lock()
		wait := max(time.Until(free), 0) + time.Duration(float64(time.Second)/capacity)
		free = time.Now().Add(wait)
		mu.Unlock()
		if time.Sleep(wait); overloads != nil && wait > 100*time.Millisecond {
			overloads.Add(1)
			return "", errors.New("overloaded")
		}
		return "", nil
	}}
}

func TestASearchFindsTheCapacity(t *testing.T) {
	const source = `phases: {p: {search: {rate: 10..200}, duration: 20s, concurrency: 32, thresholds: ["p99 < 110ms"], ops: {o: "{cycle}"}}}`
	for capacity, found := range map[float64]float64{5: 0, 10.1: 10, 70: 70, 500: 200} {
		onFakeClock(t, fmt.Sprint(capacity), func(t *testing.T) {
			d := queueing(capacity, nil)
			figures := runWhole(t, d, source)
			require.Len(t, figures.Searches, 1)
			s := figures.Searches[0]
			assert.LessOrEqual(t, math.Abs(s.Rate-found), 0.05*found)
			assert.Equal(t, found > 0, figures.Held())
			assert.Len(t, slices.Compact(slices.Sorted(slices.Values(d.sent))), len(d.sent), "no step repeats another's cycles")
			for _, p := range figures.Phases {
				assert.Equal(t, p.TargetRate <= s.Rate, p.Held())
				if p.TargetRate > 1.1*capacity {
					assert.Contains(t, p.Stopped, "could no longer hold")
				}
			}
		})
	}
	onFakeClock(t, "errors miss a step", func(t *testing.T) {
		var overloads atomic.Int64
		figures := runWhole(t, queueing(70, &overloads), strings.Replace(source, "110ms", "1h", 1))
		assert.InEpsilon(t, 70, figures.Searches[0].Rate, 0.05)
		assert.Positive(t, overloads.Load())
	})
	onFakeClock(t, "so do those of an op that no threshold names", func(t *testing.T) {
		figures := runWhole(t, queueing(70, new(atomic.Int64)),
			`phases: {p: {search: {rate: 10..200}, duration: 20s, thresholds: ["a.errors < 1%"], ops: {a: x, b: y}}}`)
		assert.InEpsilon(t, 70, figures.Searches[0].Rate, 0.05)
	})
}

func TestShapingThatCannotWorkIsRefused(t *testing.T) {
	for keys, want := range map[string]string{
		`stages: [{duration: 1s, rate: 5}], duration: 2s`:            "cannot go with",
		`stages: [{rate: 5}]`:                                        "needs a 'duration'",
		`stages: [{duration: 0s, rate: 5}]`:                          "take no time",
		`stages: [{duration: 1s, rate: fast}]`:                       "'rate' must be",
		`stages: [{duration: 1s, target: 5}]`:                        "target",
		`stages: [{duration: 1s}]`:                                   "'rate' or a 'concurrency'",
		`arrivals: poisson`:                                          "needs a rate",
		`rate: 1, arrivals: bursty`:                                  "even or poisson",
		`search: {rate: 9..1}, duration: 1s, thresholds: [p99 < 1s]`: "lowest and the highest",
		`search: {rate: 1..9}, duration: 1s`:                         "needs 'thresholds'",
		`search: {rate: 1..9}, thresholds: [p99 < 1s]`:               "needs a 'duration'",
		`stop_when: [{when: "nothing > 1"}]`:                         "nothing",
		`stop_when: [{when: "errors > 1", effect: explode}]`:         "fail or stop",
		`stop_when: ["errors < 1%"]`:                                 "is true of a phase that is well",
		`error_rate_max: 5`:                                          "from 0 to 1",
		`stop_when: [{when: "cycle > 5"}]`:                           "'cycles_total' counts",
		`daemon: true, for_each: "_k in 1, 2"`:                       "never leave the first step",
		`bindings: "id := cycle * 2", stop_when: [{when: "id > 5"}]`: "each op has its own 'id'",
		`daemon: maybe`:                                              "true or false",
	} {
		l := loadOf(t, &echo{}, "ops: {o: x}")
		var err error
		l.Workload, err = workload.Load("w.yaml", []byte("phases: {p: {adapter: test, "+keys+", ops: {o: x}}}"), workload.Options{})
		if err == nil {
			_, err = start(t, nil).RunWorkload(t.Context(), l)
		}
		require.ErrorContains(t, err, want, keys)
		assert.ErrorContains(t, err, "w.yaml:1:", keys)
	}
}
