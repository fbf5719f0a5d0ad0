package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/spf13/pflag"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/metrics"
)

// metricsFlags say where to serve metrics, and for how long.
type metricsFlags struct {
	addr   listenAddress
	linger time.Duration
}

func (m *metricsFlags) register(flags *pflag.FlagSet) {
	flags.Var(&m.addr, "metrics-addr", "serve Prometheus metrics at /metrics; a bare port binds loopback")
	flags.DurationVar(&m.linger, "metrics-linger", 0, "keep serving metrics for `DURATION` after the run, for a last scrape")
}

// start makes a run's runtime, and serves its metrics if the flags ask for it. Stop ends both.
func (m *metricsFlags) start(notes io.Writer, opts ...kernel.Option) (rt *actors.Runtime, stop func() error, err error) {
	if rt, err = actors.Start(nil, opts...); err != nil {
		return nil, nil, err
	}
	stopServing, err := m.serve(rt, notes)
	if err != nil {
		return nil, nil, errors.Join(err, rt.Close())
	}
	return rt, func() error { return errors.Join(stopServing(), rt.Close()) }, nil
}

// serve serves the runtime's metrics until stop is called, if the flags ask for it. Notes gets the address.
func (m *metricsFlags) serve(rt *actors.Runtime, notes io.Writer) (stop func() error, err error) {
	switch {
	case m.linger < 0:
		return nil, usagef("--metrics-linger %s is negative", m.linger)
	case m.addr == "" && m.linger > 0:
		return nil, usagef("--metrics-linger needs --metrics-addr")
	case m.addr == "":
		return func() error { return nil }, nil
	}
	listener, err := net.Listen("tcp", string(m.addr))
	if err != nil {
		return nil, fmt.Errorf("--metrics-addr: %w", err)
	}
	fmt.Fprintf(notes, "metrics at http://%s/metrics\n", listener.Addr())

	return serveUntilStopped(newMetricsServer(rt), listener, "metrics"), nil
}

// maxScrapes is the most scrapes served at once. Each holds every series in memory, in a process that measures latency.
const maxScrapes = 10

func newMetricsServer(rt *actors.Runtime) *http.Server {
	registry := prometheus.NewRegistry()
	registry.MustRegister(metrics.NewCollector(rt),
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: maxScrapes}))
	return newServer(mux)
}

// awaitLastScrape waits for --metrics-linger, or until an interrupt.
func (m *metricsFlags) awaitLastScrape(ctx context.Context, notes io.Writer) {
	if m.linger == 0 || ctx.Err() != nil {
		return
	}
	fmt.Fprintf(notes, "serving metrics for another %s; Ctrl-C ends the wait\n", m.linger)
	select {
	case <-ctx.Done():
	case <-time.After(m.linger):
	}
}
