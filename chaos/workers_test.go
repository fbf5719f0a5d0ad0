//go:build chaos && unix

package chaos

import (
	"bufio"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/fiber/report"
)

func TestWorkers(t *testing.T) {
	pdrun := filepath.Join(t.TempDir(), "pdrun")
	out, err := exec.CommandContext(t.Context(), "go", "build", "-o", pdrun, "../cmd/pdrun").CombinedOutput()
	require.NoError(t, err, "%s", out)
	t.Run("paced", func(t *testing.T) { loseWorkers(t, pdrun, 4000, "rate=400") })
	t.Run("unpaced", func(t *testing.T) { loseWorkers(t, pdrun, 20000) })
}

// loseWorkers kills one worker of four, and freezes two. One of those wakes soon, and the other after the run.
func loseWorkers(t *testing.T, pdrun string, cycles int, overrides ...string) {
	t.Helper()
	arrivals := make([]atomic.Int32, cycles)
	var served atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if cycle, err := strconv.Atoi(r.URL.Path[1:]); assert.NoError(t, err) && assert.Less(t, cycle, cycles) {
			arrivals[cycle].Add(1)
			served.Add(1)
			time.Sleep(time.Millisecond) // so that ops are in flight when a fault comes
		}
	}))
	t.Cleanup(server.Close)
	var workers []*os.Process
	var addrs []string
	for range 4 {
		cmd := exec.CommandContext(t.Context(), pdrun, "worker")
		out, err := cmd.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, cmd.Start())
		t.Cleanup(func() { _ = cmd.Wait() }) // The end of the test kills it.
		line, err := bufio.NewReader(out).ReadString('\n')
		require.NoError(t, err)
		workers, addrs = append(workers, cmd.Process), append(addrs, strings.TrimSpace(line))
	}

	path := filepath.Join(t.TempDir(), "report.json")
	run := exec.CommandContext(t.Context(), pdrun, append([]string{
		"run", "--workers", strings.Join(addrs, ","), "--report", path, "workload=-", "base_url=" + server.URL,
	}, overrides...)...)
	var stderr strings.Builder
	run.Stderr = &stderr
	run.Stdin = strings.NewReader(fmt.Sprintf(
		`phases: {count: {adapter: http, cycles: %d, concurrency: 8, ops: {get: {uri: "/{cycle}"}}}}`, cycles))
	require.NoError(t, run.Start())
	defer time.AfterFunc(time.Minute, func() { _ = run.Process.Kill() }).Stop() // Wait reports it.
	for i, fault := range []struct {
		worker int
		signal syscall.Signal
	}{{0, syscall.SIGKILL}, {1, syscall.SIGSTOP}, {2, syscall.SIGSTOP}, {2, syscall.SIGCONT}} {
		require.Eventually(t, func() bool { return int(served.Load()) > (i+1)*cycles/12 }, 30*time.Second, time.Millisecond)
		require.NoError(t, workers[fault.worker].Signal(fault.signal))
	}
	require.NoError(t, run.Wait(), &stderr)
	require.NoError(t, workers[1].Signal(syscall.SIGCONT))
	time.Sleep(time.Second) // What it sends on waking must be within the bound too.

	file, err := os.Open(path)
	require.NoError(t, err)
	defer file.Close()
	figures, err := report.ReadJSON(file)
	require.NoError(t, err)
	for cycle := range arrivals {
		require.Positive(t, arrivals[cycle].Load(), "cycle %d was skipped", cycle)
	}
	phase, repeats := figures.Phases[0], uint64(served.Load())-uint64(cycles)
	assert.True(t, phase.Complete)
	assert.LessOrEqual(t, repeats, phase.MayHaveRunTwice)
	t.Logf("%d repeats, of at most %d; %d of %d ops counted\n%s", repeats, phase.MayHaveRunTwice, phase.Count, cycles, &stderr)
}
