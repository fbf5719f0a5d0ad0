package load

import (
	"cmp"
	"errors"
	"time"

	"github.com/pdrun/pdrun/actors/internal/meter"
	"github.com/pdrun/pdrun/actors/internal/pace"
	"github.com/pdrun/pdrun/fiber/driver"
)

// turn is one op, or one batch, from its start until it has been recorded.
type turn struct {
	open        bool
	slot        int
	cycle, rows uint64
	// due is when it should have started.
	due, started time.Duration
	measured     bool
	extras       meter.Extras
}

// begin opens the turn of the next op, or the next batch, once that is due. It reports whether a rate says when that is.
func (w *worker) begin() (paced bool, err error) {
	j, t := w.job, &w.turn
	var due, now time.Duration
	var measured bool
	if j.pauses && w.fresh && j.grace.lapsed.Load() {
		return false, errStopped
	}
	if j.phase.Plan.Ordered {
		due, now, err = w.startInVisit()
		paced, measured = w.visit.paced, w.visit.measured
	} else {
		due, now, err = w.wait(w.next, w.free)
		if paced = due != pace.Anytime; paced {
			due, measured = max(due, w.free), due >= j.phase.Schedule.Warmup
		} else {
			due, measured = now, now >= j.phase.Schedule.Warmup
		}
	}
	if err != nil {
		return false, err
	}
	cycle := j.cycle(w.next)
	*t = turn{open: true, slot: j.slot(cycle), cycle: cycle, rows: 1, due: due, started: now, measured: measured}
	if j.pauses && paced && measured && w.fresh {
		w.shard.NoteStart(t.slot, now-j.phase.Schedule.Warmup)
	}
	if w.fresh {
		w.fresh = false
		for _, s := range w.starters {
			s.StartStanza()
		}
	}
	return paced, nil
}

// pause holds back the op in hand by its delay, which is no part of its times.
func (w *worker) pause(delay time.Duration, paced bool) (err error) {
	t := &w.turn
	if w.visit.open {
		return w.think(delay)
	}
	if paced { // Without a rate, an op whose delay outlasts the phase is not sent.
		w.job.notePause(t.started + delay)
	}
	if _, t.started, err = w.wait(w.next, t.started+delay); err != nil && t.measured && !w.job.grace.expired.Load() {
		w.shard.Add(t.slot, meter.Extras{Unstored: t.rows}) // It was on time, so it must not make the phase seem behind.
	}
	if t.due += delay; !paced {
		t.due, t.measured = t.started, t.started >= w.job.phase.Schedule.Warmup
	}
	return err
}

// perform runs the next op, or the next batch.
func (w *worker) perform() error {
	j, t := w.job, &w.turn
	paced, err := w.begin()
	if err != nil {
		return err
	}
	if j.writes {
		j.writing.Add(1)
		defer j.writing.Add(-1)
	}
	op := &w.ops[t.slot]
	if op.Plan.Batch > 0 {
		t.rows = max(min(w.end, w.pacing().total), w.next+1) - w.next
	}
	var delay time.Duration
	var failure *driver.Error
	if t.extras.Skipped, delay, failure = w.bind(op); delay > 0 && j.phase.DryRun == nil {
		if err := w.pause(delay, paced); err != nil {
			t.open = false
			return err
		}
	}
	if t.extras.Skipped == t.rows {
		w.advance(false)
		return nil
	}
	var reply driver.Reply
	switch {
	case failure != nil:
	case op.Polls() && j.phase.DryRun == nil:
		failure = w.poll(op, &reply)
	default:
		failure = w.send(op, &reply)
	}
	ended := time.Since(j.began)
	switch {
	case failure != nil:
	case j.phase.DryRun != nil:
		op.Pretend()
	default:
		failure = op.Accept(reply)
	}
	if failure != nil {
		return w.fail(op.Explain(failure), ended)
	}
	w.succeed(op, &reply, ended)
	return nil
}

func (w *worker) bind(op *fiberOp) (skipped uint64, delay time.Duration, _ *driver.Error) {
	if j := w.job; j.phase.Units != nil {
		j.binding.RLock()
		defer j.binding.RUnlock()
	}
	return op.Bind(w.turn.cycle, w.turn.rows)
}

// send tries an op until it succeeds, fails for good, or runs out of tries. A reply is large, so it is filled in place.
func (w *worker) send(op *fiberOp, reply *driver.Reply) *driver.Error {
	j := w.job
	var waits backoff
	for try := 1; ; try++ {
		if op.cycleStarter != nil {
			op.cycleStarter.StartCycle(w.turn.cycle)
		}
		var err error
		*reply, err = op.attempt(j.cutoff, j.phase.DryRun != nil)
		if reply.Traffic != (driver.Traffic{}) && w.turn.measured {
			w.shard.AddTraffic(w.turn.slot, reply.Traffic)
		}
		if err == nil {
			return nil
		}
		failure, ok := errors.AsType[*driver.Error](err)
		switch {
		case !ok:
			failure = &driver.Error{Name: "DriverError", Err: err}
		case failure.Err == nil || failure.Name == "":
			failure = &driver.Error{
				Name: cmp.Or(failure.Name, "DriverError"), Retryable: failure.Retryable, Err: cmp.Or(failure.Err, errors.New("the driver gave no cause")),
			}
		}
		if !failure.Retryable || try >= op.Plan.TriesFor(failure.Name) || !w.rest(waits.next(failure)) {
			return failure
		}
		w.turn.extras.Retries++
	}
}

func (w *worker) succeed(op *fiberOp, reply *driver.Reply, ended time.Duration) {
	t := &w.turn
	sent := t.rows - t.extras.Skipped
	if op.Plan.Batch > 0 && reply.Counted { // A trigger may drop rows.
		t.extras.Unstored = sent - min(reply.Count, sent)
	}
	if t.measured {
		w.shard.Record(t.slot, ended-t.due, ended-t.started, sent-t.extras.Unstored)
		w.recordGauges(nil)
	}
	w.finish(ended, false)
}

// fail records the failure of the op in hand, and gives the error that ends the fiber's work, if it does.
func (w *worker) fail(failure *driver.Error, ended time.Duration) (err error) {
	j, t := w.job, &w.turn
	switch plan := j.phase.Plan.Ops[t.slot]; {
	case failure.Name == "ResultError": // It is no fault of the server's, so no policy lets it pass.
		err = j.stopFor(j.failure(plan, t.cycle, failure))
	case errors.Is(failure.Err, errPollDropped):
		t.measured, err = j.grace.expired.Load(), errStopped
	case j.cutoff.Err() != nil && failure.Name != "Panic":
		// Only an op that outlasted the grace is the server's failure. It counts even if it began in the warm-up.
		failure = &driver.Error{Name: meter.CancelledName, Err: errors.New("the phase ended before the reply came")}
		t.measured, err = j.grace.expired.Load(), errStopped
	default:
		err = j.react(plan, t.cycle, failure)
	}
	if t.extras.Unstored = t.rows - t.extras.Skipped - 1; t.measured {
		w.shard.Fail(t.slot, ended-t.due, ended-t.started, failure.Name, t.cycle, failure.Err)
		w.recordGauges(failure)
	}
	w.finish(ended, true)
	return err
}

// finish closes the turn of an op that was not skipped.
func (w *worker) finish(ended time.Duration, failed bool) {
	t, v := &w.turn, &w.visit
	w.free = t.due + ended - t.started // An op that waits for its stanza is late only by as much as the stanza was.
	if v.open {
		v.ran, v.service, v.measured = true, v.service+ended-t.started, t.measured
	}
	w.advance(failed)
}

// advance closes the turn.
func (w *worker) advance(failed bool) {
	t := &w.turn
	if t.measured && t.extras != (meter.Extras{}) {
		w.shard.Add(t.slot, t.extras)
	}
	t.open, w.next = false, w.next+t.rows
	if w.cycles.Add(t.rows); w.visit.open {
		w.advanceVisit(failed)
	}
	if units := w.job.phase.Units; units != nil {
		if w.end = min(w.end, w.pacing().total); w.next == w.end {
			units.Finish(w.unit)
		}
	}
}
