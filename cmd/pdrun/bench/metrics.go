package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/metrics"
)

// metricsRows measure what being scraped costs a run. The scraper's own work is in this process, so it counts too.
func metricsRows() group {
	return group{"metrics", []row{{
		name: "scrape", work: "fibers on cells, scraped 10 times a second / never", unit: "ns/cycle",
		target: target{atMost: 1.03}, runs: 21, prepare: sides(cellTraffic(scrapeOften), cellTraffic(nil)),
	}}}
}

// cellTraffic times fibers that read a broadcast and write a shared cell in each cycle, beside a scraper if there is one.
func cellTraffic(scraper func(context.Context, *httptest.Server) error) sample {
	return func() (float64, error) {
		r, err := actors.Start(nil)
		if err != nil {
			return 0, err
		}
		defer r.Close()
		owner, err := r.Root().Child("owner", ownerSource)
		if err != nil {
			return 0, err
		}
		op, err := owner.Child("op", childSource+"budget := budget + 1\n")
		if err != nil {
			return 0, err
		}
		registry := prometheus.NewRegistry()
		registry.MustRegister(metrics.NewCollector(r),
			collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
		server := httptest.NewServer(promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
		defer server.Close()

		ctx, cancel := context.WithTimeout(context.Background(), 300*time.Millisecond)
		defer cancel()
		scraped := make(chan error, 1)
		if scraper == nil {
			scraped <- nil
		} else {
			go func() { scraped <- scraper(ctx, server) }()
		}
		began := time.Now()
		report, err := op.Run(ctx, actors.Job{Cycles: 1 << 60,
			Each: func(_ context.Context, _ uint64, st *kernel.PolydatState) error {
				_, err := st.Pull("id")
				return err
			}})
		if !errors.Is(err, context.DeadlineExceeded) {
			return 0, err
		}
		return float64(time.Since(began)) / float64(report.Cycles), <-scraped
	}
}

func scrapeOften(ctx context.Context, server *httptest.Server) error {
	for tick := time.Tick(100 * time.Millisecond); ctx.Err() == nil; {
		response, err := server.Client().Get(server.URL)
		if err != nil {
			return err
		}
		page, err := io.ReadAll(response.Body)
		if err := errors.Join(err, response.Body.Close()); err != nil {
			return err
		}
		if response.StatusCode != http.StatusOK || !strings.Contains(string(page), `cell="budget"`) {
			return fmt.Errorf("a scrape lacks the cell: %s", response.Status)
		}
		select {
		case <-ctx.Done():
		case <-tick:
		}
	}
	return nil
}
