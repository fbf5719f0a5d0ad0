package main

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// steered is a run with --ui, in this process.
type steered struct {
	t                *testing.T
	line, url, token string
	ended            chan result
	stdout           tailWriter
}

// tailWriter keeps only the end of what it is given. It is slow, so that an endless data set leaves the processor free.
type tailWriter struct{ tail atomic.Value }

func (w *tailWriter) Write(p []byte) (int, error) {
	time.Sleep(time.Millisecond)
	old, _ := w.tail.Load().(string)
	tail := old + string(p[max(len(p)-100, 0):])
	w.tail.Store(tail[max(len(tail)-100, 0):])
	return len(p), nil
}

func (w *tailWriter) lastLine() (last string) {
	tail, _ := w.tail.Load().(string)
	for line := range strings.Lines(tail) {
		last = line
	}
	return last
}

func startSteered(t *testing.T, args ...string) *steered {
	t.Helper()
	s, status := &steered{t: t, ended: make(chan result, 1)}, make(chan int, 1)
	r, w := io.Pipe()
	go func() {
		defer w.Close()
		status <- execute(t.Context(), append([]string{"run", "--ui", "localhost:0"}, args...), nil, &s.stdout, w)
	}()
	stderr := bufio.NewReader(r)
	s.line, _ = stderr.ReadString('\n')
	go func() {
		rest, _ := io.ReadAll(stderr)
		s.ended <- result{status: <-status, stderr: s.line + string(rest)}
	}()
	m := regexp.MustCompile(`^live page at (http://127\.0\.0\.1:[1-9]\d*)/(?:#token=(\w{26}))?`).FindStringSubmatch(s.line)
	require.NotNil(t, m, s.line)
	s.url, s.token = m[1], m[2]
	return s
}

func (s *steered) call(method, path, body string) (code int, text string) {
	request, err := http.NewRequest(method, s.url+path, strings.NewReader(body))
	require.NoError(s.t, err)
	request.Close = true
	request.Header.Set("Authorization", "Bearer "+s.token)
	reply, err := http.DefaultClient.Do(request)
	require.NoError(s.t, err)
	defer reply.Body.Close()
	data, err := io.ReadAll(reply.Body)
	require.NoError(s.t, err)
	return reply.StatusCode, string(data)
}

func (s *steered) awaitStatus(pattern string) {
	require.EventuallyWithT(s.t, func(c *assert.CollectT) {
		_, text := s.call("GET", "/status", "")
		assert.Regexp(c, pattern, text)
	}, 30*time.Second, 20*time.Millisecond)
}

func (s *steered) drain() result {
	code, _ := s.call("POST", "/drain", "")
	require.Equal(s.t, http.StatusOK, code)
	got := <-s.ended
	assert.Equal(s.t, statusInterrupted, got.status, got.stderr)
	return got
}

func TestUIBindsOnlyLoopback(t *testing.T) {
	for text, want := range map[string]string{
		"80": "127.0.0.1:80", "LocalHost:0": "127.0.0.1:0", "[::1]:80": "[::1]:80",
		"0.0.0.0:80": "", "[::]:80": "", "192.0.2.1:80": "", "localhost.example.com:80": "",
	} {
		var addr uiAddress
		if err := addr.Set(text); want == "" {
			assert.ErrorContains(t, err, "only on loopback", text)
		} else {
			assert.Equal(t, want, addr.String())
		}
	}
	assert.Equal(t, statusUsage, runSource(t, sample, "--ui nine").status)
}

func TestUISteersAndDrainsADataSet(t *testing.T) {
	t.Setenv("PDRUN_TOKEN", "")
	s := startSteered(t, tempFile(t, "p.polydat", sample), "step=3", "-q", "--cycles", "1000B", "--outputs", "cycle,n", "--fibers", "1")
	s.awaitStatus(`"rows":[1-9].*"name":"step".*"value":"3".*"history":\[\{`)
	code, text := s.call("PUT", "/wires/step", "1K")
	assert.Equal(t, http.StatusOK, code, text)
	require.Eventually(t, func() bool {
		cycle, n, _ := strings.Cut(s.stdout.lastLine(), ",")
		return n == cycle+"000\n"
	}, 30*time.Second, 20*time.Millisecond)
	var rows uint64
	_, err := fmt.Sscanf(strings.TrimPrefix(s.drain().stderr, s.line), "interrupted after %d rows", &rows)
	require.NoError(t, err)
	assert.Equal(t, fmt.Sprintf("%d,%[1]d000\n", rows-1), s.stdout.lastLine())
}

func TestUIDrainsAWorkloadAndKeepsItsToken(t *testing.T) {
	t.Setenv("PDRUN_TOKEN", "open-sesame")
	report := filepath.Join(t.TempDir(), "r.json")
	s := startSteered(t, tempFile(t, "w.yaml", "phases: {p: {rate: 10, duration: 1h, ops: {o: x}}}"), "--report", report)
	s.token = "open-sesame"
	s.awaitStatus(`"name":"target_rate"`)
	stderr := s.drain().stderr
	assert.NotContains(t, stderr, "sesame")
	assert.Contains(t, stderr, " 0 failed, ")
	assert.Contains(t, contents(t, report), `"interrupted": true`)
}

func TestUISteersPartitions(t *testing.T) {
	t.Setenv("PDRUN_TOKEN", "")
	const src = "extern m: u64 = 1\nshared k := 0\ncursor c = range(0, 1000000000000) over '2,*'\nv := m + k"
	s := startSteered(t, tempFile(t, "p.polydat", src), "-q", "--outputs", "v", "--fibers", "2", "--chunk", "100")
	s.awaitStatus(`main-partition1`)
	for _, write := range [][3]string{{"m", "2", "2"}, {"main/m", "3", "3"}, {"k", "10", "13"}, {"main/k", "20", "23"}} {
		code, text := s.call("PUT", "/wires/"+write[0], write[1])
		require.Equal(t, http.StatusOK, code, text)
		require.Eventually(t, func() bool { return s.stdout.lastLine() == write[2]+"\n" }, 30*time.Second, 5*time.Millisecond)
	}
	code, _ := s.call("PUT", "/wires/main-partition0/m", "9")
	assert.Equal(t, http.StatusNotFound, code, "its rows are written")
	s.drain()
}

func TestUIRefusesAWriteThatATraversalCannotFollow(t *testing.T) {
	t.Setenv("PDRUN_TOKEN", "")
	const src = "extern m: u64 = 1\nfor k in 1..3 {\ncursor c = range(0, 1000000000000)\nv := m + k\n}"
	s := startSteered(t, tempFile(t, "p.polydat", src), "-q", "--fibers", "1")
	s.awaitStatus(`"name":"m".*"writable":false`)
	code, text := s.call("PUT", "/wires/m", "2")
	assert.Equal(t, http.StatusBadRequest, code)
	assert.Contains(t, text, "a traversal reads the outer wires once")
	s.drain()
}
