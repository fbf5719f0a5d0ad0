// Package metrics reports a runtime's cells, cycles, fibers and ops to Prometheus.
//
// Register [NewCollector] with a registry of your own. The names and labels of its series are in docs/metrics.md.
package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/fiber/report"
)

type collector struct {
	runtime *actors.Runtime

	revisions, invalidations, cycles, restarts, scopes, fibers *prometheus.Desc
	ops, opErrors, retries, response, service                  *prometheus.Desc
	polls, sent, received, connecting, firstByte               *prometheus.Desc
	gauge, gaugeLast, gaugeMin, gaugeMax                       *prometheus.Desc
	targetRate, concurrency, backlog                           *prometheus.Desc
}

// NewCollector reads the runtime's counters at each scrape, and blocks no fiber. The counts run from the start of the
// runtime, and can still be read after its Close. To put two runtimes in one registry, tell them apart with
// [prometheus.WrapRegistererWith].
func NewCollector(r *actors.Runtime) prometheus.Collector {
	desc := func(name, help string, labels ...string) *prometheus.Desc {
		return prometheus.NewDesc(name, help, labels, nil)
	}
	return &collector{
		runtime:   r,
		revisions: desc("pdrun_cell_revisions_total", "Values published to the cell.", "scope", "cell", "kind"),
		invalidations: desc("pdrun_cell_invalidations_total",
			"Times that a reader found the cell's revision moved.", "scope", "cell", "kind"),
		cycles:   desc("pdrun_cycles_total", "Cycles finished.", "scope"),
		restarts: desc("pdrun_fiber_restarts_total", "Fibers restarted after a panic.", "scope"),
		scopes:   desc("pdrun_scopes", "Live scopes, the root among them."),
		fibers:   desc("pdrun_fibers", "Live fibers."),
		ops:      desc("pdrun_ops_total", "Ops that ran, failed ones included.", "workload", "phase", "op"),
		opErrors: desc("pdrun_op_errors_total", "Ops that failed or were missed.", "workload", "phase", "op", "error"),
		retries:  desc("pdrun_op_retries_total", "Attempts after each op's first.", "workload", "phase", "op"),
		response: desc("pdrun_op_response_seconds", "Time from an op's scheduled start to its end.", "workload", "phase", "op"),
		service:  desc("pdrun_op_service_seconds", "Time from an op's actual start to its end.", "workload", "phase", "op"),

		polls:      desc("pdrun_op_polls_total", "Times that a poll repeated an op.", "workload", "phase", "op"),
		sent:       desc("pdrun_op_sent_bytes_total", "Bytes that the op's attempts sent.", "workload", "phase", "op"),
		received:   desc("pdrun_op_received_bytes_total", "Bytes that the op's attempts received.", "workload", "phase", "op"),
		connecting: desc("pdrun_op_connect_seconds", "Time to open each new connection.", "workload", "phase", "op"),
		firstByte:  desc("pdrun_op_first_byte_seconds", "Time from an attempt's start to the first byte of its reply.", "workload", "phase", "op"),

		gauge:     desc("pdrun_recorded", "Values that a workload's gauge has recorded.", "workload", "phase", "op", "gauge"),
		gaugeLast: desc("pdrun_recorded_last", "The gauge's latest value.", "workload", "phase", "op", "gauge"),
		gaugeMin:  desc("pdrun_recorded_min", "The gauge's least value.", "workload", "phase", "op", "gauge"),
		gaugeMax:  desc("pdrun_recorded_max", "The gauge's greatest value.", "workload", "phase", "op", "gauge"),

		targetRate:  desc("pdrun_phase_target_rate", "Cycles a second that the running phase aims at; 0 without pacing.", "workload", "phase"),
		concurrency: desc("pdrun_phase_concurrency", "The concurrency of the running phase.", "workload", "phase"),
		backlog:     desc("pdrun_phase_backlog", "Cycles of the running phase that are due, and have not finished.", "workload", "phase"),
	}
}

func (c *collector) Describe(descs chan<- *prometheus.Desc) {
	for _, d := range []*prometheus.Desc{
		c.revisions, c.invalidations, c.cycles, c.restarts, c.scopes, c.fibers, c.ops, c.opErrors, c.retries, c.response,
		c.service, c.targetRate, c.concurrency, c.backlog, c.polls, c.sent, c.received, c.connecting, c.firstByte,
		c.gauge, c.gaugeLast, c.gaugeMin, c.gaugeMax,
	} {
		descs <- d
	}
}

func (c *collector) Collect(metrics chan<- prometheus.Metric) {
	// This cannot panic: a scope or wire whose name is not UTF-8 is refused before it is counted, and the totals of
	// ops replace the bad bytes in their names.
	count := func(d *prometheus.Desc, n uint64, labels ...string) {
		metrics <- prometheus.MustNewConstMetric(d, prometheus.CounterValue, float64(n), labels...)
	}
	gauge := func(d *prometheus.Desc, x float64, labels ...string) {
		metrics <- prometheus.MustNewConstMetric(d, prometheus.GaugeValue, x, labels...)
	}
	scopes, cells := c.runtime.Counters()
	for _, a := range scopes {
		count(c.cycles, a.Cycles, a.Path)
		count(c.restarts, a.Restarts, a.Path)
	}
	for _, a := range cells {
		count(c.revisions, a.Revisions, a.Scope, a.Name, a.Kind)
		count(c.invalidations, a.Invalidations, a.Scope, a.Name, a.Kind)
	}
	for _, t := range c.runtime.Ops() {
		for _, g := range t.Gauges {
			labels := []string{t.Workload, t.Phase, t.Op, g.Name}
			if metrics <- prometheus.MustNewConstSummary(c.gauge, g.Count, g.Sum, nil, labels...); g.Count > 0 {
				gauge(c.gaugeLast, g.Last, labels...)
				gauge(c.gaugeMin, g.Min, labels...)
				gauge(c.gaugeMax, g.Max, labels...)
			}
		}
		if t.Op == "" && t.Count == 0 { // It has only the phase's own gauges.
			continue
		}
		count(c.ops, t.Count, t.Workload, t.Phase, t.Op)
		count(c.retries, t.Retries, t.Workload, t.Phase, t.Op)
		if t.Polls > 0 {
			count(c.polls, t.Polls, t.Workload, t.Phase, t.Op)
		}
		if n := t.Traffic; n != (report.Traffic{}) {
			count(c.sent, n.Sent, t.Workload, t.Phase, t.Op)
			count(c.received, n.Received, t.Workload, t.Phase, t.Op)
			metrics <- prometheus.MustNewConstSummary(c.connecting, n.Connections, n.ConnectSeconds, nil, t.Workload, t.Phase, t.Op)
			metrics <- prometheus.MustNewConstSummary(c.firstByte, n.Replies, n.FirstByteSeconds, nil, t.Workload, t.Phase, t.Op)
		}
		for name, n := range t.Errors {
			count(c.opErrors, n, t.Workload, t.Phase, t.Op, name)
		}
		metrics <- prometheus.MustNewConstHistogram(c.response, t.Count, t.Response.Sum, t.Response.AtMost, t.Workload, t.Phase, t.Op)
		metrics <- prometheus.MustNewConstHistogram(c.service, t.Count, t.Service.Sum, t.Service.AtMost, t.Workload, t.Phase, t.Op)
	}
	for key, s := range byPhase(c.runtime.Running()) {
		gauge(c.targetRate, s.TargetRate, key.workload, key.phase)
		gauge(c.concurrency, float64(s.Concurrency), key.workload, key.phase)
		gauge(c.backlog, float64(s.Backlog), key.workload, key.phase)
	}
	live := c.runtime.Live()
	gauge(c.scopes, float64(live.Scopes))
	gauge(c.fibers, float64(live.Fibers))
}

type phaseLabels struct{ workload, phase string }

// byPhase adds up the phases that have the same labels, since a series that came twice would fail the whole scrape. Runs
// of one name can go on at once beneath different scopes.
func byPhase(running []report.Status) map[phaseLabels]report.Status {
	sums := map[phaseLabels]report.Status{}
	for _, s := range running {
		key := phaseLabels{s.Workload, s.Phase}
		sum := sums[key]
		sum.TargetRate += s.TargetRate
		sum.Concurrency += s.Concurrency
		sum.Backlog += s.Backlog
		sums[key] = sum
	}
	return sums
}
