package load

import (
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/pdrun/pdrun/actors/internal/meter"
	"github.com/pdrun/pdrun/actors/internal/pace"
	"github.com/pdrun/pdrun/actors/internal/wire"
	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// Totals adds up the ops of many phases, for metrics. The zero value is ready, and it is safe for concurrent use.
type Totals struct {
	ops     meter.Totals
	running sync.Map // of *Job to report.Status
}

// Read gives a copy of the totals, in no order.
func (t *Totals) Read() []report.Total { return t.ops.Read() }

// Running gives the latest tick of each phase that has not been reported yet.
func (t *Totals) Running() (phases []report.Status) {
	for _, status := range t.running.Range {
		phases = append(phases, status.(report.Status))
	}
	return phases
}

func (p *Phase) newMeter() *meter.Meter {
	coords := report.CoordsOf(p.Coordinates, p.Workload.Redact)
	if p.SearchRate > 0 {
		coords = coords.With("rate", strconv.FormatFloat(p.SearchRate, 'f', -1, 64))
	}
	own := p.Schedule
	own.Concurrency = p.OwnFibers(own.Concurrency)
	return meter.New(meter.Spec{
		Workload: p.Name, Phase: p.Plan, Coords: coords, Schedule: own, WholeSchedule: p.scheduleDigest(), Redact: p.Workload.Redact,
		Unjudged: p.OnlyCycle != nil || p.DryRun != nil, Sharing: p.Sharing(), OthersPart: p.othersPart(),
	}, &p.Totals.ops)
}

// Tick closes an interval of the timeline, and gives the figures so far. It is meant to be called each second, and
// reports false once the job has been closed.
func (j *Job) Tick() (_ report.Status, running bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.took.Load() != nil {
		return report.Status{}, false
	}
	status := j.meter.Tick(j.elapsed())
	if j.pauses && j.phase.Units == nil && (j.made > 0 || j.leases.Load() != nil) { // What a fiber has in hand may only be thinking.
		next, _ := j.ops(j.claimed.Load())
		due := j.Pacer().OpsBefore(min(j.Now(), j.end))
		status.Backlog = min(status.Backlog, due-min(next, due))
	}
	j.phase.Totals.running.Store(j, status)
	return status, true
}

// Report gives the figures, after Close. Complete says that the phase was not cut short by an error or an interrupt.
func (j *Job) Report(complete bool) *report.Phase {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.phase.Totals.running.Delete(j)
	p := j.meter.Finish(j.elapsed(), complete)
	if isClosed(j.ready) {
		p.Started = j.began.Add(min(j.phase.Schedule.Warmup, j.Now())).UTC().Truncate(time.Millisecond)
	}
	return p
}

// CheckMeasured refuses the figures of a job that had ops to run, ran to its end, and measured none.
func (j *Job) CheckMeasured(p *report.Phase) error {
	if !p.Complete || j.pacing.Load().total == 0 || j.phase.Units != nil || p.Count+p.Skipped+p.Missed > 0 || j.mayMeasureNothing() {
		return nil
	}
	if warmup := j.phase.Schedule.Warmup; warmup > 0 {
		return fmt.Errorf("nothing was measured, since no op started after the warm-up of %v; %s", warmup, warmupAdvice)
	}
	return errors.New("nothing was measured, since no op started within the duration")
}

const warmupAdvice = "shorten 'warmup', or raise 'cycles' or 'duration'"

// CheckSchedule refuses a paced schedule whose ops all fall in the warm-up. Without a rate, only the run can tell.
func CheckSchedule(s plan.Schedule) error {
	if ops := opsOf(s); ops > 0 && ops <= pace.New(s).WarmupOps() {
		return fmt.Errorf("nothing would be measured, since every op falls in the warm-up of %v; %s", s.Warmup, warmupAdvice)
	}
	return nil
}

// TakeFigures gives what a worker's job has measured since the last call, for MergeFigures in a process of the same version.
func (j *Job) TakeFigures() *wire.Figures { return j.meter.Drain() }

// MergeFigures adds a worker's figures to the coordinator's job. An error changes nothing.
func (j *Job) MergeFigures(figures *wire.Figures) error { return j.meter.Merge(figures) }

// Spread notes that workers shared the phase, and how many of its ops may have run twice because some were lost.
func (j *Job) Spread(workers int, mayHaveRunTwice uint64) { j.meter.Spread(workers, mayHaveRunTwice) }
