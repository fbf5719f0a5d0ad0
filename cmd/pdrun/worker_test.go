//go:build unix

package main

import (
	"encoding/pem"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/actors/remote"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree/workload"
)

const counting = `phases: {count: {adapter: http, cycles: 10, concurrency: 4, ops: {get: {uri: "/{cycle}"}}}}`

func eachOnce(cycles int) map[string]int {
	paths := map[string]int{}
	for cycle := range cycles {
		paths[fmt.Sprint("/", cycle)] = 1
	}
	return paths
}

func TestWorkersRunEachCycleOnceAtTheTotalRate(t *testing.T) {
	t.Parallel()
	s, path := newTarget(t, httptest.NewServer), tempFile(t, "r.json", "")
	a, b := startWorker(t, "--metrics-addr", "0"), startWorker(t, "--metrics-addr", "0")
	got := pdrunProcess(t, s.args(t, counting, "--workers", a.addr+","+b.addr, "--report", path, "count.cycles=400", "rate=200")...)
	require.Equal(t, statusOK, got.status, got.stderr)
	assert.Equal(t, eachOnce(400), s.take())
	phase := readReport(t, path).Phases[0]
	assert.Equal(t, []int{400, 2, 4, 0}, []int{int(phase.Count), phase.Workers, phase.Concurrency, int(phase.MayHaveRunTwice)})
	assert.InDelta(t, 200, phase.TargetRate, 0)
	assert.Greater(t, phase.Seconds, 1.9, "the last op is due at 399/200 s, however many workers there are")

	for _, w := range []workerProcess{a, b} {
		reply, err := s.Client().Get(regexp.MustCompile(`http://\S+`).FindString(contents(t, w.log)))
		require.NoError(t, err)
		body, err := io.ReadAll(reply.Body)
		require.NoError(t, err)
		require.NoError(t, reply.Body.Close())
		assert.Regexp(t, `pdrun_ops_total\S* [1-9]`, string(body))
	}
	require.NoError(t, a.Process.Signal(os.Interrupt))
	assert.Equal(t, statusOK, exitStatus(a.Cmd))
}

func TestWorkersGetWhatTheWorkloadReads(t *testing.T) {
	s, w := newTarget(t, httptest.NewTLSServer), startWorker(t)
	require.NoError(t, os.WriteFile(filepath.Join(w.Dir, "words.txt"), []byte("private\n"), 0o600))
	lib := filepath.Dir(tempFile(t, "next.polydat", "next(n: u64) -> (out: u64) := { out := n + 1 }"))
	t.Chdir(t.TempDir())
	t.Setenv("REGION", "north")
	for name, text := range map[string]string{
		"ca.pem":        string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw})),
		"words.txt":     "a\nb\nc\nd\n",
		"twice.polydat": "twice(n: u64) -> (out: u64) := { out := n * 2 }",
		"w.yaml": `
params: {region: "env:REGION", ca_file: ca.pem}
bindings: shared token := ""
phases:
  login: {adapter: http, ops: {login: {uri: /login, capture: {token: /token}}}}
  browse:
    adapter: http
    cycles: 2
    bindings: |
      word := file_line_at(next(twice(cycle)), "words.txt")
      own := env_or("OWN", "unset")
    ops: {get: {uri: "/{token}/{region}/{word}/{own}"}}
  show: {adapter: stdout, ops: {line: done}}`,
	} {
		require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	}
	got := pdrunProcess(t, "run", "w.yaml", "base_url="+s.URL, "--lib", lib, "--workers", w.addr, "--report", "r.json")
	require.Equal(t, statusOK, got.status, got.stderr)
	assert.Equal(t, map[string]int{"/login": 1, "/t0k/north/b/unset": 1, "/t0k/north/d/unset": 1}, s.take())
	assert.Contains(t, got.stderr, "phase 'login' runs on the coordinator alone: it writes a shared wire")
	assert.Equal(t, "done\n", got.stdout)
	phases := readReport(t, "r.json").Phases
	assert.Equal(t, []int{0, 1, 0}, []int{phases[0].Workers, phases[1].Workers, phases[2].Workers})
}

func TestValuesOfOneProcessStayOnTheCoordinator(t *testing.T) {
	t.Parallel()
	s, data := newTarget(t, httptest.NewServer), tempFile(t, "r.json", "")
	path := tempFile(t, "w.yaml", `params: {adapter: http}
bindings: n := counter()
phases:
  counts: {cycles: 4, concurrency: 2, ops: {a: {uri: "/{n}"}}}
  fibers: {ops: {a: {uri: "/fiber/{{thread_id() * 0}}"}}}
  fixes: {ops: {a: {bindings: "const at := current_epoch_millis()", uri: "/own/{{at * 0}}"}}}
  spreads: {bindings: "const at := current_epoch_millis()", ops: {a: {uri: "/sent/{{(at + current_epoch_millis()) * 0}}"}}}`)
	got := pdrunProcess(t, "run", path, "base_url="+s.URL, "--workers", startWorker(t).addr+","+startWorker(t).addr, "--report", data)
	require.Equal(t, statusOK, got.status, got.stderr)
	assert.Equal(t, map[string]int{"/0": 1, "/1": 1, "/2": 1, "/3": 1, "/fiber/0": 1, "/own/0": 1, "/sent/0": 1}, s.take())
	assert.Contains(t, got.stderr, "phase 'counts' runs on the coordinator alone: it reads counter()")
	for _, p := range readReport(t, data).Phases {
		assert.Equal(t, p.Name == "spreads", p.Workers > 0, p.Name)
	}
}

// The command sends all that it reads, so this coordinator is built by hand, with an empty bundle.
func TestWorkerKeepsItsFilesAndVariables(t *testing.T) {
	s, file := newTarget(t, httptest.NewServer), tempFile(t, "own.txt", "private\n")
	t.Setenv("OWN", "private")
	source := fmt.Appendf(nil, `
params: {base_url: %q, adapter: http}
phases:
  variable: {bindings: 'own := env("OWN")', ops: {get: {uri: "/{own}"}}}
  file: {bindings: 'own := file_line_at(0, %q)', ops: {get: {uri: "/{own}"}}}`, s.URL, file)
	w, err := workload.Load("w.yaml", source, workload.Options{Adapters: map[string][]string{"http": {"base_url"}}})
	require.NoError(t, err)
	rt, err := actors.Start(nil)
	require.NoError(t, err)
	defer rt.Close()
	pool, err := remote.Dial(t.Context(), remote.Config{
		Workers: []string{startWorker(t).addr}, Version: buildVersion(), Bundle: link.NewBundle(),
	})
	require.NoError(t, err)
	defer pool.Close()
	for phase, cause := range map[string]string{"variable": "is not set", "file": "does not exist"} {
		_, err = rt.RunWorkload(t.Context(), actors.Load{Workload: w, Drivers: networkDrivers(nil), Workers: pool.Workers(), Phases: []string{phase}})
		require.ErrorContains(t, err, cause)
		require.ErrorContains(t, err, "worker 127.0.0.1")
	}
	assert.Empty(t, s.take())
}

func TestWorkerStopsWithoutItsCoordinator(t *testing.T) {
	t.Parallel()
	s, w := newTarget(t, httptest.NewServer), startWorker(t)
	cmd := process(t, os.Args[0], s.args(t, counting, "--workers", w.addr, "count.cycles=1M", "rate=200")...)
	require.NoError(t, cmd.Start())
	s.awaitLoad(t)
	require.NoError(t, cmd.Process.Kill())
	exitStatus(cmd)
	last := -1
	require.Eventually(t, func() bool {
		before := last
		last = s.served()
		return last == before
	}, 20*time.Second, time.Second)
	require.Eventually(t, func() bool { return pdrunProcess(t, s.args(t, counting, "--workers", w.addr)...).status == statusOK },
		20*time.Second, 200*time.Millisecond, "it serves the next run")
	assert.Equal(t, last+10, s.served())
}

func TestNoWorkerLeftFailsAndKeepsTheReport(t *testing.T) {
	t.Parallel()
	s, w, path := newTarget(t, httptest.NewServer), startWorker(t), tempFile(t, "r.json", "")
	args, done := s.args(t, counting, "--workers", w.addr, "--report", path, "count.cycles=1M", "rate=200"), make(chan result, 1)
	go func() { done <- pdrunProcess(t, args...) }()
	require.Eventually(t, func() bool { return s.served() > 400 }, 30*time.Second, 10*time.Millisecond)
	require.NoError(t, w.Process.Kill())
	got := <-done
	assert.Equal(t, statusFailure, got.status)
	assert.Contains(t, got.stderr, "no worker")
	phase := readReport(t, path).Phases[0]
	assert.False(t, phase.Complete)
	assert.Positive(t, phase.Count)
}

func TestWorkerFlagMistakes(t *testing.T) {
	path := tempFile(t, "w.yaml", counting)
	for line, cause := range map[string]string{
		"run - --workers 127.0.0.1:0":                "is for workloads",
		"run W --workers=":                           "empty address",
		"run W --tls-ca ca.pem":                      "needs --workers",
		"run W --workers 127.0.0.1:0 --tile-sigil %": "does not travel",
		"worker --tls-cert cert.pem":                 "go together",
	} {
		got := pdrun(t, "", strings.Fields(strings.Replace(line, "W", path, 1))...)
		assert.Equal(t, statusUsage, got.status, line)
		assert.Contains(t, got.stderr, cause)
	}
}

func TestWorkersReadTables(t *testing.T) {
	server, worker := newTarget(t, httptest.NewServer), startWorker(t)
	source := teams + `phases: {get: {adapter: http, cycles: "{teams.rows}", ops: {get: {uri: "/{teams.id(cycle)}/{result.rows(cycle)}"}}}}`
	r := pdrunProcess(t, server.args(t, source, "teams=3", "--workers", worker.addr)...)
	require.Zero(t, r.status, r.stderr)
	assert.NotContains(t, r.stderr, "here")
	assert.Equal(t, map[string]int{"/1/1": 1, "/2/2": 1, "/3/3": 1}, server.take())
}
