package load

import (
	"context"
	"errors"
	"time"

	"github.com/pdrun/pdrun/cellbus"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/internal/meter"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

const (
	// stepOps is the most ops that a fiber runs for one message.
	stepOps                  = 1024
	firstBackoff, maxBackoff = 100 * time.Millisecond, 10 * time.Second
)

// errStopped ends a fiber's work without a failure: the phase is draining, or its time is up.
var errStopped = errors.New("stopped")

// worker is one fiber of a phase. Its times are on the job's clock.
type worker struct {
	job    *Job
	lane   cellbus.Lane
	shard  *meter.Shard
	cycles *cellbus.Count

	// next and end are the claimed ops that are left, and captured the values of their stanza.
	unit, next, end uint64
	captured        map[string]kernel.Value
	// free is when the stanza's last op would have ended, had it started on time.
	free          time.Duration
	done, crashed uint64
	waited        bool

	ops      []*boundOp
	sessions []driver.Session
	sleeper  sleeper
}

func (w *worker) Restart() (cycle uint64, again bool) {
	w.close()
	again, w.crashed = w.crashed == w.next+1, w.next+1
	return w.job.cycle(min(w.next, w.job.total-1)), again
}

func (w *worker) close() {
	for _, s := range w.sessions {
		_ = s.Close() // The phase's figures stand, whatever becomes of a connection afterwards.
	}
	w.ops, w.sessions = nil, nil
}

// open makes a state for each op, and a session for each adapter.
func (w *worker) open(ctx context.Context) error {
	ops := make([]*boundOp, len(w.job.phase.Ops))
	groups := map[string][]int{}
	for i, op := range w.job.phase.Ops {
		var err error
		if ops[i], err = op.bind(w.lane); err != nil {
			return err
		}
		groups[op.plan.Adapter] = append(groups[op.plan.Adapter], i)
	}
	for _, group := range groups {
		plans := make([]*workload.Op, len(group))
		for k, i := range group {
			plans[k] = ops[i].plan
		}
		session, err := w.job.phase.open(ctx, ops[group[0]].driver, plans)
		if err != nil {
			return err
		}
		w.sessions = append(w.sessions, session)
		for k, i := range group {
			ops[i].session, ops[i].index = session, k
		}
	}
	w.ops = ops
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
	defer context.AfterFunc(ctx, j.cut)()
	for n := 0; n < stepOps && err == nil; n++ {
		if w.next == w.end {
			clear(w.captured)
			w.unit, w.next, w.end = j.claim()
			w.free = 0
		}
		if w.next == w.end {
			err = errStopped
		} else if err = w.perform(); err == nil && w.next == w.end && j.phase.Lender != nil {
			j.phase.Lender.Finish(w.unit)
		}
	}
	switch {
	case ctx.Err() != nil:
		return false, ctx.Err()
	case errors.Is(err, errStopped):
		j.finished.Add(1)
		return false, nil
	default:
		return true, err
	}
}

// perform runs the next op, or the next batch.
func (w *worker) perform() error {
	j := w.job
	cycle, rows := j.cycle(w.next), uint64(1)
	slot := j.slot(cycle)
	op := w.ops[slot]
	if op.plan.Batch > 0 {
		rows = w.end - w.next
	}
	due := max(w.free, j.due(w.next))
	started, err := w.wait(due)
	if err != nil {
		return err
	}
	skipped, delay, failure := op.prepare(cycle, rows, w.captured)
	if delay > 0 {
		if started, err = w.wait(started + delay); err != nil {
			return err
		}
	}
	if due += delay; j.phase.Schedule.Rate == 0 {
		due = started
	}
	measured := w.next >= j.warm && (j.phase.Schedule.Rate > 0 || started >= j.phase.Schedule.Warmup)
	extras := meter.Extras{Skipped: skipped}
	if skipped == rows {
		if measured {
			w.shard.Add(slot, extras)
		}
		w.advance(rows)
		return nil
	}

	var reply driver.Reply
	if failure == nil {
		reply, extras.Retries, failure = w.send(op)
	}
	ended := time.Since(j.began)
	if failure == nil {
		failure, err = op.accept(reply, w)
	}
	// An op that waits for its stanza is late only by as much as the stanza was.
	w.free = due + ended - started
	sent := rows - skipped
	if failure == nil && err == nil {
		w.advance(rows)
		if measured {
			stored := sent
			if op.plan.Batch > 0 && reply.Counted { // A trigger may drop rows.
				stored = min(reply.Count, sent)
			}
			w.shard.Record(slot, ended-due, ended-started, stored)
			if extras.Unstored = sent - stored; extras != (meter.Extras{}) {
				w.shard.Add(slot, extras)
			}
		}
		return nil
	}

	switch {
	case err != nil:
		failure = op.reword(&driver.Error{Name: "ResultError", Err: err})
		err = j.failure(op.plan, cycle, failure)
	case j.cutoff.Err() != nil:
		// Only an op that outlasted the grace is the server's failure. It counts even if it began in the warm-up.
		w.advance(rows)
		failure = &driver.Error{Name: meter.CancelledName, Err: errors.New("the phase ended before the reply came")}
		measured, err = j.expired.Load(), errStopped
	default:
		w.advance(rows)
		failure = op.reword(failure)
		err = j.react(op.plan, cycle, failure)
	}
	if measured {
		w.shard.Fail(slot, ended-due, ended-started, failure.Name, cycle, failure.Err)
		if extras.Unstored = sent - 1; extras != (meter.Extras{}) {
			w.shard.Add(slot, extras)
		}
	}
	return err
}

func (w *worker) advance(rows uint64) {
	w.next, w.done = w.next+rows, w.done+rows
	w.cycles.Add(rows)
}

// due is the scheduled start of an op: a function of its number alone, so a slow server cannot move it. The first that
// is measured is due as the warm-up ends.
func (j *Job) due(i uint64) time.Duration {
	if j.phase.Schedule.Rate == 0 {
		return 0
	}
	var from time.Duration
	if i >= j.warm {
		from, i = j.phase.Schedule.Warmup, i-j.warm
	}
	return from + time.Duration(min(float64(i)/j.phase.Schedule.Rate*float64(time.Second), 1<<62))
}

// wait sleeps until an op is due, and gives the time then.
func (w *worker) wait(due time.Duration) (time.Duration, error) {
	j := w.job
	now := time.Since(j.began)
	if due > now {
		w.sleeper.sleep(due-now, j.cutoff.Done(), j.phase.Drain)
		now = time.Since(j.began)
	}
	select {
	case <-j.phase.Drain:
		return 0, errStopped
	default:
	}
	if s := j.phase.Schedule; j.cutoff.Err() != nil || s.Rate == 0 && s.Duration > 0 && now >= s.Warmup+s.Duration {
		return 0, errStopped
	}
	return now, nil
}

// send tries an op until it succeeds, fails for good, or runs out of tries.
func (w *worker) send(op *boundOp) (_ driver.Reply, retries uint64, _ *driver.Error) {
	j := w.job
	for try, backoff := 1, firstBackoff; ; try, backoff = try+1, min(2*backoff, maxBackoff) {
		reply, err := op.session.Do(j.cutoff, op.index, op.args)
		if err == nil {
			return reply, retries, nil
		}
		failure, ok := errors.AsType[*driver.Error](err)
		if !ok {
			failure = &driver.Error{Name: "DriverError", Err: err}
		} else if failure.Err == nil {
			failure = &driver.Error{Name: failure.Name, Retryable: failure.Retryable, Err: errors.New("the driver gave no cause")}
		}
		if !failure.Retryable || try >= op.plan.TriesFor(failure.Name) || !w.sleeper.sleep(backoff, j.cutoff.Done(), j.phase.Drain) {
			return reply, retries, failure
		}
		retries++
	}
}
