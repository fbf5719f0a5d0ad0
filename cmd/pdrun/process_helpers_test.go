package main

import (
	"bufio"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func process(t *testing.T, name string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Env = append(os.Environ(), asCommand+"=1", "GORACE=atexit_sleep_ms=0")
	return cmd
}

func exitStatus(cmd *exec.Cmd) int {
	_ = cmd.Wait() // the status says it all
	return cmd.ProcessState.ExitCode()
}

// workerProcess runs in a folder of its own, with the variable OWN and none of the test's.
type workerProcess struct {
	*exec.Cmd
	addr, log string
}

func startWorker(t *testing.T, flags ...string) workerProcess {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	w := workerProcess{Cmd: exec.CommandContext(t.Context(), self, append([]string{"worker"}, flags...)...), log: tempFile(t, "log", "")}
	log, err := os.Create(w.log)
	require.NoError(t, err)
	defer log.Close()
	w.Dir, w.Env, w.Stderr = t.TempDir(), []string{asCommand + "=1", "GORACE=atexit_sleep_ms=0", "OWN=private"}, log
	out, err := w.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, w.Start())
	t.Cleanup(func() {
		exitStatus(w.Cmd)
		assert.NotRegexp(t, "DATA RACE|panic", contents(t, w.log))
	})
	line, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err, contents(t, w.log))
	w.addr = strings.TrimSpace(line)
	return w
}

// pdrunProcess gives a coordinator a process of its own, as its users do.
func pdrunProcess(t *testing.T, args ...string) result {
	t.Helper()
	var stdout, stderr strings.Builder
	self, err := os.Executable()
	assert.NoError(t, err)
	cmd := process(t, self, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	_ = cmd.Run() // The status says it all.
	assert.NotContains(t, stderr.String(), "DATA RACE")
	return result{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// target counts the requests for each path.
type target struct {
	*httptest.Server
	mu    sync.Mutex
	paths map[string]int
	total int
}

func newTarget(t *testing.T, serve func(http.Handler) *httptest.Server) *target {
	t.Helper()
	s := &target{paths: map[string]int{}}
	s.Server = serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.paths[r.URL.Path]++
		s.total++
		fmt.Fprint(w, `{"token": "t0k"}`)
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *target) take() (paths map[string]int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	paths, s.paths = s.paths, map[string]int{}
	return paths
}

func (s *target) served() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.total
}

func (s *target) args(t *testing.T, source string, more ...string) []string {
	t.Helper()
	return append([]string{"run", tempFile(t, "w.yaml", source), "base_url=" + s.URL}, more...)
}

func (s *target) awaitLoad(t *testing.T) {
	t.Helper()
	require.Eventually(t, func() bool { return s.served() > 20 }, 30*time.Second, 10*time.Millisecond)
}
