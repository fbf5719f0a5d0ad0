package remote_test

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/actors/remote"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// ledger keeps the values of the holes of each op that a worker sends. The first is the cycle.
type ledger struct {
	latency time.Duration

	mu       sync.Mutex
	entries  []entry
	inFlight int
}

type entry struct {
	fiber *clerk
	holes []string
	// inFlight counts the ops of all workers as this one started, itself included.
	inFlight int
}

// clerk is the driver of a ledger, and each of its sessions. It has no ledger on the coordinator.
type clerk struct{ *ledger }

func (c *clerk) Open(context.Context, []*workload.Op) (driver.Session, error) {
	return &clerk{c.ledger}, nil
}

func (*clerk) Close() error { return nil }

func (c *clerk) Do(_ context.Context, _ int, args []kernel.Value) (driver.Reply, error) {
	if c.ledger == nil {
		return driver.Reply{}, nil
	}
	e := entry{fiber: c}
	for _, v := range args {
		e.holes = append(e.holes, v.String())
	}
	c.mu.Lock()
	c.inFlight++
	e.inFlight = c.inFlight
	c.entries = append(c.entries, e)
	c.mu.Unlock()
	time.Sleep(c.latency)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.inFlight--
	return driver.Reply{}, nil
}

func (l *ledger) all() []entry {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.entries[:len(l.entries):len(l.entries)]
}

// await waits until the last n ops all satisfy a condition.
func (l *ledger) await(t *testing.T, n int, holds func(entry) bool) {
	t.Helper()
	require.Eventually(t, func() bool {
		all := l.all()
		for _, e := range all[max(len(all)-n, 0):] {
			if !holds(e) {
				return false
			}
		}
		return len(all) >= n
	}, 20*time.Second, 5*time.Millisecond)
}

// assertEachOnce checks that no cycle ran twice and, if whole is set, that none is missing.
func (l *ledger) assertEachOnce(t *testing.T, whole bool) {
	t.Helper()
	all, seen := l.all(), map[int]bool{}
	for _, e := range all {
		cycle := must(strconv.Atoi(e.holes[0]))
		require.False(t, seen[cycle], "cycle %d ran twice", cycle)
		require.False(t, whole && cycle >= len(all), "cycle %d ran, of %d in all", cycle, len(all))
		seen[cycle] = true
	}
}

// steered starts a workload on three workers, beneath a host's scope.
func steered(t *testing.T, l *ledger, hostSource, src string) (*actors.Runtime, *actors.Scope, *actors.Run) {
	t.Helper()
	t.Parallel()
	var addresses []string
	for range 3 {
		worker := must(remote.Listen(remote.WorkerConfig{Drivers: func(*link.Bundle) map[string]driver.Driver {
			return map[string]driver.Driver{"ledger": &clerk{l}}
		}}))
		t.Cleanup(func() { assert.NoError(t, worker.Close()) })
		addresses = append(addresses, worker.Addr())
	}
	pool := must(remote.Dial(t.Context(), remote.Config{Workers: addresses}))
	t.Cleanup(func() { assert.NoError(t, pool.Close()) })
	rt := must(actors.Start(nil))
	t.Cleanup(func() { assert.NoError(t, rt.Close()) })
	own := map[string]driver.Driver{"ledger": &clerk{}}
	w, err := workload.Load("w.yaml", []byte(strings.ReplaceAll(src, "\t", "  ")),
		workload.Options{Overrides: map[string]string{"adapter": "ledger"}, Adapters: driver.Adapters(own)})
	require.NoError(t, err)
	host := must(rt.Root().Child("host", hostSource))
	run, err := host.StartWorkload(t.Context(), "w", actors.Load{Workload: w, Drivers: own, Workers: pool.Workers()})
	require.NoError(t, err)
	return rt, host, run
}

func ended(t *testing.T, run *actors.Run) *report.Report {
	t.Helper()
	figures, err := run.Wait()
	require.NoError(t, err)
	return figures
}

func TestWorkersFollowStages(t *testing.T) {
	for name, c := range map[string]struct {
		phase string
		// ops is 0 if there is no rate to say how many there are.
		ops, fibers int
	}{
		"of rate":               {"concurrency: 4, stages: [{duration: 400ms, rate: 500}, {duration: 0s, rate: 0}, {duration: 200ms}]", 100, 4},
		"of concurrency":        {"stages: [{duration: 400ms, concurrency: 7}, {duration: 400ms, concurrency: 1}]", 0, 7},
		"of both":               {"rate: 200, stages: [{duration: 400ms, concurrency: 7}, {duration: 600ms, concurrency: 2}]", 200, 7},
		"down to no fibers":     {"concurrency: 5, stages: [{duration: 300ms}, {duration: 0s, concurrency: 0}, {duration: 700ms}]", 0, 5},
		"from no fibers at all": {"stages: [{duration: 200ms, concurrency: 0}, {duration: 0s, concurrency: 2}, {duration: 800ms}]", 0, 2},
	} {
		t.Run(name, func(t *testing.T) {
			l := &ledger{latency: time.Millisecond}
			_, _, run := steered(t, l, "", `phases: {p: {ops: {o: "{cycle}"}, `+c.phase+`}}`)
			p := ended(t, run).Phases[0]
			l.assertEachOnce(t, c.ops > 0)
			assert.Zero(t, p.Missed)
			assert.Equal(t, 3, p.Workers)
			assert.Len(t, l.all(), int(p.Count))
			if assert.Positive(t, p.Count); c.ops > 0 {
				assert.EqualValues(t, c.ops, p.Count)
			}
			for _, e := range l.all() {
				require.LessOrEqual(t, e.inFlight, c.fibers)
			}
		})
	}
}

func TestWorkersFollowTheTargets(t *testing.T) {
	l := &ledger{latency: 2 * time.Millisecond}
	rt, _, run := steered(t, l, "", `
bindings: "extern visits: f64 = 0"
phases: {p: {rate: "{visits}", concurrency: 6, cycles: 3000, bindings: 'r := control_u64("rate")', ops: {o: "{cycle} {r}"}}}`)
	time.Sleep(200 * time.Millisecond)
	assert.Empty(t, l.all(), "it starts paused")
	require.NoError(t, rt.Steer("host/w/visits", "2000"))
	l.await(t, 20, func(e entry) bool { return e.holes[1] == "2000" })
	require.NoError(t, rt.Steer("p/target_rate", "100"))
	l.await(t, 20, func(e entry) bool { return e.holes[1] == "100" })
	require.NoError(t, rt.Steer("p/target_concurrency", "1"))
	require.NoError(t, rt.Steer("p/target_rate", "none"))
	l.await(t, 50, func(e entry) bool { return e.holes[1] == "2000" && e.inFlight == 1 })
	require.NoError(t, rt.Steer("p/target_concurrency", "30"))
	require.NoError(t, rt.Steer("p/target_rate", "1M"))
	assert.EqualValues(t, 3000, ended(t, run).Phases[0].Count)
	l.assertEachOnce(t, true)
	assert.Len(t, l.all(), 3000)
}

func TestAnUnpacedPhaseTakesARateAndDropsIt(t *testing.T) {
	l := &ledger{latency: time.Millisecond}
	rt, _, run := steered(t, l, "", `phases: {p: {concurrency: 4, cycles: 5000, bindings: 'r := control_u64("rate")', ops: {o: "{cycle} {r}"}}}`)
	l.await(t, 20, func(entry) bool { return true })
	require.NoError(t, rt.Steer("p/target_rate", "0"))
	sent := -1
	require.Eventually(t, func() bool {
		before := sent
		sent = len(l.all())
		return sent == before
	}, 20*time.Second, 300*time.Millisecond)
	require.Less(t, sent, 5000)
	resumed := time.Now()
	require.NoError(t, rt.Steer("p/target_rate", "50"))
	l.await(t, 20, func(e entry) bool { return e.holes[1] == "50" })
	assert.LessOrEqual(t, len(l.all())-sent, 1+int(50*time.Since(resumed).Seconds()), "the cycles that were leased keep to the rate too")
	require.NoError(t, rt.Steer("p/target_rate", "none"))
	require.NoError(t, rt.Steer("p/target_concurrency", "50"))
	assert.EqualValues(t, 5000, ended(t, run).Phases[0].Count)
	l.assertEachOnce(t, true)
}

func TestAnUnpacedPhaseEndsAtARateWithEveryCycleRun(t *testing.T) {
	for name, ops := range map[string]string{"ops": `ops: {o: "{cycle}"}`, "stanzas": `ordered: true, ops: {a: "{cycle}", b: "{cycle}", c: "{cycle}"}`} {
		t.Run(name, func(t *testing.T) {
			l := &ledger{latency: time.Millisecond}
			rt, _, run := steered(t, l, "", `phases: {p: {concurrency: 4, cycles: 1800, `+ops+`}}`)
			l.await(t, 200, func(entry) bool { return true })
			for _, rate := range []string{"100", "none", "0", "4000"} {
				require.NoError(t, rt.Steer("p/target_rate", rate))
				time.Sleep(70 * time.Millisecond)
			}
			ended(t, run)
			l.assertEachOnce(t, true)
			assert.Zero(t, len(l.all())%1800)
		})
	}
}

func TestAnUnpacedTimedPhaseLeavesNoCycleOut(t *testing.T) {
	l := &ledger{latency: time.Millisecond}
	_, _, run := steered(t, l, "", `phases: {p: {concurrency: 7, duration: 700ms, ops: {o: "{cycle}"}}}`)
	p := ended(t, run).Phases[0]
	assert.Len(t, l.all(), int(p.Count))
	l.assertEachOnce(t, true)
}

func TestWritesReachWorkersInOrder(t *testing.T) {
	l := &ledger{latency: 50 * time.Microsecond}
	_, host, run := steered(t, l, "shared a := 0\nextern base: u64 = 0\nb := base + 0", `
bindings: "shared c := 0"
phases: {p: {concurrency: 6, duration: 1h, ops: {o: "{cycle} {a} {b} {c}"}}}`)
	l.await(t, 1, func(entry) bool { return true })
	last := 0
	for began := time.Now(); time.Since(began) < 500*time.Millisecond; time.Sleep(10 * time.Microsecond) {
		last++
		require.NoError(t, host.SetWire("a", last))
		require.NoError(t, host.SetWire("base", last))
		require.NoError(t, run.Scope().SetWire("c", last))
	}
	l.await(t, 100, func(e entry) bool { return e.holes[3] == strconv.Itoa(last) })
	run.Drain()
	ended(t, run)
	seen := map[*clerk]int{}
	for _, e := range l.all() {
		a, b, c := must(strconv.Atoi(e.holes[1])), must(strconv.Atoi(e.holes[2])), must(strconv.Atoi(e.holes[3]))
		require.True(t, a >= b && b >= c && c >= a-1 && a >= seen[e.fiber], "%v after %d", e.holes, seen[e.fiber])
		seen[e.fiber] = a
	}
	assert.Len(t, seen, 6)
}

func TestTheCommitsOfAPhaseOnTheCoordinatorArriveWhole(t *testing.T) {
	l := &ledger{}
	_, _, run := steered(t, l, "", `
bindings: "shared a := 0\nshared b := 0"
scenarios: {default: [{parallel: [write, read, more]}]}
phases:
	write: {rate: 2000, duration: 1h, bindings: "a := a + 1\nb := b + 1", ops: {o: "{cycle}"}}
	read: {rate: 1000, concurrency: 3, duration: 1h, ops: {o: "read {cycle} {a} {b}"}}
	more: {start: 1G, rate: 1000, concurrency: 2, duration: 1h, ops: {o: "more {cycle} {a} {b}"}}`)
	l.await(t, 100, func(e entry) bool { return must(strconv.Atoi(e.holes[1])) > 500 })
	run.Drain()
	for _, p := range ended(t, run).Phases {
		assert.Equal(t, p.Name != "write", p.Workers == 3, p.Name)
		assert.Positive(t, p.Count, p.Name)
	}
	l.assertEachOnce(t, false)
	for _, e := range l.all() {
		require.Equal(t, e.holes[1], e.holes[2])
	}
}

func TestAStopRuleCountsTheOpsOfAllWorkers(t *testing.T) {
	l := &ledger{}
	_, _, run := steered(t, l, "", `phases: {p: {rate: 300, concurrency: 3, duration: 1h, ops: {o: "{cycle}"},
		stop_when: [{when: cycles_total >= 150, effect: stop}]}}`)
	p := ended(t, run).Phases[0]
	assert.Contains(t, p.Stopped, "cycles_total")
	assert.True(t, p.Held())
	assert.Len(t, l.all(), int(p.Count))
}

func TestTheStepsOfASearchRunOnWorkers(t *testing.T) {
	l := &ledger{}
	_, _, run := steered(t, l, "", `phases: {p: {search: {rate: 100..110}, duration: 200ms, thresholds: ['errors < 1'], ops: {o: "{cycle}"}}}`)
	figures, ops := ended(t, run), 0
	require.Len(t, figures.Searches, 1)
	for _, p := range figures.Phases {
		assert.Equal(t, 3, p.Workers)
		ops += int(p.Count)
	}
	assert.Len(t, l.all(), ops, fmt.Sprint(figures.Searches))
	l.assertEachOnce(t, true)
}
