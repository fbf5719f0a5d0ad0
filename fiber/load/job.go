// Package load is the work of a workload's phase: for each cycle, bind an op, send it on time, and take its results.
//
// It is the layer beneath actors.Runtime.RunWorkload, which is what a host calls. [NewOp] resolves each op's scope,
// [NewJob] makes the [fiber.Job] for one execution of the phase, and [Job.Report] gives what was measured. A phase that
// is spread over processes has a job in each: a worker's takes its units from a [Lender], and the coordinator's is not
// run, but merges their figures.
package load

import (
	"context"
	"io"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pdrun/pdrun/cellbus"
	"github.com/pdrun/pdrun/fiber"
	"github.com/pdrun/pdrun/fiber/internal/meter"
	"github.com/pdrun/pdrun/scopetree"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// dryOps is the most ops that a dry run shows of a phase, unless its stanza is longer.
const dryOps = 100

// Phase is one execution of a phase.
type Phase struct {
	Workload *workload.Workload
	Plan     *workload.Phase
	Scope    *scopetree.Scope
	Ops      []*Op
	Schedule workload.Schedule
	// Coordinates are the values of the sweeps around it, outermost first.
	Coordinates []scopetree.Coordinate
	// Totals gets the figures too.
	Totals *Totals
	// Drain, once closed, lets the ops in flight finish and starts no more.
	Drain <-chan struct{}
	// Warn, if set, is told of the first few errors of each op and name whose policy says so, one at a time.
	Warn func(Failure)
	// DryRun, if set, gets a description of the first ops in place of their drivers.
	DryRun io.Writer
	// Trace, if set, gets what each attempt sends and what comes back, in one Write. Many fibers call it at once.
	Trace io.Writer
	// OnlyCycle, if set, runs just that op or the batch that holds it, after the ops of its stanza whose captures it reads.
	OnlyCycle *uint64
	// Lender, if set, says which units are this process's to run.
	Lender Lender
}

// Job is a phase's work. Ops are counted from 0, in cycles after the schedule's start.
type Job struct {
	phase Phase
	meter *meter.Meter
	// only, if set, lists the cycles to run, as one stanza.
	only []uint64
	// total is the number of ops, and warm those of a paced warm-up.
	total, warm uint64
	// unit is how many ops a fiber claims: a stanza if captures tie its ops together, a batch, or else one.
	unit uint64
	tied bool

	// The clock starts once every fiber has its sessions. Cutoff then ends the ops that outlast the grace.
	opening atomic.Int64
	ready   chan struct{}
	began   time.Time
	cutoff  context.Context
	cut     context.CancelFunc
	timer   *time.Timer
	expired atomic.Bool

	_        [64]byte
	claimed  atomic.Uint64
	_        [64]byte
	finished atomic.Int64

	mu     sync.Mutex
	fibers []*worker
	// took is the time on the clock at Close, which stops it: sessions may be slow to close.
	took atomic.Pointer[time.Duration]

	warnings warnings
}

// NewJob makes the job. Close must follow its run.
func NewJob(ctx context.Context, p Phase) *Job {
	var only []uint64
	switch s := p.Schedule; {
	case p.OnlyCycle != nil:
		p.Schedule, only = p.replay(*p.OnlyCycle)
	case p.DryRun != nil:
		shown := max(dryOps, uint64(len(p.Plan.Stanza)))
		if s.Counted || s.Duration == 0 {
			shown = min(shown, s.Ops)
		}
		p.Schedule = workload.Schedule{Concurrency: 1, Start: s.Start, Ops: shown}
	}
	j := &Job{phase: p, meter: p.newMeter(), only: only, total: opsOf(p.Schedule), unit: 1, ready: make(chan struct{})}
	j.cutoff, j.cut = context.WithCancel(ctx)
	s := p.Schedule
	j.warm = meter.OpsIn(s.Warmup, s.Rate)
	for _, op := range p.Ops {
		j.tied = j.tied || len(op.reads) > 0
		j.unit = max(j.unit, uint64(op.plan.Batch))
	}
	if j.tied && j.unit == 1 {
		j.unit = uint64(len(p.Plan.Stanza))
	}
	if only != nil {
		j.total, j.unit, j.tied = uint64(len(only)), uint64(len(only)), true
	}
	return j
}

// opsOf is the number of ops in a schedule, its warm-up included. It is past counting if only time ends them.
func opsOf(s workload.Schedule) uint64 {
	if s.Duration == 0 {
		return s.Ops
	}
	timed := uint64(math.MaxUint64 / 2)
	if s.Rate > 0 {
		timed = meter.OpsIn(s.Warmup, s.Rate) + meter.OpsIn(s.Duration, s.Rate)
	}
	if s.Counted {
		return min(s.Ops, timed)
	}
	return timed
}

// Fibers implements [fiber.Job].
func (j *Job) Fibers(int) int {
	n := min(uint64(j.phase.Schedule.Concurrency), j.total)
	j.opening.Store(int64(n))
	return int(n)
}

// NewFiber implements [fiber.Job].
func (j *Job) NewFiber(lane cellbus.Lane) fiber.Fiber {
	j.mu.Lock()
	defer j.mu.Unlock()
	w := &worker{job: j, lane: lane, shard: j.meter.Shard(len(j.fibers)), cycles: j.phase.Scope.Bus().Cycles().In(lane)}
	j.fibers = append(j.fibers, w)
	return w
}

// Done implements [fiber.Job].
func (j *Job) Done() (cycles uint64, all bool) {
	for _, w := range j.fibers {
		cycles += w.done
	}
	return cycles, j.finished.Load() == int64(len(j.fibers))
}

// Started is closed when the clock starts.
func (j *Job) Started() <-chan struct{} { return j.ready }

// elapsed is the time on the clock, less the warm-up.
func (j *Job) elapsed() time.Duration {
	if took := j.took.Load(); took != nil {
		return *took
	}
	select {
	case <-j.ready:
		return time.Since(j.began) - j.phase.Schedule.Warmup
	default:
		return 0
	}
}

// StartClock starts the phase's clock at the given time. The fibers of a job that is run do so themselves.
func (j *Job) StartClock(at time.Time) {
	if s := j.phase.Schedule; s.Duration > 0 {
		j.timer = time.AfterFunc(time.Until(at)+s.Warmup+s.Duration+s.Grace, func() {
			j.expired.Store(true)
			j.cut()
		})
	}
	j.began = at
	close(j.ready)
}

// await holds a fiber until all are ready.
func (j *Job) await(ctx context.Context) (err error) {
	if j.opening.Add(-1) == 0 {
		at := time.Now()
		if j.phase.Lender != nil {
			if at, err = j.phase.Lender.Begin(ctx); err != nil {
				return err
			}
		}
		j.StartClock(at)
	}
	select {
	case <-j.ready:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// claim takes the next unit. It has no ops if there is none.
func (j *Job) claim() (unit, next, end uint64) {
	var ok bool
	if j.phase.Lender == nil {
		unit = j.claimed.Add(1) - 1
	} else if unit, ok = j.phase.Lender.Claim(j.cutoff); !ok {
		return 0, 0, 0
	}
	next, end = j.ops(unit)
	return unit, next, end
}

// lead is the part of the first stanza that lies before the start: stanzas start at multiples of their length.
func (j *Job) lead() uint64 {
	if j.tied && j.only == nil {
		return j.phase.Schedule.Start % j.unit
	}
	return 0
}

func (j *Job) ops(unit uint64) (next, end uint64) {
	lead := j.lead()
	return min(max(unit*j.unit, lead)-lead, j.total), min((unit+1)*j.unit-lead, j.total)
}

func (j *Job) cycle(i uint64) uint64 {
	if j.only != nil {
		return j.only[i]
	}
	return j.phase.Schedule.Start + i
}

func (j *Job) slot(cycle uint64) int {
	return j.phase.Plan.Stanza[cycle%uint64(len(j.phase.Plan.Stanza))]
}

// Close implements [fiber.Job]: it closes the sessions. If the grace ran out, it counts the ops that were never sent as missed.
func (j *Job) Close() error {
	j.took.Store(new(j.elapsed()))
	overran := j.expired.Load() && j.phase.Schedule.Rate > 0 && len(j.fibers) > 0
	if j.cut(); j.timer != nil {
		j.timer.Stop()
	}
	for _, w := range j.fibers {
		if w.close(); overran {
			j.miss(w.next, w.end)
		}
	}
	if overran && j.phase.Lender == nil { // Only a lender knows which of its units were never claimed.
		j.MissUnits(j.claimed.Load(), j.Units())
	}
	return nil
}

func (j *Job) miss(from, to uint64) {
	from = max(from, j.warm)
	length := uint64(len(j.phase.Plan.Stanza))
	for i := from; i < min(to, from+length); i++ {
		j.meter.Miss(j.slot(j.cycle(i)), (to-i+length-1)/length)
	}
}
