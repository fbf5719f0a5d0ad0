package report

import (
	"time"

	"github.com/pdrun/pdrun/scopetree"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// Report is a run's figures.
type Report struct {
	Interrupted bool
	Phases      []*Phase
}

// New makes an empty report.
func New() *Report { return &Report{} }

// Phase is one execution of a phase.
type Phase struct{}

// Status is a phase's figures so far.
type Status struct{}

// Totals adds up the ops of all phases, for metrics. The zero value is ready, and it is safe for concurrent use.
type Totals struct{}

// Spec describes one execution of a phase.
type Spec struct {
	Phase *workload.Phase
	// Coordinates are the values of the sweeps around it, outermost first.
	Coordinates []scopetree.Coordinate
	Schedule    workload.Schedule
	// Redact takes the secrets out of a text.
	Redact func(string) string
	// Unjudged leaves out the thresholds, as for a replay or a dry run.
	Unjudged bool
}

// Meter measures one execution of a phase. Ops are given by their index in the phase.
type Meter struct{}

// NewMeter makes a meter that adds to totals too.
func NewMeter(spec Spec, totals *Totals) *Meter { return &Meter{} }

// Shard gives the part of the meter that a fiber records to. Many fibers may share one.
func (m *Meter) Shard(fiber int) *Shard { return &Shard{} }

// Miss counts ops that were never sent.
func (m *Meter) Miss(op int, n uint64) {}

// Tick closes an interval. Elapsed is negative during the warm-up.
func (m *Meter) Tick(elapsed time.Duration) Status { return Status{} }

// Finish gives the figures. Complete says that the phase was not cut short by an error or an interrupt.
func (m *Meter) Finish(elapsed time.Duration, complete bool) *Phase { return &Phase{} }

// Shard is where fibers record ops. It is safe for concurrent use.
type Shard struct{}

// Record counts an op that succeeded. Rows is the cycles that it covered: 1, unless it is a batch.
func (s *Shard) Record(op int, response, service time.Duration, rows uint64) {}

// Fail counts an op that failed, under the name of its error.
func (s *Shard) Fail(op int, response, service time.Duration, name string, cycle uint64, err error) {}

// Skip counts an op whose condition did not hold.
func (s *Shard) Skip(op int) {}
