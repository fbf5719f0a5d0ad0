package metrics_test

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil/promlint"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/fiber/emit"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/metrics"
	"github.com/pdrun/pdrun/scopetree"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func start(t *testing.T, opts ...kernel.Option) (*actors.Runtime, *prometheus.Registry) {
	t.Helper()
	rt, err := actors.Start(nil, opts...)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, rt.Close()) })
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(metrics.NewCollector(rt))
	return rt, registry
}

func child(t *testing.T, parent *actors.Scope, name, src string) *actors.Scope {
	t.Helper()
	scope, err := parent.Child(name, src)
	require.NoError(t, err)
	return scope
}

// scrape keys each series by its short name and then its cell, kind and scope, as in "revisions n shared /load".
func scrape(t *testing.T, registry *prometheus.Registry) map[string]float64 {
	t.Helper()
	families, err := registry.Gather()
	require.NoError(t, err)
	short := strings.NewReplacer("pdrun_", "", "cell_", "", "fiber_", "", "_total", "")
	series := map[string]float64{}
	for _, family := range families {
		for _, m := range family.GetMetric() {
			key := short.Replace(family.GetName())
			for _, label := range m.GetLabel() {
				key += " " + label.GetValue()
			}
			series[key] = m.GetCounter().GetValue() + m.GetGauge().GetValue()
		}
	}
	return series
}

// runThreeKinds runs 100 cycles on one fiber, which reads a cell of each kind, and panics once, at cycle 50.
func runThreeKinds(t *testing.T, rt *actors.Runtime) {
	t.Helper()
	load := child(t, rt.Root(), "load", "input cycle: u64\nshared n := 0\nextern limit: u64 = 0\nepoch := cycle / 2")
	op := child(t, load, "op", "input cycle: u64\nsum := n + limit + epoch")
	panicked := false
	report, err := op.Run(t.Context(), actors.Job{Cycles: 100, Fibers: 1,
		Each: func(_ context.Context, cycle uint64, st *kernel.PolydatState) error {
			if cycle == 50 && !panicked {
				panicked = true
				panic("once")
			}
			assert.NoError(t, load.SetWire("n", cycle))
			assert.NoError(t, load.SetWire("n", cycle)) // An equal value is a revision too, but two make one invalidation.
			if cycle%10 == 0 {
				assert.NoError(t, load.SetWire("limit", cycle))
			}
			assert.NoError(t, load.SetInputs(cycle))
			_, err := st.Pull("sum")
			assert.NoError(t, err)
			_, err = st.Pull("sum")
			return err
		}})
	require.NoError(t, err)
	require.Equal(t, actors.Report{Cycles: 100, Restarts: 1}, report)
}

func TestCountsAreExactAcrossARestart(t *testing.T) {
	for _, engine := range []kernel.Engine{kernel.Interpreter, kernel.Closure} {
		rt, registry := start(t, kernel.WithEngine(engine))
		runThreeKinds(t, rt)
		// A state's first read, at cycles 0 and 50, is no invalidation.
		want := map[string]float64{
			"revisions n shared /load": 200, "invalidations n shared /load": 98,
			"revisions limit extern /load": 10, "invalidations limit extern /load": 8,
			"revisions epoch broadcast /load": 50, "invalidations epoch broadcast /load": 48,
			"cycles /": 0, "cycles /load": 0, "cycles /load/op": 100,
			"restarts /": 0, "restarts /load": 0, "restarts /load/op": 1,
			"scopes": 3, "fibers": 0,
		}
		assert.Equal(t, want, scrape(t, registry))

		require.NoError(t, rt.Close())
		want["scopes"] = 0
		assert.Equal(t, want, scrape(t, registry), "ending a scope is no revision")

		families, err := registry.Gather()
		require.NoError(t, err)
		problems, err := promlint.NewWithMetricFamilies(families).Lint()
		require.NoError(t, err)
		assert.Empty(t, problems)
	}
}

func TestCountsAreExactOnManyFibers(t *testing.T) {
	rt, registry := start(t)
	op := child(t, child(t, rt.Root(), "load", "shared n := 0"), "op", "n := n + 1")
	var panicked [2000]atomic.Bool
	_, err := op.Run(t.Context(), actors.Job{Cycles: 2000, Fibers: 8,
		Each: func(_ context.Context, cycle uint64, _ *kernel.PolydatState) error {
			if cycle%100 == 0 && !panicked[cycle].Swap(true) {
				panic("once")
			}
			return nil
		}})
	require.NoError(t, err)
	_, err = op.Write(t.Context(), io.Discard, actors.Rows{Cycles: 500, Fibers: 3, Format: emit.JSONL(), Columns: []string{"n"}})
	require.NoError(t, err)
	assert.Subset(t, scrape(t, registry),
		map[string]float64{"revisions n shared /load": 2500, "cycles /load/op": 2500, "restarts /load/op": 20})
}

func TestEachFiberCountsItsOwnInvalidation(t *testing.T) {
	const fibers = 4
	rt, registry := start(t)
	load := child(t, rt.Root(), "load", "shared n := 0\ntwice := n * 2")
	op := child(t, load, "op", "x := twice")
	var read, running sync.WaitGroup
	written := make(chan struct{})
	read.Add(fibers)
	for range fibers {
		running.Go(func() {
			_, err := op.Run(t.Context(), actors.Job{Cycles: 1,
				Each: func(_ context.Context, _ uint64, st *kernel.PolydatState) error {
					_, err := st.Pull("x")
					assert.NoError(t, err)
					read.Done()
					<-written
					_, err = st.Pull("x")
					return err
				}})
			assert.NoError(t, err)
		})
	}
	read.Wait()
	assert.Subset(t, scrape(t, registry), map[string]float64{"fibers": fibers})
	assert.NoError(t, load.SetWire("n", 1))
	close(written)
	running.Wait()
	assert.Subset(t, scrape(t, registry), map[string]float64{
		"revisions twice broadcast /load": 2, "invalidations twice broadcast /load": fibers,
		"revisions n shared /load": 1, "invalidations n shared /load": 1, // Only the owner reads it.
	})
}

// activate runs a scope for three cycles, each of which writes its cell, and ends it.
func activate(t *testing.T, parent *actors.Scope, name string, p *scopetree.Prepared) {
	t.Helper()
	scope, err := parent.Spawn(name, p)
	if !assert.NoError(t, err) {
		return
	}
	_, err = scope.Run(t.Context(), actors.Job{Cycles: 3, Fibers: 1,
		Each: func(_ context.Context, cycle uint64, st *kernel.PolydatState) error {
			assert.NoError(t, st.SetWire("n", cycle))
			_, err := st.Pull("n")
			return err
		}})
	assert.NoError(t, err)
	assert.NoError(t, scope.End())
}

func TestActivationsAddUpUnderOnePathWithoutIterationValues(t *testing.T) {
	rt, registry := start(t)
	p, err := rt.Root().Prepare("extern region: u64 = 0\nshared n := 0")
	require.NoError(t, err)
	for i := range 20 {
		region, err := kernel.Eval[kernel.Value](fmt.Sprint(i))
		require.NoError(t, err)
		activate(t, rt.Root(), "sweep", p.At(scopetree.Coordinate{Name: "region", Value: region}))
	}
	assert.Equal(t, map[string]float64{
		"revisions n shared /sweep": 60, "invalidations n shared /sweep": 40,
		"cycles /": 0, "cycles /sweep": 60, "restarts /": 0, "restarts /sweep": 0, "scopes": 1, "fibers": 0,
	}, scrape(t, registry))
}

func TestCountersNeverFallUnderChurn(t *testing.T) {
	rt, registry := start(t)
	p, err := rt.Root().Prepare("shared n := 0")
	require.NoError(t, err)
	var busy atomic.Int64
	busy.Store(4)
	for i := range 4 {
		go func() {
			defer busy.Add(-1)
			for range 200 {
				activate(t, rt.Root(), fmt.Sprint("s", i), p)
			}
		}()
	}
	var last map[string]float64
	for more := true; more; {
		more = busy.Load() > 0
		now := scrape(t, registry)
		for key, before := range last {
			if key != "scopes" && key != "fibers" {
				assert.GreaterOrEqual(t, now[key], before, key)
			}
		}
		last = now
	}
	assert.Subset(t, last, map[string]float64{"revisions n shared /s3": 600, "invalidations n shared /s3": 400, "cycles /s3": 600})
}

func TestScopesPastTheCapCountAsOther(t *testing.T) {
	rt, registry := start(t)
	p, err := rt.Root().Prepare("shared n := 0")
	require.NoError(t, err)
	const maxScopes = 1_000
	for i := range maxScopes - 1 + 5 { // The root has the first path.
		activate(t, rt.Root(), fmt.Sprint("s", i), p)
	}
	activate(t, rt.Root(), "s0", p)
	got := scrape(t, registry)
	assert.Len(t, got, 2*(maxScopes+1)+2*maxScopes+2)
	assert.Subset(t, got, map[string]float64{
		"cycles (other)": 15, "revisions (other) shared (other)": 15, "invalidations (other) shared (other)": 10, "cycles /s0": 6,
	})
}
