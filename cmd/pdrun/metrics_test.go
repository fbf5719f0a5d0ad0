package main

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors"
)

func TestListenAddress(t *testing.T) {
	for text, want := range map[string]string{
		"9464": "127.0.0.1:9464", ":9464": "127.0.0.1:9464", "localhost:0": "localhost:0", "[::1]:9464": "[::1]:9464",
		"": "", "localhost": "", "localhost:": "", "65536": "", "-1": "", "http://localhost:9464": "",
	} {
		var addr listenAddress
		err := addr.Set(text)
		assert.Equal(t, want, addr.String(), text)
		assert.Equal(t, want == "", err != nil, text)
	}
}

func TestMetricsFlagMistakes(t *testing.T) {
	for flags, want := range map[string]string{
		"--metrics-addr nine":                   "want PORT or HOST:PORT",
		"--metrics-linger 1s":                   "needs --metrics-addr",
		"--metrics-addr 0 --metrics-linger -1s": "is negative",
	} {
		got := runSource(t, sample, flags)
		assert.Equal(t, statusUsage, got.status, flags)
		assert.Contains(t, got.stderr, want)
	}
}

func TestPortInUseComesBeforeAnyWork(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer taken.Close()
	out := tempFile(t, "out.csv", "precious")
	got := pdrun(t, sample, "run", "-", "--out", out, "--metrics-addr", taken.Addr().String())
	assert.Equal(t, statusFailure, got.status)
	assert.Contains(t, got.stderr, "--metrics-addr: listen tcp "+taken.Addr().String())
	assert.Equal(t, "precious", contents(t, out))
}

func TestQuietLingerEndsByItself(t *testing.T) {
	assert.Equal(t, runSource(t, sample, ""), runSource(t, sample, "-q --metrics-addr :0 --metrics-linger 1ms"))
}

func TestRunThatNeverStartsDoesNotLinger(t *testing.T) {
	assert.Equal(t, statusFailure, runSource(t, sample, "--outputs nope --metrics-addr 0 --metrics-linger 1h").status)
}

func TestLingerServesFinalCountsUntilInterrupted(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	out := tempFile(t, "out.csv", "")
	stderr, w := io.Pipe()
	status := make(chan int, 1)
	go func() {
		defer w.Close()
		args := []string{"run", "-", "--cycles", "5K", "--out", out, "--metrics-addr", "0", "--metrics-linger", "1h"}
		status <- execute(ctx, args, strings.NewReader(sample), io.Discard, w)
	}()
	lines := bufio.NewScanner(stderr)
	require.True(t, lines.Scan())
	url := strings.TrimPrefix(lines.Text(), "metrics at ")
	require.Regexp(t, `^http://127\.0\.0\.1:\d+/metrics$`, url)
	require.True(t, lines.Scan())
	require.Contains(t, lines.Text(), "for another 1h")
	assert.Equal(t, 5001, strings.Count(contents(t, out), "\n"))

	response, err := http.Get(url)
	require.NoError(t, err)
	page, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	for _, want := range []string{
		`pdrun_cycles_total{scope="/main"} 5000` + "\n", `{cell="step",kind="extern",scope="/main"} 0`,
		"go_goroutines", "process_cpu_seconds_total",
	} {
		assert.Contains(t, string(page), want)
	}
	interrupt()
	assert.False(t, lines.Scan(), lines.Text())
	assert.Equal(t, statusOK, <-status)
}

// stalledClient takes a page's first bytes, and then no more until it is released.
type stalledClient struct {
	*httptest.ResponseRecorder
	stall func()
}

func (c stalledClient) Write(p []byte) (int, error) {
	c.stall()
	return len(p), nil
}

func TestScrapesPastTheLimitAreRefused(t *testing.T) {
	rt, err := actors.Start(nil)
	require.NoError(t, err)
	defer rt.Close()
	handler := newMetricsServer(rt).Handler
	get := func(w http.ResponseWriter) {
		handler.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	}
	stalled, release := make(chan struct{}), make(chan struct{})
	var scrapes sync.WaitGroup
	for range maxScrapes {
		scrapes.Go(func() {
			get(stalledClient{httptest.NewRecorder(), sync.OnceFunc(func() {
				stalled <- struct{}{}
				<-release
			})})
		})
		<-stalled
	}
	refused, served := httptest.NewRecorder(), httptest.NewRecorder()
	get(refused)
	close(release)
	scrapes.Wait()
	get(served)
	assert.Equal(t, http.StatusServiceUnavailable, refused.Code)
	assert.Equal(t, http.StatusOK, served.Code)
}
