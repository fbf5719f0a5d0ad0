package load

import (
	"github.com/pdrun/pdrun/fiber/internal/meter"
	"github.com/pdrun/pdrun/fiber/report"
)

// Totals adds up the ops of many phases, for metrics. The zero value is ready, and it is safe for concurrent use.
type Totals struct{ ops meter.Totals }

// Read gives a copy of the totals, in no order.
func (t *Totals) Read() []report.Total { return t.ops.Read() }

func (p *Phase) newMeter() *meter.Meter {
	var totals *meter.Totals
	if p.Totals != nil {
		totals = &p.Totals.ops
	}
	return meter.New(meter.Spec{
		Phase: p.Plan, Coordinates: p.Coordinates, Schedule: p.Schedule, Redact: p.Workload.Redact,
		Unjudged: p.OnlyCycle != nil || p.DryRun != nil,
	}, totals)
}

// Tick closes an interval of the timeline, and gives the figures so far. It is meant to be called each second.
func (j *Job) Tick() report.Status { return j.meter.Tick(j.elapsed()) }

// Report gives the figures, after Close. Complete says that the phase was not cut short by an error or an interrupt.
func (j *Job) Report(complete bool) *report.Phase { return j.meter.Finish(j.took, complete) }

// TakeFigures gives what a worker's job has measured since the last call, for MergeFigures in a process of the same version.
func (j *Job) TakeFigures() ([]byte, error) { return j.meter.Drain() }

// MergeFigures adds a worker's figures to the coordinator's job. An error changes nothing.
func (j *Job) MergeFigures(data []byte) error { return j.meter.Merge(data) }

// Spread notes that workers shared the phase, and how many of its ops may have run twice because some were lost.
func (j *Job) Spread(workers int, mayHaveRunTwice uint64) { j.meter.Spread(workers, mayHaveRunTwice) }
