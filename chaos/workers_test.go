//go:build chaos && unix

package chaos

import (
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/fiber/report"
)

// tap is no fault. It has a worker print each response time before any histogram sees it, in one write that a kill cannot lose.
var tap = plantedFault{"tap", []edit{{
	"actors/internal/meter/shard.go", "t.Rows += rows", `t.Rows += rows; print("sample " + response.String() + "\n")`,
}}}

func TestWorkers(t *testing.T) {
	pdrun := filepath.Join(t.TempDir(), "pdrun")
	out, err := exec.CommandContext(t.Context(), "go", "build", "-overlay="+plant(t, []plantedFault{tap}), "-o", pdrun, "../cmd/pdrun").CombinedOutput()
	require.NoError(t, err, "%s", out)
	for name, test := range map[string]func(*testing.T){
		"paced":      func(t *testing.T) { loseWorkers(t, pdrun, 4000, "rate=400") },
		"unpaced":    func(t *testing.T) { loseWorkers(t, pdrun, 20000) },
		"percentile": func(t *testing.T) { mergeAfterAKill(t, pdrun) },
		"writes":     func(t *testing.T) { writeThroughFaults(t, pdrun) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t)
		})
	}
}

// A counter is a server that counts how often each cycle arrives.
type counter struct {
	url      string
	arrivals []atomic.Int32
	served   atomic.Int64
}

func newCounter(t *testing.T, cycles int, delay func(cycle int) time.Duration) *counter {
	t.Helper()
	c := &counter{arrivals: make([]atomic.Int32, cycles)}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if cycle, err := strconv.Atoi(r.URL.Path[1:]); assert.NoError(t, err) && assert.Less(t, cycle, cycles) {
			c.arrivals[cycle].Add(1)
			c.served.Add(1)
			time.Sleep(delay(cycle))
		}
	}))
	t.Cleanup(server.Close)
	c.url = server.URL
	return c
}

func (c *counter) workload(concurrency int) string {
	return fmt.Sprintf(`phases: {count: {adapter: http, base_url: %q, cycles: %d, concurrency: %d, ops: {get: {uri: "/{cycle}"}}}}`,
		c.url, len(c.arrivals), concurrency)
}

func (c *counter) await(t *testing.T, ops int) {
	t.Helper()
	require.Eventually(t, func() bool { return int(c.served.Load()) > ops }, 30*time.Second, time.Millisecond)
}

// check wants every cycle, and no more repeats than the report allows.
func (c *counter) check(t *testing.T, phase *report.Phase) {
	t.Helper()
	for cycle := range c.arrivals {
		require.Positive(t, c.arrivals[cycle].Load(), "cycle %d was skipped", cycle)
	}
	repeats := uint64(c.served.Load()) - uint64(len(c.arrivals))
	assert.True(t, phase.Complete)
	assert.LessOrEqual(t, repeats, phase.MayHaveRunTwice)
	t.Logf("%d repeats, of at most %d; %d of %d ops counted", repeats, phase.MayHaveRunTwice, phase.Count, len(c.arrivals))
}

// loseWorkers kills one worker of four, and freezes two. One of those wakes soon, and the other after the run.
func loseWorkers(t *testing.T, pdrun string, cycles int, overrides ...string) {
	t.Helper()
	server := newCounter(t, cycles, func(int) time.Duration { return time.Millisecond }) // Ops are in flight when a fault comes.
	f := startFleet(t, pdrun)
	f.run(server.workload(8), overrides...)
	for i, fault := range []workerFault{{0, syscall.SIGKILL}, {1, syscall.SIGSTOP}, {2, syscall.SIGSTOP}, {2, syscall.SIGCONT}} {
		server.await(t, (i+1)*cycles/12)
		f.inject(fault)
	}
	phase := f.wait(0)
	f.inject(workerFault{1, syscall.SIGCONT})
	time.Sleep(time.Second) // What it sends on waking must be within the bound too.
	server.check(t, phase)
}

// mergeAfterAKill holds the merged p99 to that of all the samples, with those that the killed worker never reported.
func mergeAfterAKill(t *testing.T, pdrun string) {
	t.Helper()
	const cycles = 20000
	// The slow ops lie in the second half, which the killed worker never sees. So an average of percentiles would be far off.
	server := newCounter(t, cycles, func(cycle int) time.Duration {
		if cycle > cycles/2 && cycle%13 == 0 {
			return 100*time.Millisecond + time.Duration(cycle*7919%50000)*time.Microsecond
		}
		return 5 * time.Millisecond
	})
	f := startFleet(t, pdrun, "CHAOS_PLANTED="+tap.name)
	f.run(server.workload(32))
	server.await(t, cycles/3)
	f.inject(workerFault{0, syscall.SIGKILL})
	phase := f.wait(0)
	server.check(t, phase)

	var samples []time.Duration
	for _, w := range f.workers {
		printed := regexp.MustCompile(`sample (\S+)\n`).FindAllStringSubmatch(w.log.text(t), -1)
		require.NotEmpty(t, printed)
		for _, match := range printed {
			sample, err := time.ParseDuration(match[1])
			require.NoError(t, err)
			samples = append(samples, sample)
		}
	}
	require.GreaterOrEqual(t, len(samples), cycles)
	slices.Sort(samples)
	exact := samples[(len(samples)*99+99)/100-1].Seconds() * 1000
	assert.InEpsilon(t, exact, phase.Response.P99, 0.01)
	t.Logf("the merged p99 is %.3f ms, and that of all %d samples %.3f ms: %.3f%% apart",
		phase.Response.P99, len(samples), exact, 100*math.Abs(phase.Response.P99/exact-1))
}
