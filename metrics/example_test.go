package metrics_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/metrics"
)

func ExampleNewCollector() {
	rt, err := actors.Start(nil)
	if err != nil {
		panic(err)
	}
	defer func() { _ = rt.Close() }()

	registry := prometheus.NewRegistry()
	registry.MustRegister(metrics.NewCollector(rt))
	handler := promhttp.HandlerFor(registry, promhttp.HandlerOpts{}) // Mount this at /metrics.

	load, err := rt.Root().Child("load", "shared rows := 0")
	if err != nil {
		panic(err)
	}
	insert, err := load.Child("insert", "rows := rows + 1")
	if err != nil {
		panic(err)
	}
	if _, err := insert.Run(context.Background(), actors.Job{Cycles: 1000, Fibers: 4}); err != nil {
		panic(err)
	}

	page := httptest.NewRecorder()
	handler.ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	for line := range strings.Lines(page.Body.String()) {
		if strings.HasPrefix(line, "pdrun_cell_revisions") || strings.HasPrefix(line, "pdrun_cycles") {
			fmt.Print(line)
		}
	}
	// Output:
	// pdrun_cell_revisions_total{cell="rows",kind="shared",scope="/load"} 1000
	// pdrun_cycles_total{scope="/"} 0
	// pdrun_cycles_total{scope="/load"} 0
	// pdrun_cycles_total{scope="/load/insert"} 1000
}
