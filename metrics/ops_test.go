package metrics_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/prometheus/client_golang/prometheus/testutil/promlint"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/scopetree/workload"
)

func meter(rt *actors.Runtime, phase, op string) *report.Meter {
	return report.NewMeter(report.Spec{Phase: &workload.Phase{Name: phase, Ops: []*workload.Op{{Name: op}}}}, rt.Ops())
}

func TestOpsAddUpAcrossTheStepsOfASweep(t *testing.T) {
	rt, registry := start(t)
	for step := range 2 {
		m := meter(rt, "browse", "get")
		assert.Equal(t, float64(2*step), scrape(t, registry)["ops get browse"])
		m.Shard(0).Record(0, time.Millisecond, time.Millisecond, 1)
		m.Tick(time.Second)
		assert.Equal(t, float64(2*step+1), scrape(t, registry)["ops get browse"], "a tick shows the ops so far")
		m.Shard(1).Fail(0, 2*time.Minute, time.Second, "Timeout\xff", 1, errors.New("GET /users/7"))
		m.Miss(0, 5)
		m.Finish(2*time.Second, true)
	}
	recorder := httptest.NewRecorder()
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(recorder, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	page := recorder.Body.String()
	assert.Subset(t, strings.Split(page, "\n"), []string{
		`pdrun_ops_total{op="get",phase="browse"} 4`,
		`pdrun_op_errors_total{error="Missed",op="get",phase="browse"} 10`,
		"pdrun_op_errors_total{error=\"Timeout\ufffd\",op=\"get\",phase=\"browse\"} 2",
		`pdrun_op_response_seconds_bucket{op="get",phase="browse",le="0.0005"} 0`,
		`pdrun_op_response_seconds_bucket{op="get",phase="browse",le="0.001"} 2`,
		`pdrun_op_response_seconds_bucket{op="get",phase="browse",le="60"} 2`,
		`pdrun_op_response_seconds_bucket{op="get",phase="browse",le="+Inf"} 4`,
		`pdrun_op_response_seconds_sum{op="get",phase="browse"} 240.002`,
		`pdrun_op_service_seconds_bucket{op="get",phase="browse",le="1"} 4`,
	})
	assert.NotContains(t, page, "/users")
	problems, err := promlint.New(strings.NewReader(page)).Lint()
	require.NoError(t, err)
	assert.Empty(t, problems)
}
