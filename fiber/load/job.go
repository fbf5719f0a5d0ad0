// Package load is the work of a workload's phase: for each cycle, bind an op, send it on time, and take its results.
package load

import (
	"context"
	"fmt"
	"io"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pdrun/pdrun/cellbus"
	"github.com/pdrun/pdrun/fiber"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/scopetree"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// Phase is one execution of a phase.
type Phase struct {
	Plan     *workload.Phase
	Scope    *scopetree.Scope
	Ops      []*Op
	Schedule workload.Schedule
	Meter    *report.Meter
	// Drain, once closed, lets the ops in flight finish and starts no more.
	Drain <-chan struct{}
	// Warn is told of the errors whose policy says so.
	Warn func(*Failure)
	// DryRun, if set, gets a description of each op in place of the driver.
	DryRun io.Writer
	// Only, if set, lists the cycles to run, as one stanza.
	Only []uint64
	// Lender, if set, says which units are this process's to run.
	Lender Lender
}

// Failure is an op's last error.
type Failure struct {
	Op    string
	Cycle uint64
	Err   *driver.Error
}

func (f *Failure) Error() string { return fmt.Sprintf("op '%s', cycle %d: %v", f.Op, f.Cycle, f.Err) }
func (f *Failure) Unwrap() error { return f.Err }

// Job is a phase's work. Ops are counted from 0, in cycles after the schedule's start.
type Job struct {
	Phase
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
}

// NewJob makes the job. Close must follow its run.
func NewJob(ctx context.Context, p Phase) *Job {
	j := &Job{Phase: p, total: p.Schedule.Ops, unit: 1, ready: make(chan struct{})}
	j.cutoff, j.cut = context.WithCancel(ctx)
	s := p.Schedule
	if s.Duration > 0 {
		timed := uint64(math.MaxUint64 / 2)
		if s.Rate > 0 {
			timed = opsIn(s.Warmup, s.Rate) + opsIn(s.Duration, s.Rate)
		}
		if j.total = timed; s.Counted {
			j.total = min(s.Ops, timed)
		}
	}
	j.warm = opsIn(s.Warmup, s.Rate)
	for _, op := range p.Ops {
		j.tied = j.tied || len(op.reads) > 0
		j.unit = max(j.unit, uint64(op.Plan.Batch))
	}
	if j.tied && j.unit == 1 {
		j.unit = uint64(len(p.Plan.Stanza))
	}
	if p.Only != nil {
		j.total, j.unit, j.tied = uint64(len(p.Only)), uint64(len(p.Only)), true
	}
	return j
}

func opsIn(d time.Duration, rate float64) uint64 {
	return uint64(min(math.Round(d.Seconds()*rate), 1<<62))
}

// Fibers implements [fiber.Job].
func (j *Job) Fibers(int) int {
	n := min(uint64(j.Schedule.Concurrency), j.total)
	j.opening.Store(int64(n))
	return int(n)
}

// NewFiber implements [fiber.Job].
func (j *Job) NewFiber(lane cellbus.Lane) fiber.Fiber {
	j.mu.Lock()
	defer j.mu.Unlock()
	w := &worker{job: j, lane: lane, shard: j.Meter.Shard(len(j.fibers)), cycles: j.Scope.Bus().Cycles().In(lane)}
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

// Elapsed is the time on the clock, less the warm-up.
func (j *Job) Elapsed() time.Duration {
	select {
	case <-j.ready:
		return time.Since(j.began) - j.Schedule.Warmup
	default:
		return 0
	}
}

// StartClock starts the phase's clock at the given time. The fibers of a job that is run do so themselves.
func (j *Job) StartClock(at time.Time) {
	if s := j.Schedule; s.Duration > 0 {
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
		if j.Lender != nil {
			if at, err = j.Lender.Begin(ctx); err != nil {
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
	if j.Lender == nil {
		unit = j.claimed.Add(1) - 1
	} else if unit, ok = j.Lender.Claim(j.cutoff); !ok {
		return 0, 0, 0
	}
	next, end = j.ops(unit)
	return unit, next, end
}

// lead is the part of the first stanza that lies before the start: stanzas start at multiples of their length.
func (j *Job) lead() uint64 {
	if j.tied && j.Only == nil {
		return j.Schedule.Start % j.unit
	}
	return 0
}

func (j *Job) ops(unit uint64) (next, end uint64) {
	lead := j.lead()
	return min(max(unit*j.unit, lead)-lead, j.total), min((unit+1)*j.unit-lead, j.total)
}

func (j *Job) cycle(i uint64) uint64 {
	if j.Only != nil {
		return j.Only[i]
	}
	return j.Schedule.Start + i
}

func (j *Job) slot(cycle uint64) int { return j.Plan.Stanza[cycle%uint64(len(j.Plan.Stanza))] }

// Close closes the sessions. If the grace ran out, it counts the ops that were never sent as missed.
func (j *Job) Close() {
	overran := j.expired.Load() && j.Schedule.Rate > 0 && len(j.fibers) > 0
	if j.cut(); j.timer != nil {
		j.timer.Stop()
	}
	for _, w := range j.fibers {
		if w.close(); overran {
			j.miss(w.next, w.end)
		}
	}
	if overran && j.Lender == nil { // Only a lender knows which of its units were never claimed.
		j.MissUnits(j.claimed.Load(), j.Units())
	}
}

func (j *Job) miss(from, to uint64) {
	from = max(from, j.warm)
	length := uint64(len(j.Plan.Stanza))
	for i := from; i < min(to, from+length); i++ {
		j.Meter.Miss(j.slot(j.cycle(i)), (to-i+length-1)/length)
	}
}
