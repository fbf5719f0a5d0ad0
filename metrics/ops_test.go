package metrics_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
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
		seen = append(seen, scrape(t, registry)["ops get browse"])
	}})
	require.NoError(t, err)
	assert.Subset(t, seen, []float64{1, 3}, "a tick shows the ops so far")
	recorder := httptest.NewRecorder()
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(recorder, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	page := recorder.Body.String()
	assert.Subset(t, strings.Split(page, "\n"), []string{
		`pdrun_ops_total{op="get",phase="browse"} 4`,
		"pdrun_op_errors_total{error=\"Timeout\ufffd\",op=\"get\",phase=\"browse\"} 2",
		`pdrun_op_response_seconds_bucket{op="get",phase="browse",le="0.0005"} 0`,
		`pdrun_op_response_seconds_bucket{op="get",phase="browse",le="0.001"} 2`,
		`pdrun_op_response_seconds_bucket{op="get",phase="browse",le="60"} 2`,
		`pdrun_op_response_seconds_bucket{op="get",phase="browse",le="+Inf"} 4`,
		`pdrun_op_response_seconds_sum{op="get",phase="browse"} 240.002`,
		`pdrun_op_service_seconds_bucket{op="get",phase="browse",le="1"} 2`,
	})
	assert.NotContains(t, page, "/users")
	problems, err := promlint.New(strings.NewReader(page)).Lint()
	require.NoError(t, err)
	assert.Empty(t, problems)
}

// One duplicate series would fail the whole scrape.
func TestNamesThatMendAlikeShareASeries(t *testing.T) {
	rt, registry := start(t)
	for _, name := range []string{"a\xff", "a\xfe", "a\ufffd"} {
		m := meter(rt, name, name)
		m.Shard(0).Fail(0, time.Second, time.Second, name, 1, errors.New("no"))
		m.Finish(time.Second, true)
	}
	series := scrape(t, registry)
	assert.Equal(t, 3.0, series["ops a\ufffd a\ufffd"])
	assert.Equal(t, 3.0, series["op_errors a\ufffd a\ufffd a\ufffd"])
}

// client_golang does not check a constant histogram's buckets against each other, or against its count.
func TestHistogramsAddUpWhileOpsRun(t *testing.T) {
	rt, registry := start(t)
	m := meter(rt, "browse", "get")
	shard := m.Shard(0)
	record := func(i int) {
		shard.Record(0, time.Duration(i%50)*time.Second, time.Duration(i%50)*time.Millisecond, 1)
		m.Tick(time.Duration(i+1) * time.Second)
	}
	record(0)
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() {
		for i := range 50 {
			record(i + 1)
		}
	})
	checked := 0
	for range 50 {
		families, err := registry.Gather()
		require.NoError(t, err)
		for _, family := range families {
			h := family.GetMetric()[0].GetHistogram()
			if h == nil {
				continue
			}
			var below uint64
			for _, bucket := range h.GetBucket() {
				require.GreaterOrEqual(t, bucket.GetCumulativeCount(), below)
				below = bucket.GetCumulativeCount()
			}
			require.Equal(t, h.GetSampleCount(), below)
			checked++
		}
	}
	assert.Equal(t, 100, checked)
}
