package metrics_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/prometheus/client_golang/prometheus/testutil/promlint"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// timed is a driver whose ops fail if they say so.
type timed struct{}

func (timed) Open(context.Context, []*workload.Op) (driver.Session, error) { return timed{}, nil }
func (timed) Close() error                                                 { return nil }

func (timed) Do(_ context.Context, _ int, args []kernel.Value) (driver.Reply, error) {
	if args[0].String() == "0" {
		time.Sleep(time.Millisecond)
		return driver.Reply{}, nil
	}
	time.Sleep(2 * time.Minute)
	return driver.Reply{}, &driver.Error{Name: "Timeout\xff", Err: errors.New("GET /users/7")}
}

func TestOpsAddUpAcrossTheStepsOfASweep(t *testing.T) { synctest.Test(t, opsAddUp) }

func opsAddUp(t *testing.T) {
	rt, registry := start(t)
	const source = "phases: {browse: {adapter: timed, for_each: 'step in 1,2', cycles: 2, errors: counter, ops: {get: {fails: '{cycle}'}}}}"
	w, err := workload.Load("w.yaml", []byte(source), workload.Options{})
	require.NoError(t, err)
	var seen []float64
	_, err = rt.RunWorkload(t.Context(), actors.Load{Workload: w, Drivers: map[string]driver.Driver{"timed": timed{}}, Status: func(report.Status) {
		seen = append(seen, scrape(t, registry)["ops get browse w"])
	}})
	require.NoError(t, err)
	assert.Subset(t, seen, []float64{1, 3}, "a tick shows the ops so far")
	recorder := httptest.NewRecorder()
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(recorder, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	page := recorder.Body.String()
	assert.Subset(t, strings.Split(page, "\n"), []string{
		`pdrun_ops_total{op="get",phase="browse",workload="w"} 4`,
		"pdrun_op_errors_total{error=\"Timeout\ufffd\",op=\"get\",phase=\"browse\",workload=\"w\"} 2",
		`pdrun_op_response_seconds_bucket{op="get",phase="browse",workload="w",le="0.0005"} 0`,
		`pdrun_op_response_seconds_bucket{op="get",phase="browse",workload="w",le="0.001"} 2`,
		`pdrun_op_response_seconds_bucket{op="get",phase="browse",workload="w",le="60"} 2`,
		`pdrun_op_response_seconds_bucket{op="get",phase="browse",workload="w",le="+Inf"} 4`,
		`pdrun_op_response_seconds_sum{op="get",phase="browse",workload="w"} 240.002`,
		`pdrun_op_service_seconds_bucket{op="get",phase="browse",workload="w",le="1"} 2`,
	})
	assert.NotContains(t, page, "/users")
	problems, err := promlint.New(strings.NewReader(page)).Lint()
	require.NoError(t, err)
	assert.Empty(t, problems)
}

func TestRunsOfOneNameAddUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rt, registry := start(t)
		const source = "phases: {browse: {adapter: timed, rate: 10, duration: 3s, concurrency: 2, ops: {get: {fails: '{cycle * 0}'}}}}"
		w, err := workload.Load("w.yaml", []byte(source), workload.Options{})
		require.NoError(t, err)
		var runs []*actors.Run
		for _, tenant := range []string{"a", "b"} {
			scope, err := rt.Root().Child(tenant, "")
			require.NoError(t, err)
			run, err := scope.StartWorkload(t.Context(), "shop", actors.Load{Workload: w, Drivers: map[string]driver.Driver{"timed": timed{}}})
			require.NoError(t, err)
			runs = append(runs, run)
		}
		time.Sleep(1500 * time.Millisecond)
		assert.Equal(t, 20.0, scrape(t, registry)["phase_target_rate browse shop"])
		for _, run := range runs {
			_, err := run.Wait()
			require.NoError(t, err)
		}
		series := scrape(t, registry)
		assert.Equal(t, 60.0, series["ops get browse shop"])
		assert.Equal(t, 30.0, series["cycles /a/shop/browse"])
	})
}

// busy is a driver whose ops always fail, and can be retried.
type busy struct{ timed }

func (busy) Open(context.Context, []*workload.Op) (driver.Session, error) { return busy{}, nil }

func (busy) Do(context.Context, int, []kernel.Value) (driver.Reply, error) {
	return driver.Reply{}, &driver.Error{Name: "Busy", Retryable: true, Err: errors.New("later")}
}

func TestRetriesAreCountedApartFromOps(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rt, registry := start(t)
		w, err := workload.Load("w.yaml", []byte("phases: {p: {cycles: 5, tries: 3, errors: counter, ops: {o: x}}}"), workload.Options{})
		require.NoError(t, err)
		_, err = rt.RunWorkload(t.Context(), actors.Load{Workload: w, Drivers: map[string]driver.Driver{"stdout": busy{}}})
		require.NoError(t, err)
		got := scrape(t, registry)
		assert.Equal(t, []float64{5, 10}, []float64{got["ops o p w"], got["op_retries o p w"]})
	})
}

// chatty is a driver whose ops always fail after some traffic, and can be retried.
type chatty struct{ busy }

func (chatty) Open(context.Context, []*workload.Op) (driver.Session, error) { return chatty{}, nil }

func (c chatty) Do(ctx context.Context, op int, args []kernel.Value) (driver.Reply, error) {
	reply, err := c.busy.Do(ctx, op, args)
	reply.Traffic = driver.Traffic{Sent: 7, Received: 90, Connections: 2, Connecting: 250 * time.Millisecond, FirstByte: 500 * time.Millisecond}
	return reply, err
}

func TestTrafficIsSummedOverAllAttempts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rt, registry := start(t)
		w, err := workload.Load("w.yaml", []byte("phases: {p: {cycles: 5, concurrency: 2, tries: 2, errors: counter, ops: {o: x}}}"), workload.Options{})
		require.NoError(t, err)
		_, err = rt.RunWorkload(t.Context(), actors.Load{Workload: w, Drivers: map[string]driver.Driver{"stdout": chatty{}}})
		require.NoError(t, err)
		got := scrape(t, registry)
		assert.Equal(t, []float64{70, 900}, []float64{got["op_sent_bytes o p w"], got["op_received_bytes o p w"]})
		families, err := registry.Gather()
		require.NoError(t, err)
		sums := map[string][2]float64{}
		for _, f := range families {
			if s := f.GetMetric()[0].GetSummary(); s != nil {
				sums[f.GetName()] = [2]float64{float64(s.GetSampleCount()), s.GetSampleSum()}
			}
		}
		assert.Equal(t, [2]float64{20, 2.5}, sums["pdrun_op_connect_seconds"])
		assert.Equal(t, [2]float64{10, 5}, sums["pdrun_op_first_byte_seconds"])
	})
}

// garbled is a driver whose errors have names that differ only in bytes that are not UTF-8. It calls during in each op.
type garbled struct{ during func() }

func (g garbled) Open(context.Context, []*workload.Op) (driver.Session, error) { return g, nil }
func (garbled) Close() error                                                   { return nil }

func (g garbled) Do(_ context.Context, _ int, args []kernel.Value) (driver.Reply, error) {
	digit := args[0].String()[0]
	time.Sleep(time.Duration(digit-'0') * 250 * time.Millisecond)
	g.during()
	return driver.Reply{}, &driver.Error{Name: string([]byte{'a', 0x80 | digit}), Err: errors.New("no")}
}

// One duplicate series would fail a whole scrape, and client_golang does not check that a constant histogram adds up.
func TestScrapesAreSoundWhileOpsRun(t *testing.T) { synctest.Test(t, scrapesAreSound) }

func scrapesAreSound(t *testing.T) {
	rt, registry := start(t)
	var checked atomic.Int64
	check := func() {
		families, err := registry.Gather()
		assert.NoError(t, err)
		for _, family := range families {
			if h := family.GetMetric()[0].GetHistogram(); h != nil {
				var below uint64
				for _, bucket := range h.GetBucket() {
					assert.GreaterOrEqual(t, bucket.GetCumulativeCount(), below)
					below = bucket.GetCumulativeCount()
				}
				assert.Equal(t, h.GetSampleCount(), below)
				checked.Add(1)
			}
		}
	}
	const source = "phases: {p: {adapter: garbled, cycles: 50, concurrency: 4, errors: counter, ops: {o: {n: '{cycle}'}}}}"
	w, err := workload.Load("w.yaml", []byte(source), workload.Options{})
	require.NoError(t, err)
	_, err = rt.RunWorkload(t.Context(), actors.Load{Workload: w, Drivers: map[string]driver.Driver{"garbled": garbled{check}}})
	require.NoError(t, err)
	assert.Positive(t, checked.Load())
	assert.Equal(t, 50.0, scrape(t, registry)["op_errors a\ufffd o p w"])
}

func TestASweepShowsItsTargetAndItsBacklog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rt, registry := start(t)
		// Each op takes two minutes, so none of those that fall due finishes.
		const source = `phases: {p: {adapter: timed, for_each: 'r in 10,30', rate: '{r}', concurrency: 2, duration: 2s, grace: 0s,
  errors: counter, ops: {get: {fails: '{cycle + 1}'}}}}`
		w, err := workload.Load("w.yaml", []byte(source), workload.Options{})
		require.NoError(t, err)
		var seen [][3]float64
		_, err = rt.RunWorkload(t.Context(), actors.Load{Workload: w, Drivers: map[string]driver.Driver{"timed": timed{}}, Status: func(report.Status) {
			got := scrape(t, registry)
			seen = append(seen, [3]float64{got["phase_target_rate p w"], got["phase_concurrency p w"], got["phase_backlog p w"]})
		}})
		require.NoError(t, err)
		assert.Subset(t, seen, [][3]float64{{10, 2, 10}, {10, 2, 20}, {30, 2, 30}, {30, 2, 60}})
		assert.NotContains(t, scrape(t, registry), "phase_target_rate p w", "the phase is over")
	})
}
