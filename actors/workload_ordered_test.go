package actors_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// visitor is an echo that keeps what each session sent between two calls of StartStanza.
type visitor struct {
	*echo
	mu     sync.Mutex
	visits []*[]string
}

type visitorSession struct {
	echoSession
	driver *visitor
	visit  *[]string
}

func (v *visitor) Open(_ context.Context, ops []*workload.Op) (driver.Session, error) {
	return &visitorSession{echoSession: echoSession{v.echo, ops}, driver: v}, nil
}

func (s *visitorSession) StartStanza() {
	s.driver.mu.Lock()
	defer s.driver.mu.Unlock()
	s.visit = new([]string)
	s.driver.visits = append(s.driver.visits, s.visit)
}

func (s *visitorSession) Do(ctx context.Context, op int, args []kernel.Value) (driver.Reply, error) {
	*s.visit = append(*s.visit, s.ops[op].Name)
	reply, err := s.echoSession.Do(ctx, op, args)
	reply.Traffic = driver.Traffic{Sent: 10, Received: 100, Connections: 1, Connecting: time.Millisecond, FirstByte: 2 * time.Millisecond}
	return reply, err
}

// shapes counts the visits by the names of their ops.
func (v *visitor) shapes() map[string]int {
	shapes := map[string]int{}
	for _, visit := range v.visits {
		shapes[strings.Join(*visit, "")]++
	}
	return shapes
}

// visitOf is a phase whose stanza thinks for longer than the default grace.
func visitOf(keys string) string {
	return `phases: {p: {ordered: true, ` + keys + `, ops: {a: "a {cycle}", b: {stmt: "b {cycle}", delay: 6s}, c: {stmt: "c {cycle}", delay: 1s}}}}`
}

func runVisits(t *testing.T, e *echo, src string) (*visitor, *report.Report) {
	t.Helper()
	d := &visitor{echo: e}
	figures, err := start(t, nil).RunWorkload(t.Context(), loadOf(t, d, src))
	require.NoError(t, err)
	return d, figures
}

func TestAnOrderedStanzaIsWhole(t *testing.T) {
	for keys, want := range map[string]struct{ sent, measured int }{
		"cycles: 5, concurrency: 3":                                                                                        {5, 5},
		"duration: 8s, concurrency: 3":                                                                                     {6, 6},
		"duration: 8s, warmup: 1s, concurrency: 3":                                                                         {6, 3},
		"duration: 2s, rate: 10, concurrency: 9":                                                                           {7, 7},
		"cycles: 7, rate: 10, concurrency: 9":                                                                              {7, 7},
		"duration: 2s, warmup: 1s, rate: 10, concurrency: 10":                                                              {10, 6},
		"duration: 5s, rate: 9, arrivals: poisson, concurrency: 40":                                                        {},
		"rate: 10, concurrency: 9, stages: [{duration: 1s}, {duration: 0s, rate: 0}, {duration: 20s}]":                     {4, 4},
		"concurrency: 4, stages: [{duration: 1s}, {duration: 0s, concurrency: 1}, {duration: 10s}]":                        {5, 5},
		"duration: 1h, rate: 10, concurrency: 40, stop_when: {when: cycles_total > 5, effect: stop}":                       {},
		"rate: 10, concurrency: 40, stages: [{duration: 1h, rate: 99}], stop_when: {when: cycles_total > 5, effect: stop}": {},
	} {
		onFakeClock(t, keys, func(t *testing.T) {
			d, figures := runVisits(t, taking(10*time.Millisecond), visitOf(keys))
			p := figures.Phases[0]
			if want.sent == 0 {
				want.sent, want.measured = len(d.visits), len(d.visits)
			}
			assert.Equal(t, map[string]int{"abc": want.sent}, d.shapes())
			assert.Equal(t, []int{3 * want.measured, want.measured}, []int{int(p.Count), int(p.Stanza.Count)})
			assert.InDelta(t, 30, p.Stanza.Response.Max, 0.01, "think time is no latency")
			assert.InDelta(t, 10, p.Response.Max, 0.01)
			assert.False(t, p.Behind)
			assert.True(t, figures.Held(), p.Faults)
		})
	}
	onFakeClock(t, "a drain", func(t *testing.T) {
		d := &visitor{echo: &echo{}}
		run := startLoad(t, start(t, nil).Root(), "w", loadOf(t, d, visitOf("duration: 1h, concurrency: 3")))
		time.Sleep(time.Second)
		run.Drain()
		_, err := run.Wait()
		require.NoError(t, err)
		assert.Equal(t, map[string]int{"abc": 3}, d.shapes())
	})
	onFakeClock(t, "a rule that fails the run", func(t *testing.T) {
		d, figures := runVisits(t, taking(10*time.Millisecond), visitOf("duration: 1h, concurrency: 3, stop_when: stanza.p50 > 20ms"))
		assert.Equal(t, map[string]int{"abc": 6}, d.shapes())
		assert.False(t, figures.Held())
	})
}

func TestAnErrorThatStopsTheRunLetsOtherStanzasEnd(t *testing.T) {
	for src, want := range map[string]map[string]int{
		visitOf("duration: 1h, concurrency: 3"):            {"a": 1, "abc": 2},
		visitOf("cycles: 99, rate: 30, concurrency: 9"):    {"a": 1, "abc": 3},
		visitOf("duration: 1h, concurrency: 3, grace: 1s"): {"a": 3},
	} {
		onFakeClock(t, src, func(t *testing.T) {
			d := &visitor{echo: &echo{answer: func(_ context.Context, stmt string) (string, error) {
				if stmt == "a 3" {
					time.Sleep(250 * time.Millisecond)
					return "", errors.New("no")
				}
				return "", nil
			}}}
			figures, err := start(t, nil).RunWorkload(t.Context(), loadOf(t, d, src))
			require.ErrorContains(t, err, "op 'a', cycle 3")
			assert.Equal(t, want, d.shapes())
			p := figures.Phases[0]
			assert.EqualValues(t, len(d.visits), p.Stanza.Count)
			assert.False(t, p.Complete)
			assert.Empty(t, p.Stopped)
		})
	}
}

func TestWhatTheGraceCutsIsCounted(t *testing.T) {
	onFakeClock(t, "a grace that is given", func(t *testing.T) {
		_, figures := runVisits(t, &echo{}, visitOf("duration: 1s, grace: 1s, concurrency: 2"))
		p := figures.Phases[0]
		assert.Equal(t, []uint64{2, 4, 2, 2}, []uint64{p.Count, p.Missed, p.Stanza.Count, p.Stanza.Errors})
		assert.False(t, figures.Held())
	})
	onFakeClock(t, "too few fibers for the rate", func(t *testing.T) {
		d, figures := runVisits(t, &echo{}, visitOf("duration: 2s, rate: 15"))
		p := figures.Phases[0]
		assert.LessOrEqual(t, len(d.visits), 2)
		assert.Equal(t, map[string]int{"abc": len(d.visits)}, d.shapes())
		assert.Equal(t, []uint64{30, 10}, []uint64{p.Count + p.Missed, p.Stanza.Count + p.Stanza.Missed})
		assert.True(t, p.Behind)
	})
}

func TestAFailureSkipsTheRestOfItsStanza(t *testing.T) {
	for name, fail := range map[string]func() error{
		"an error": func() error { return errors.New("no") },
		"a panic":  func() error { panic("no") },
	} {
		onFakeClock(t, name, func(t *testing.T) {
			d, figures := runVisits(t, &echo{answer: func(_ context.Context, stmt string) (string, error) {
				if stmt == "b 4" {
					return "", fail()
				}
				return "", nil
			}}, visitOf(`cycles: 4, concurrency: 2, thresholds: ["stanza.errors <= 25%", "stanza.errors < 1"]`))
			p := figures.Phases[0]
			assert.Equal(t, map[string]int{"abc": 3, "ab": 1}, d.shapes())
			assert.Equal(t, []uint64{11, 1, 1, 4, 1}, []uint64{p.Count, p.Errors, p.Ops[2].Skipped, p.Stanza.Count, p.Stanza.Errors})
			assert.Equal(t, []bool{true, false}, []bool{p.Thresholds[0].Held, p.Thresholds[1].Held})
		})
	}
}

func TestOrderedStanzasInAReplayAndADryRun(t *testing.T) {
	onFakeClock(t, "replay", func(t *testing.T) {
		d := &echo{}
		l := loadOf(t, d, visitOf("cycles: 9"))
		l.OnlyCycle = new(uint64(7))
		_, err := start(t, nil).RunWorkload(t.Context(), l)
		require.NoError(t, err)
		assert.Equal(t, []string{"a 6", "b 7", "c 8"}, d.sent)
	})
	onFakeClock(t, "dry run", func(t *testing.T) {
		var shown strings.Builder
		l, began := loadOf(t, &echo{}, visitOf("duration: 1h")), time.Now()
		l.DryRun = &shown
		_, err := start(t, nil).RunWorkload(t.Context(), l)
		require.NoError(t, err)
		assert.Equal(t, 102, strings.Count(shown.String(), "\n"))
		assert.Zero(t, time.Since(began))
	})
	for keys, want := range map[string]string{"start: 4": "such as 3", `bindings: "cursor r = range(0, 10)"`: "cursor's 10 cycles"} {
		_, err := runLoad(t, &echo{}, visitOf(keys), actors.Load{})
		assert.ErrorContains(t, err, want)
	}
}

func TestADelayHasAUnit(t *testing.T) {
	for delay, want := range map[string]time.Duration{
		"1m30s": 90 * time.Second, "0": 0, `"{think}"`: 250 * time.Millisecond, "think": 250 * time.Millisecond, `"{n}s"`: 2 * time.Second,
		`"{{n * 1.5 + cycle}}ms"`: 3 * time.Millisecond, "none": 0, `'"{n}m"'`: 2 * time.Minute,
		"cycle + 2.5": 2500 * time.Microsecond,
	} {
		onFakeClock(t, delay, func(t *testing.T) {
			began := time.Now()
			runWhole(t, &echo{}, "params: {think: 250ms, n: 2, none: 0}\nops: {a: {stmt: '{think} {n} {none}', delay: "+delay+"}}")
			assert.Equal(t, want, time.Since(began))
		})
	}
}

func TestADelayThatGivesABareNumberIsRefused(t *testing.T) {
	for delay, want := range map[string]string{
		"500 + cycle": `write "{{500 + cycle}}ms"`, "to_i64(cycle)": "needs a unit",
		"wait": "did not give a time", "wait * 1.5": "did not give a time",
	} {
		d := replying(`{"wait": 500}`)
		_, err := runLoad(t, d, "ops: {a: {stmt: x, capture: {wait: /wait}}, b: {stmt: y, delay: "+delay+"}}", actors.Load{})
		require.ErrorContains(t, err, want, delay)
		assert.NotContains(t, d.sent, "y")
	}
}

func TestThinkTimeMissesNoRate(t *testing.T) {
	for _, keys := range []string{
		"duration: 2s", "cycles: 20", "stages: [{duration: 2s, rate: 20}]", "duration: 1h, stop_when: {when: cycles_total > 5, effect: stop}",
	} {
		onFakeClock(t, keys, func(t *testing.T) {
			figures := runWhole(t, &echo{}, "phases: {p: {rate: 10, concurrency: 90, "+keys+", ops: {a: {stmt: x, delay: 7s}}}}")
			p := figures.Phases[0]
			assert.False(t, p.Behind)
			assert.Zero(t, p.Response.Max)
			assert.True(t, figures.Held(), p.Faults)
		})
	}
}

func TestAPollRepeatsAnOp(t *testing.T) {
	// The replies have 3 items, then 2, 1 and none.
	shrinking := func() *echo {
		left := 4
		return &echo{answer: func(context.Context, string) (string, error) {
			left = max(left-1, 0)
			return fmt.Sprint("[", strings.TrimSuffix(strings.Repeat("7,", left), ","), "]"), nil
		}}
	}
	for keys, want := range map[string]struct {
		polls, ms float64
		failure   string
	}{
		"poll: await_empty": {3, 3000, ""},
		"poll: {min_rows: 1, max_rows: 2, interval_ms: 50}":                          {1, 50, ""},
		"capture: {n: ':count'}, poll: {until: n == 1, interval: 7s}, verify: n < 2": {2, 14000, ""},
		"poll: {until: poll_count == 2}":                                             {1, 1000, ""},
		"poll: {until: poll_elapsed_ms > 1500}":                                      {2, 2000, ""},
		"poll: {until: count == 1}, verify: count == 0":                              {2, 2000, "VerifyFailed"},
		"capture: {n: ':count'}, poll: {until: n == 9, timeout: 1500ms}":             {2, 1500, "PollTimeout: 'n == 9' did not hold in 1.5s, at any of 3 polls (the reply has n = 1)"},
	} {
		onFakeClock(t, keys, func(t *testing.T) {
			d, figures := runVisits(t, shrinking(), "phases: {p: {cycles: 1, duration: 1s, errors: counter, ops: {a: {stmt: x, "+keys+"}}}}")
			op := figures.Phases[0].Ops[0]
			assert.Equal(t, []float64{1, want.polls, want.ms}, []float64{float64(op.Count), float64(op.Polls), op.Service.Max})
			assert.Equal(t, map[string]int{strings.Repeat("a", int(want.polls)+1): 1}, d.shapes())
			if want.failure == "" {
				assert.Empty(t, op.Failures)
			} else if assert.Len(t, op.Failures, 1) {
				assert.Contains(t, op.Failures[0].Name+": "+op.Failures[0].Message, want.failure)
			}
		})
	}
}

func TestTrafficIsCountedForEveryAttempt(t *testing.T) {
	onFakeClock(t, "retries", func(t *testing.T) {
		_, figures := runVisits(t, &echo{answer: func(context.Context, string) (string, error) {
			return "", &driver.Error{Name: "Busy", Retryable: true, Err: errors.New("no")}
		}}, visitOf("cycles: 2, tries: 2, errors: ignore"))
		assert.Equal(t, report.Traffic{Sent: 40, Received: 400, Connections: 4, ConnectSeconds: 0.004, Replies: 4, FirstByteSeconds: 0.008},
			figures.Phases[0].Traffic)
		var saved, summary, page strings.Builder
		require.NoError(t, figures.WriteJSON(&saved))
		read, err := report.ReadJSON(strings.NewReader(saved.String()))
		require.NoError(t, errors.Join(err, read.WriteSummary(&summary), read.WriteHTML(&page)))
		for _, text := range []string{summary.String(), page.String()} {
			assert.Contains(t, text, "p: 40B sent, 400B received, 4 new connections, mean connect 1ms, mean first byte 2ms")
			assert.Contains(t, text, "(stanza)")
		}
		read.Phases[0].Stanza.Response.P99 *= 2
		assert.Equal(t, []string{"p, stanza: p99 went from 100ms to 200ms"}, report.Compare(figures, read, 0.1).Regressions)
	})
}
