package main

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/actors/remote"
	"github.com/pdrun/pdrun/kernel"
)

type workerFlags struct {
	listen, metrics listenAddress
	tls             tlsFlags
}

func newWorkerCommand() *cobra.Command {
	w := workerFlags{listen: "127.0.0.1:0"}
	cmd := &cobra.Command{
		Use:   "worker",
		Short: "Send load for a workload that runs elsewhere with --workers",
		Long: `Send load for a workload that runs elsewhere with --workers.

A worker prints its address, and serves one run after another until it is interrupted.
Any address but loopback needs --tls-cert, --tls-key and --tls-ca.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return w.run(cmd) },
	}
	cmd.Flags().Var(&w.listen, "listen", "the address to serve; a bare port binds loopback, and port 0 picks a free one")
	cmd.Flags().Var(&w.metrics, "metrics-addr", "serve the latest run's Prometheus metrics at /metrics; a bare port binds loopback")
	w.tls.register(cmd.Flags(), "")
	return cmd
}

func (w *workerFlags) run(cmd *cobra.Command) error {
	if err := w.tls.check(); err != nil {
		return err
	}
	log := &console{w: cmd.ErrOrStderr()}
	config := remote.WorkerConfig{
		Listen: string(w.listen), TLS: remote.TLS(w.tls), Version: buildVersion(), Drivers: networkDrivers, Log: log,
	}
	if w.metrics != "" {
		var m sessionMetrics
		server, err := m.serve(w.metrics, log)
		if err != nil {
			return fmt.Errorf("--metrics-addr: %w", err)
		}
		defer server.Close()
		config.Runtime = m.start
	}
	worker, err := remote.Listen(config)
	if err != nil {
		return err
	}
	if _, err = fmt.Fprintln(cmd.OutOrStdout(), worker.Addr()); err == nil {
		<-cmd.Context().Done()
	}
	return errors.Join(err, worker.Close())
}

// sessionMetrics serves the metrics of the runtime that was started last.
type sessionMetrics struct{ latest atomic.Pointer[http.Server] }

func (m *sessionMetrics) start(opts ...kernel.Option) (*actors.Runtime, error) {
	rt, err := actors.Start(nil, opts...)
	if err == nil {
		m.latest.Store(newMetricsServer(rt))
	}
	return rt, err
}

func (m *sessionMetrics) serve(addr listenAddress, log io.Writer) (*http.Server, error) {
	idle, err := m.start() // so that a scrape before the first run succeeds
	if err != nil {
		return nil, err
	}
	if err := idle.Close(); err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", string(addr))
	if err != nil {
		return nil, err
	}
	fmt.Fprintf(log, "metrics at http://%s/metrics\n", listener.Addr())
	server := newMetricsServer(idle)
	server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { m.latest.Load().Handler.ServeHTTP(w, r) })
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			fmt.Fprintln(log, "serving metrics:", err)
		}
	}()
	return server, nil
}
