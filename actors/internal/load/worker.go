package load

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/pdrun/pdrun/actors/internal/contain"
	"github.com/pdrun/pdrun/actors/internal/meter"
	"github.com/pdrun/pdrun/actors/internal/ops"
	"github.com/pdrun/pdrun/cellbus/counters"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/sleep"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// stepOps is the most ops that a fiber runs for one message.
const stepOps = 1024

// worker is one fiber of a phase. Its times are on the job's clock.
type worker struct {
	job    *Job
	lane   counters.Lane
	shard  *meter.Shard
	cycles *counters.Count

	// next and end are the claimed ops that are left, and fiber has the captures of their stanza.
	unit, next, end uint64
	fiber           ops.Fiber
	// free is when the stanza's last op would have ended, had it started on time.
	free time.Duration
	// fresh says that no op of the unit has started.
	fresh bool
	// unpaced says that the unit was leased and claimed without a rate, so that no later one holds it back.
	unpaced bool
	// isDue is leaseIsDue, bound once so that a claim allocates nothing.
	isDue func(unit uint64) bool
	// turn is the op in hand, and visit its ordered stanza, if there is one.
	turn  turn
	visit visit
	// crashed is one more than the op at which the fiber last panicked.
	crashed uint64
	waited  bool

	ops      []fiberOp
	sessions []driver.Session
	// starters are the sessions that are told of each stanza.
	starters []driver.StanzaStarter
	sleeper  sleep.Sleeper
}

// fiberOp is an op in one fiber, with its place among the ops of its session.
type fiberOp struct {
	*ops.State
	session driver.Session
	index   int
	// cycleStarter is the session, if it is told of each cycle.
	cycleStarter driver.CycleStarter
}

// attempt tries an op once, after it has been bound.
func (op *fiberOp) attempt(ctx context.Context, dry bool) (driver.Reply, error) {
	if op.Plan.Transaction != nil {
		return op.Transact(ctx, op.session, op.index, dry)
	}
	return op.session.Do(ctx, op.index, op.Args())
}

func (w *worker) Restart() (cycle uint64, again bool) {
	w.close()
	cycle = w.job.cycle(w.next)
	w.shard.Add(w.job.slot(cycle), meter.Extras{Restarts: 1})
	again, w.crashed = w.crashed == w.next+1, w.next+1
	return cycle, again
}

func (w *worker) close() {
	for _, s := range w.sessions {
		if err := contain.Call(s.Close); err != nil {
			w.job.noteCloseError(fmt.Errorf("closing a session: %w", err))
		}
	}
	w.fiber.Abandon()
	w.ops, w.sessions, w.starters = nil, nil, nil
}

// open makes a state for each op, and a session for each adapter.
func (w *worker) open(ctx context.Context) error {
	p := &w.job.phase
	w.fiber.Lane = w.lane
	all, groups := make([]fiberOp, len(p.Ops)), map[string][]int{}
	for i, op := range p.Ops {
		var err error
		lend := driver.DeclarationOf(p.Drivers[op.Plan.Adapter]).BorrowsArgs
		if all[i].State, err = op.NewState(&w.fiber, lend); err != nil {
			return err
		}
		groups[op.Plan.Adapter] = append(groups[op.Plan.Adapter], i)
	}
	for adapter, group := range groups {
		var plans []*workload.Op
		for _, i := range group {
			all[i].index, plans = len(plans), append(plans, all[i].Plan.Calls()...)
		}
		session, err := p.open(ctx, p.Drivers[adapter], plans)
		if err != nil {
			return err
		}
		w.sessions = append(w.sessions, session)
		if starter, ok := session.(driver.StanzaStarter); ok {
			w.starters = append(w.starters, starter)
		}
		for _, i := range group {
			all[i].session = session
			all[i].cycleStarter, _ = session.(driver.CycleStarter)
		}
	}
	w.ops = all
	return nil
}

func (w *worker) Step(ctx context.Context) (more bool, err error) {
	j := w.job
	if w.ops == nil {
		err = w.open(ctx)
	}
	if err == nil && !w.waited {
		w.waited, err = true, j.await(ctx)
	}
	if err == nil {
		err = w.performSome()
	}
	switch {
	case ctx.Err() != nil:
		return false, ctx.Err()
	case errors.Is(err, errDismissed):
		w.close()
		j.forget(w)
		return false, nil
	case errors.Is(err, errStopped):
		return false, nil
	default:
		return true, err
	}
}

// performSome makes a panic in an op that op's failure. Unless that stops the run, the panic goes on to the supervisor,
// which restarts the fiber with new states and sessions.
func (w *worker) performSome() (err error) {
	defer func() {
		if !w.turn.open {
			return
		}
		if reason := recover(); reason != nil {
			if err = w.fail(&driver.Error{Name: "Panic", Err: contain.Panic(reason)}, time.Since(w.job.began)); err == nil {
				panic(reason)
			}
		}
	}()
	for n := 0; n < stepOps && err == nil; n++ {
		if w.next == w.end {
			if w.unit, err = w.claim(); err != nil {
				return err
			}
			w.fiber.NextStanza()
			w.next, w.end = w.job.ops(w.unit)
			w.free, w.fresh = 0, true
			if w.job.fewest > 0 && w.next >= w.job.fewest {
				w.job.passFewest()
			}
		}
		err = w.perform()
	}
	return err
}
