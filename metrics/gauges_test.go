package metrics_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/prometheus/client_golang/prometheus/testutil/promlint"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/scopetree/workload"
)

func TestGaugesAddUpAcrossTheStepsOfASweep(t *testing.T) {
	rt, registry := start(t)
	const source = `phases: {p: {adapter: timed, for_each: 'n in 3,2', cycles: '{n}', metrics: n, ops: {o: {fails: '{{0}}', metrics: cycle}}}}`
	w, err := workload.Load("w.yaml", []byte(source), workload.Options{})
	require.NoError(t, err)
	_, err = rt.RunWorkload(t.Context(), actors.Load{Workload: w, Drivers: map[string]driver.Driver{"timed": timed{}}})
	require.NoError(t, err)
	recorder := httptest.NewRecorder()
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(recorder, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	page := recorder.Body.String()
	assert.Subset(t, strings.Split(page, "\n"), []string{
		`pdrun_recorded_sum{gauge="cycle",op="o",phase="p",workload="w"} 4`,
		`pdrun_recorded_count{gauge="cycle",op="o",phase="p",workload="w"} 5`,
		`pdrun_recorded_last{gauge="cycle",op="o",phase="p",workload="w"} 1`,
		`pdrun_recorded_max{gauge="cycle",op="o",phase="p",workload="w"} 2`,
		`pdrun_recorded_sum{gauge="n",op="",phase="p",workload="w"} 5`,
		`pdrun_recorded_min{gauge="n",op="",phase="p",workload="w"} 2`,
	})
	assert.NotContains(t, page, `pdrun_ops_total{op=""`)
	problems, err := promlint.New(strings.NewReader(page)).Lint()
	require.NoError(t, err)
	assert.Empty(t, problems)
}
