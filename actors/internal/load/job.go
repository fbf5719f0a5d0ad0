// Package load is the work of the fibers of a phase: claim an op when it is due, send it, and record how it went.
//
// The phase's actor makes a [Job], runs its fibers, and steers it with Repace, Resize and Drain. A phase that is spread
// over processes has a job in each: a worker's takes its units from a [UnitSource], and the coordinator's is not run, but
// merges their figures.
package load

import (
	"cmp"
	"context"
	"io"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pdrun/pdrun/actors/internal/meter"
	"github.com/pdrun/pdrun/actors/internal/ops"
	"github.com/pdrun/pdrun/actors/internal/pace"
	"github.com/pdrun/pdrun/cellbus/counters"
	"github.com/pdrun/pdrun/fiber"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/scopetree"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// dryOps is the most ops that a dry run shows of a phase, unless its stanza is longer.
const dryOps = 100

// Phase is one execution of a phase.
type Phase struct {
	// Name is that of the workload's run.
	Name     string
	Workload *plan.Plan
	Plan     *plan.Phase
	Scope    *scopetree.Scope
	Ops      []*ops.Program
	Drivers  map[string]driver.Driver
	Schedule plan.Schedule
	// Asked, if set, is given the job's clock.
	Asked *plan.Asked
	// Coordinates are the values of the sweeps around it, outermost first.
	Coordinates []scopetree.Coordinate
	// Conditions has the scope of each stop rule that is a condition, and nil for the others.
	Conditions []*scopetree.Scope
	// Gauges is the scope of the phase's own gauges, if it has any.
	Gauges *scopetree.Scope
	// SearchRate is set for a step of a search.
	SearchRate float64
	// Totals gets the figures too.
	Totals *Totals
	// Drain is the host's channel. It is looked at before each op, so that none starts once it has been closed.
	Drain <-chan struct{}
	// Warn, if set, is told of the first few errors of each op and name whose policy says so, one at a time.
	Warn func(Failure)
	// Fail, if set, is told of the first failure that stops the run, before its op is recorded.
	Fail func(Failure)
	// DryRun, if set, gets a description of the first ops in place of their drivers.
	DryRun io.Writer
	// Trace, if set, gets what each attempt sends and what comes back, in one Write. Many fibers call it at once.
	Trace io.Writer
	// OnlyCycle, if set, runs just that op or the batch that holds it, after the ops of its stanza whose captures it reads.
	// In an ordered phase it runs the whole stanza.
	OnlyCycle *uint64
	// Units, if set, says which units are this process's to run.
	Units UnitSource
	// Shard, if set, says which of them are, and when they start, without another process to ask.
	Shard *Shard
}

// Job is a phase's work. Ops are counted from 0, in cycles after the schedule's start.
type Job struct {
	phase Phase
	meter *meter.Meter
	// only, if set, lists the cycles to run, as one stanza.
	only []uint64
	// limit is the number of ops that the phase's cycles allow, and end the time at which no more are due.
	limit uint64
	end   time.Duration
	// fewest is the number of ops that run even after the end.
	fewest uint64
	// unit is how many ops a fiber claims: a stanza if it is ordered or captures or a SET tie its ops together, a batch, or else one.
	unit uint64
	tied bool
	// share is set if shards share the phase out. Units are then counted among this shard's own, and ops among all.
	share *pace.Share
	// pauses says that an op or a stanza may take time that the rate does not schedule.
	pauses bool

	// writes says that an op writes a shared wire, and writing then counts the ops in hand.
	writes  bool
	writing atomic.Int64
	// binding is read-locked by a worker's fibers while they bind an op.
	binding sync.RWMutex

	pacing atomic.Pointer[pacing]
	// turn is held by the one idle fiber that sleeps until the next unit is due. The others wait for it here.
	turn chan struct{}
	// unpaced is the pacing of a leased unit that was claimed without a rate.
	unpaced *pacing
	// catchingUp lets such units be claimed after the end.
	catchingUp atomic.Bool
	// leases is set on a coordinator, once the clock runs.
	leases atomic.Pointer[leases]
	// surplus is the number of fibers that should leave.
	surplus atomic.Int64

	// The clock starts once the first fibers all have their sessions.
	opening atomic.Int64
	ready   chan struct{}
	began   time.Time
	// Cutoff cancels the ops in flight. Starting ends with it or with draining, and after that no op starts but those of
	// an ordered stanza that has begun.
	draining, cutoff, starting context.Context
	drain, cut                 context.CancelFunc
	grace                      grace
	// stopped is set by Stop, and judging lets one goroutine at a time test the stop rules.
	stopped bool
	judging sync.Mutex
	// failed is the first failure that stops the run.
	failed atomic.Pointer[Failure]

	_       [64]byte
	claimed atomic.Uint64
	_       [64]byte

	mu     sync.Mutex
	fibers map[*worker]bool
	// made counts the fibers so far, and wanted those that there should be.
	made, wanted int
	closeErr     error
	// took is the time on the clock at Close, which stops it: sessions may be slow to close.
	took     atomic.Pointer[time.Duration]
	warnings warnings
}

// NewJob makes the job. Ending ctx cancels its ops, and ending drain lets them finish. Close must follow its run.
func NewJob(ctx, drain context.Context, p Phase) *Job {
	var only []uint64
	switch s := p.Schedule; {
	case p.OnlyCycle != nil:
		p.Schedule, only = p.replay(*p.OnlyCycle)
	case p.DryRun != nil:
		shown := p.wholeStanzas(max(dryOps, uint64(len(p.Plan.Stanza))))
		if s.Counted || s.Duration == 0 {
			shown = min(shown, s.Ops)
		}
		p.Schedule = plan.Schedule{Concurrency: 1, Start: s.Start, Ops: shown}
	}
	j := &Job{
		phase: p, meter: p.newMeter(), only: only, share: p.shareOf(), limit: limitOf(p.Schedule), end: endOf(p.Schedule), unit: 1,
		tied: p.Plan.Ordered || p.Plan.Tied, pauses: meter.Pauses(p.Plan),
		turn: make(chan struct{}, 1), ready: make(chan struct{}), fibers: map[*worker]bool{},
	}
	if p.Asked != nil {
		p.Asked.SetClock(j.Now)
	}
	j.cutoff, j.cut = context.WithCancel(ctx)
	j.draining, j.drain = context.WithCancel(drain)
	starting, stop := context.WithCancel(j.draining)
	j.starting = starting
	context.AfterFunc(j.cutoff, stop)
	for _, op := range p.Ops {
		j.tied, j.writes = j.tied || op.ReadsCaptures(), j.writes || op.WritesShared()
		j.unit = max(j.unit, uint64(op.Plan.Batch))
	}
	if j.tied && j.unit == 1 {
		j.unit = uint64(len(p.Plan.Stanza))
	}
	if only != nil {
		j.limit, j.unit, j.tied = uint64(len(only)), uint64(len(only)), true
	}
	j.fewest = min(p.wholeStanzas(p.Schedule.Fewest), j.limit)
	pacer := pace.New(p.Schedule)
	if p.Schedule.Fibers(0) == 0 || p.Schedule.FiberProfile != nil && p.OwnFibers(p.Schedule.Fibers(0)) == 0 {
		pacer = pacer.WithRates(0, plan.Paused(), 0, 0)
	}
	j.setPacing(pacer, nil)
	j.unpaced = &pacing{Pacer: pace.New(plan.Schedule{}), total: j.limit}
	return j
}

func limitOf(s plan.Schedule) uint64 {
	if !s.Counted {
		return min(s.Ops, math.MaxUint64/2)
	}
	return s.Ops
}

func endOf(s plan.Schedule) time.Duration {
	if s.Duration == 0 {
		return pace.Never
	}
	return s.Warmup + s.Duration
}

// opsOf is the number of ops in a schedule, its warm-up included. It is past counting if only time ends them.
func opsOf(s plan.Schedule) uint64 {
	return max(scheduled(pace.New(s), limitOf(s), endOf(s)), s.Fewest)
}

func scheduled(p pace.Pacer, limit uint64, end time.Duration) uint64 {
	if end == pace.Never {
		return limit
	}
	return min(limit, p.OpsBefore(end))
}

// Concurrency is the number of fibers that the job starts with.
func (j *Job) Concurrency() int { return max(j.phase.OwnFibers(j.phase.Schedule.Fibers(0)), 1) }

// Resize asks for so many fibers, at least one, and says how many more must be started. Those that are too many leave
// once their units are done. It is for one goroutine at a time.
func (j *Job) Resize(fibers int) (more int) {
	j.meter.SetConcurrency(fibers)
	fibers = int(min(uint64(fibers), j.limit))
	change := int64(fibers - j.wanted)
	if j.wanted == 0 {
		j.opening.Store(change)
	}
	j.wanted = fibers
	for {
		surplus := j.surplus.Load()
		if j.surplus.CompareAndSwap(surplus, max(surplus-change, 0)) {
			j.wakeIdle()
			return int(max(change-surplus, 0))
		}
	}
}

// dismisses reports whether the fiber that asks is one too many.
func (j *Job) dismisses() bool {
	for surplus := j.surplus.Load(); surplus > 0; surplus = j.surplus.Load() {
		if j.surplus.CompareAndSwap(surplus, surplus-1) {
			return true
		}
	}
	return false
}

// Drain lets the ops in flight finish, and starts no more.
func (j *Job) Drain() { j.drain() }

// NewFiber makes one more fiber.
func (j *Job) NewFiber(lane counters.Lane) fiber.Fiber {
	j.mu.Lock()
	defer j.mu.Unlock()
	w := &worker{job: j, lane: lane, shard: j.meter.Shard(j.made), cycles: j.phase.Scope.Bus().Counters().Cycles().In(lane)}
	j.fibers[w], w.isDue = true, w.leaseIsDue
	j.made++
	return w
}

// Started is closed when the clock starts.
func (j *Job) Started() <-chan struct{} { return j.ready }

// Now is the time on the phase's clock, which is 0 until that starts.
func (j *Job) Now() time.Duration {
	if took := j.took.Load(); took != nil {
		return *took
	}
	if isClosed(j.ready) {
		return time.Since(j.began)
	}
	return 0
}

// elapsed is the time on the clock, less the warm-up.
func (j *Job) elapsed() time.Duration {
	if !isClosed(j.ready) {
		return 0
	}
	return j.Now() - j.phase.Schedule.Warmup
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// StartClock starts the phase's clock at the given time. The fibers of a job that is run do so themselves.
func (j *Job) StartClock(at time.Time) {
	if j.end != pace.Never && j.fewest == 0 {
		if left := time.Until(at) + j.end + j.phase.Schedule.Grace; left > 0 {
			j.expireAfter(left)
		} else { // A shard that comes after the grace sends nothing.
			j.expire()
		}
	}
	j.began = at
	close(j.ready)
}

// await holds a fiber until the clock starts.
func (j *Job) await(ctx context.Context) (err error) {
	if j.opening.Add(-1) == 0 {
		at := time.Now()
		if j.phase.Units != nil {
			if at, err = j.phase.Units.Begin(ctx); err != nil {
				return err
			}
		}
		if j.phase.Shard != nil {
			at = j.awaitStart(ctx)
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

func (j *Job) cycle(i uint64) uint64 {
	if j.only != nil {
		return j.only[min(i, j.limit-1)]
	}
	return j.phase.Schedule.Start + i
}

func (j *Job) slot(cycle uint64) int {
	return j.phase.Plan.Stanza[cycle%uint64(len(j.phase.Plan.Stanza))]
}

// Close follows the end of all fibers. It closes their sessions, and gives the first error of any session's Close. If the
// grace ran out, it counts the ops that were never sent as missed.
func (j *Job) Close() error {
	j.took.Store(new(j.Now()))
	j.grace.close()
	expired := j.grace.expired.Load()
	overran := j.grace.lapsed.Load() && !j.stopped && j.Pacer().Rate(j.end) != pace.Unpaced && j.made > 0
	j.drain()
	j.cut()
	for w := range j.fibers {
		switch w.close(); {
		case expired && w.visit.open:
			w.missVisit()
		case overran:
			j.miss(w.next, w.end)
		}
	}
	if overran && j.share != nil {
		j.missOwn()
	} else if overran && j.phase.Units == nil { // Only its source knows which of a worker's units were never claimed.
		j.MissUnits(j.claimed.Load(), j.Units())
	}
	return j.closeErr
}

func (j *Job) noteCloseError(err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.closeErr = cmp.Or(j.closeErr, err)
}

func (j *Job) forget(w *worker) {
	j.mu.Lock()
	defer j.mu.Unlock()
	delete(j.fibers, w)
}

func (j *Job) miss(from, to uint64) {
	p := j.pacing.Load()
	from, to = max(from, j.phase.wholeStanzas(p.backlog.opAt(p.WarmupOps()))), min(to, p.total)
	if j.countSlots(from, to, j.meter.Miss); j.phase.Plan.Ordered && from < to {
		j.meter.MissStanzas((to - from) / j.unit)
	}
}

// countSlots calls count for each slot of the stanza that some of a range of ops have, with how many do.
func (j *Job) countSlots(from, to uint64, count func(slot int, n uint64)) {
	length := uint64(len(j.phase.Plan.Stanza))
	for i := from; i < min(to, from+length); i++ {
		count(j.slot(j.cycle(i)), (to-i+length-1)/length)
	}
}
