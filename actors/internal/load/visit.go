package load

import (
	"fmt"
	"time"

	"github.com/pdrun/pdrun/actors/internal/meter"
	"github.com/pdrun/pdrun/actors/internal/pace"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// visit is the stanza in hand of an ordered phase. The schedule says when it starts, and whether it is measured. From then
// on its ops follow one another, and only a failure or the job's cutoff keeps one from being sent.
type visit struct {
	open, measured, paced bool
	// late is how long after its due time the stanza started, and service the time that its ops have taken.
	late, service time.Duration
	// ran says that some op has not been skipped.
	ran bool
}

// startInVisit waits for the next op of an ordered stanza, and gives its due time and the time then.
func (w *worker) startInVisit() (due, now time.Duration, err error) {
	j, v := w.job, &w.visit
	if v.open {
		if j.cutoff.Err() != nil {
			return 0, 0, errStopped
		}
		now = time.Since(j.began)
		return now - v.late, now, nil
	}
	if due, now, err = w.wait(w.next, 0); err != nil {
		return 0, 0, err
	}
	paced := due != pace.Anytime
	if !paced {
		due = now
	}
	*v = visit{open: true, paced: paced, measured: due >= j.phase.Schedule.Warmup, late: now - due}
	return due, now, nil
}

// think pauses before an op of an ordered stanza.
func (w *worker) think(delay time.Duration) error {
	j, t := w.job, &w.turn
	j.notePause(t.started + delay)
	if !w.rest(delay) {
		return errStopped
	}
	t.started = time.Since(j.began)
	t.due = t.started - w.visit.late
	return nil
}

// rest reports whether the whole of a pause passed. A drain ends it early, unless the fiber has a stanza to finish.
func (w *worker) rest(d time.Duration) bool {
	j := w.job
	if w.visit.open {
		return w.sleeper.Sleep(d, j.cutoff.Done(), nil)
	}
	return w.sleeper.Sleep(d, j.starting.Done(), j.phase.Drain)
}

// advanceVisit follows each op of an ordered stanza. After one that failed, it skips the rest.
func (w *worker) advanceVisit(failed bool) {
	j, v := w.job, &w.visit
	if failed {
		w.cycles.Add(w.end - w.next)
		if v.measured {
			j.countSlots(w.next, w.end, func(slot int, n uint64) { w.shard.Add(slot, meter.Extras{Skipped: n}) })
		}
		w.next = w.end
	}
	if w.next < w.end {
		return
	}
	switch v.open = false; {
	case !v.measured:
	case v.ran:
		w.shard.EndStanza(v.late+v.service, v.service, failed)
	default:
		w.shard.SkipStanza()
	}
}

// missVisit counts a stanza that the grace ran out on between two of its ops.
func (w *worker) missVisit() {
	j, v := w.job, &w.visit
	if v.measured {
		j.countSlots(w.next, w.end, j.meter.Miss)
		w.shard.EndStanza(v.late+v.service, v.service, true)
	}
}

// wholeStanzas rounds a number of ops up to the end of a stanza, if the phase is ordered.
func (p *Phase) wholeStanzas(ops uint64) uint64 {
	if length := uint64(len(p.Plan.Stanza)); p.Plan.Ordered && ops%length > 0 {
		return ops + length - ops%length
	}
	return ops
}

// CheckWhole refuses a schedule that would start or end an ordered phase in the middle of a stanza.
func CheckWhole(p *plan.Phase, s plan.Schedule) error {
	switch length := uint64(len(p.Stanza)); {
	case !p.Ordered:
	case s.Start%length > 0:
		return fmt.Errorf("an ordered stanza is whole, so 'start' must be a multiple of its %d ops, such as %d", length, s.Start-s.Start%length)
	case s.Counted && s.Ops%length > 0:
		return fmt.Errorf("an ordered stanza is whole, so the cursor's %d cycles must be a multiple of its %d ops; or give 'cycles'", s.Ops, length)
	}
	return nil
}
