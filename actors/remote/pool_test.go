package remote_test

import (
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/actors/remote"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/scopetree"
	"github.com/pdrun/pdrun/scopetree/workload"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// hired has a runtime with a pool of one worker, and loads workloads that are aimed at the handler.
func hired(t *testing.T, handler http.HandlerFunc) (rt *actors.Runtime, load func(phase string) actors.Load) {
	t.Helper()
	return hiredFor(t, "{o: {uri: /}}", handler)
}

func hiredFor(t *testing.T, ops string, handler http.HandlerFunc) (rt *actors.Runtime, load func(phase string) actors.Load) {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	worker, err := remote.Listen(remote.WorkerConfig{Drivers: drivers})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, worker.Close()) })
	pool, err := remote.Dial(t.Context(), remote.Config{Workers: []string{worker.Addr()}})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, pool.Close()) })
	rt, err = actors.Start(nil)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, rt.Close()) })
	return rt, func(phase string) actors.Load {
		own := drivers(nil)
		w, err := workload.Load("w.yaml", []byte("phases: {p: {adapter: http, ops: "+ops+", "+phase+"}}"),
			workload.Options{Overrides: map[string]string{"base_url": server.URL}, Adapters: driver.Adapters(own)})
		require.NoError(t, err)
		return actors.Load{Workload: w, Drivers: own, Workers: pool.Workers()}
	}
}

func TestClosingTheRuntimeStopsItsWorkers(t *testing.T) {
	reached := make(chan struct{})
	once := sync.OnceFunc(func() { close(reached) })
	rt, load := hired(t, func(http.ResponseWriter, *http.Request) { once() })
	ended, l := make(chan error), load("rate: 50, duration: 1h")
	go func() {
		_, err := rt.RunWorkload(t.Context(), l)
		ended <- err
	}()
	<-reached
	require.NoError(t, rt.Close())
	assert.ErrorIs(t, <-ended, scopetree.ErrEnded)
}

func TestAClosingPauseIsPartOfThePhase(t *testing.T) {
	for stages, ops := range map[string]uint64{
		"rate: 100, stages: [{duration: 10ms}, {duration: 0s, rate: 0}, {duration: 490ms}]": 1,
		"stages: [{duration: 500ms, rate: 0}]":                                              0,
	} {
		rt, load := hired(t, func(http.ResponseWriter, *http.Request) {})
		figures, err := rt.RunWorkload(t.Context(), load(stages))
		require.NoError(t, err)
		assert.Equal(t, ops, figures.Phases[0].Count)
		assert.GreaterOrEqual(t, figures.Phases[0].Seconds, 0.5)
	}
}

func TestAPoolRunsOneWorkload(t *testing.T) {
	rt, load := hired(t, func(http.ResponseWriter, *http.Request) {})
	first := load("cycles: 3")
	for range 2 {
		figures, err := rt.RunWorkload(t.Context(), first)
		require.NoError(t, err)
		assert.EqualValues(t, 3, figures.Phases[0].Count)
	}
	_, err := rt.RunWorkload(t.Context(), load("cycles: 5"))
	assert.ErrorContains(t, err, "has run another workload")
	first.Workers = (*remote.Pool)(nil).Workers()
	_, err = rt.RunWorkload(t.Context(), first)
	assert.ErrorContains(t, err, "the pool is nil")
}

func TestAWorkerGetsTheHostsConstsAndCells(t *testing.T) {
	paths := make(chan string, 1)
	rt, load := hired(t, func(_ http.ResponseWriter, r *http.Request) { paths <- r.URL.Path })
	l := load("cycles: 1")
	base := must(l.Workload.Plan(plan.Host{})).Overrides["base_url"]
	l.Workload = must(workload.Load("w.yaml", []byte("params: {adapter: http}\nops: {o: {uri: '/{tenant}'}}"),
		workload.Options{Adapters: driver.Adapters(l.Drivers)}))
	for _, kind := range []string{"const", "shared"} {
		host := must(rt.Root().Child(kind, "const base_url := '"+base+"'\n"+kind+" tenant := '"+kind+"'"))
		var notes []string
		l.Note = func(text string) { notes = append(notes, text) }
		_, err := must(host.StartWorkload(t.Context(), "w", l)).Wait()
		require.NoError(t, err)
		assert.Equal(t, "/"+kind, <-paths)
		assert.Empty(t, notes, kind)
	}
}

func TestWorkersFinishTheirOrderedStanzas(t *testing.T) {
	for _, keys := range []string{"rate: 100, duration: 100ms", "duration: 100ms"} {
		var served atomic.Uint64
		rt, load := hiredFor(t, `{a: {uri: /}, b: {uri: /, delay: 150ms}, c: {uri: /, poll: {until: poll_count == 2, interval: 1ms}}}`,
			func(http.ResponseWriter, *http.Request) { served.Add(1) })
		figures, err := rt.RunWorkload(t.Context(), load("ordered: true, concurrency: 4, "+keys))
		require.NoError(t, err)
		p := figures.Phases[0]
		assert.Equal(t, []uint64{1, 4, 12, 4, 16}, []uint64{uint64(p.Workers), p.Stanza.Count, p.Count, p.Polls, served.Load()}, keys)
	}
}

func TestAnErrorOnAWorkerLetsItsOtherStanzasEnd(t *testing.T) {
	var begun, ended atomic.Uint64
	rt, load := hiredFor(t, `{a: {uri: /a}, b: {uri: /b, delay: 300ms}}`, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/b" {
			ended.Add(1)
		} else if begun.Add(1) == 4 {
			w.WriteHeader(http.StatusConflict)
		}
	})
	figures, err := rt.RunWorkload(t.Context(), load("ordered: true, concurrency: 4, duration: 1h"))
	require.ErrorContains(t, err, "HttpStatus409")
	p := figures.Phases[0]
	assert.Equal(t, []uint64{begun.Load(), 1, begun.Load() - 1}, []uint64{p.Stanza.Count, p.Stanza.Errors, ended.Load()})
}

func TestAnErrorInAWorkersLastOpStopsTheRun(t *testing.T) {
	for _, keys := range []string{"cycles: 1", "cycles: 1, ordered: true"} {
		rt, load := hiredFor(t, `{a: {uri: /}, b: {uri: /, verify: status == 201}}`, func(http.ResponseWriter, *http.Request) {})
		for l, i := load(keys), 0; i < 10; i++ {
			figures, err := rt.RunWorkload(t.Context(), l)
			require.ErrorContains(t, err, "VerifyFailed", keys)
			assert.Equal(t, []uint64{2, 1}, []uint64{figures.Phases[0].Count, figures.Phases[0].Errors})
		}
	}
}

func TestTrafficComesBackFromAWorker(t *testing.T) {
	rt, load := hired(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, 1000)) })
	l := load("cycles: 50")
	there := must(rt.RunWorkload(t.Context(), l)).Phases[0]
	l.Workers = actors.Load{}.Workers
	here := must(rt.RunWorkload(t.Context(), l)).Phases[0]
	assert.Equal(t, []int{1, 0}, []int{there.Workers, here.Workers})
	got, want := there.Traffic, here.Traffic
	assert.Greater(t, got.Received, uint64(50*1000))
	assert.Equal(t, []uint64{want.Sent, want.Received, 1, 50}, []uint64{got.Sent, got.Received, got.Connections, got.Replies})
	assert.Positive(t, got.ConnectSeconds)
	assert.Greater(t, got.FirstByteSeconds, got.ConnectSeconds)
}

func TestWorkersRunACursorsBaseHoweverLongItTakes(t *testing.T) {
	rt, load := hired(t, func(http.ResponseWriter, *http.Request) { time.Sleep(10 * time.Millisecond) })
	figures, err := rt.RunWorkload(t.Context(), load(`grace: 1ms, bindings: "cursor q = until_elapsed(20, 1)"`))
	require.NoError(t, err)
	assert.EqualValues(t, 20, figures.Phases[0].Count)
	assert.Zero(t, figures.Phases[0].Errors)
}
