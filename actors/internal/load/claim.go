package load

import (
	"errors"
	"time"

	"github.com/pdrun/pdrun/actors/internal/pace"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

var (
	// errStopped ends a fiber's work without a failure: there are no more ops, or the phase is draining.
	errStopped = errors.New("stopped")
	// errDismissed ends the work of a fiber that leaves while the others go on.
	errDismissed = errors.New("dismissed")
)

// pacing is the pacer as the fibers see it.
type pacing struct {
	pace.Pacer
	// total is the number of ops that the phase has under this pacer.
	total uint64
	// replaced is closed when there is a newer one, which wakes the fibers that sleep.
	replaced chan struct{}
	// turns is set if its ops take turns with those of other shards.
	turns   *pace.Share
	backlog Backlog
}

// pacing is the one that the unit in hand follows.
func (w *worker) pacing() *pacing {
	if w.unpaced {
		return w.job.unpaced
	}
	return w.job.pacing.Load()
}

// Pacer is the one that the fibers follow.
func (j *Job) Pacer() pace.Pacer { return j.pacing.Load().Pacer }

// setPacing has the fibers follow another pacer. It is for one goroutine at a time.
func (j *Job) setPacing(p pace.Pacer, backlog Backlog) {
	j.meter.SetPacer(p)
	if old := j.pacing.Swap(&pacing{p, j.totalUnder(p, backlog), make(chan struct{}), j.turns(), backlog}); old != nil {
		close(old.replaced)
	}
}

// wakeIdle has the fibers that sleep look again, by replacing the pacing with the same.
func (j *Job) wakeIdle() {
	p := j.pacing.Load()
	j.setPacing(p.Pacer, p.backlog)
}

// totalUnder counts the phase's ops under a pacer. An ordered stanza that is due in time has all of its ops.
func (j *Job) totalUnder(p pace.Pacer, backlog Backlog) uint64 {
	total := max(backlog.opAt(scheduled(p, j.limit, j.end)), j.fewest)
	if total < j.limit {
		return min(j.phase.wholeStanzas(total), j.limit)
	}
	return total
}

// Pace is a change of rate, with the arguments of [pace.Pacer.WithRates]. Jobs that follow the same ones have the same pacer.
type Pace struct {
	At time.Duration
	// Rates is nil for no pacing.
	Rates        plan.Profile
	Oldest, Next uint64
	// Backlog, if it is set, takes the place of the one before.
	Backlog Backlog
}

// PaceFrom describes a change to other rates from a time on, given how far the fibers or the workers have got.
func (j *Job) PaceFrom(at time.Duration, rates plan.Profile) Pace {
	next := j.claimed.Load()
	oldest := next - min(next, uint64(j.wanted))
	change := Pace{At: at, Rates: rates}
	if l := j.leases.Load(); l != nil {
		oldest, change.Backlog = l.oldest, l.backlog
	}
	change.Oldest, _ = j.ops(oldest)
	if change.Next, _ = j.ops(next); change.Backlog != nil {
		change.Next = change.Backlog[0].Place
	}
	return change
}

// Repace has the fibers follow a change of rate. It is for one goroutine at a time.
func (j *Job) Repace(change Pace) {
	old := j.pacing.Load()
	if change.Backlog == nil {
		change.Backlog = old.backlog
	}
	j.setPacing(old.WithRates(change.At, change.Rates, change.Oldest, change.Next), change.Backlog)
}

// IsEndless reports whether neither time nor cycles will end the phase.
func (j *Job) IsEndless() bool { return j.end == pace.Never && !j.phase.Schedule.Counted }

// WritesShared reports whether an op of the phase writes a cell that others see.
func (j *Job) WritesShared() bool { return j.writes }

// IsPausedForGood reports whether the phase can neither go on nor end until something else writes a wire. It also gives
// the number of units that have been claimed.
func (j *Job) IsPausedForGood() (claimed uint64, paused bool) {
	p, now := j.Pacer(), j.Now()
	return j.claimed.Load(), j.end == pace.Never && p.Rate(now) == 0 && p.OpsBefore(now) < j.limit && j.writing.Load() == 0
}

// claim takes the next unit, once it is due. An idle fiber holds no unit, so a change of pace or size finds none out of place.
func (w *worker) claim() (uint64, error) {
	j := w.job
	if j.dismisses() {
		return 0, errDismissed
	}
	if j.phase.Units != nil {
		return w.claimLeased()
	}
	if unit, ok := j.claimDue(j.pacing.Load()); ok {
		return unit, nil
	}
	j.turn <- struct{}{}
	defer func() { <-j.turn }()
	for {
		p := j.pacing.Load()
		if j.dismisses() {
			return 0, errDismissed
		}
		if unit, ok := j.claimDue(p); ok {
			return unit, nil
		}
		next, _ := j.ops(j.claimed.Load())
		if _, err := w.sleepToward(p, next, 0); err != nil {
			return 0, err
		}
	}
}

// claimLeased is claim on a worker. Only the coordinator knows when there is no more work, so it alone ends the wait.
func (w *worker) claimLeased() (uint64, error) {
	j := w.job
	if offer := j.phase.Units.Claim(w.isDue); offer.Taken {
		return offer.Unit, nil
	}
	j.turn <- struct{}{}
	defer func() { <-j.turn }()
	for {
		p := j.pacing.Load()
		if j.dismisses() {
			return 0, errDismissed
		}
		offer := j.phase.Units.Claim(w.isDue)
		switch {
		case offer.Taken:
			return offer.Unit, nil
		case offer.Ended || j.starting.Err() != nil || isClosed(j.phase.Drain):
			return 0, errStopped
		}
		until, now := pace.Never, time.Since(j.began)
		if offer.HasUnit {
			until = j.startOf(p, offer.Unit)
		}
		if until > now && until-now <= closeEnough {
			w.sleeper.Sleep(until-now, j.starting.Done(), p.replaced)
		} else if until > now {
			select {
			case <-time.After(until - now - closeEnough):
			case <-offer.Changed:
			case <-p.replaced:
			case <-j.starting.Done():
			}
		}
	}
}

// closeEnough is the last part of the wait for a leased unit, which is slept precisely, and deaf to the coordinator.
const closeEnough = 20 * time.Millisecond

// startOf gives the time from which a leased unit may start, as things stand.
func (j *Job) startOf(p *pacing, unit uint64) time.Duration {
	next, _ := j.ops(unit)
	due := p.Due(next)
	if next >= p.total || due == pace.Anytime && next >= j.fewest && !j.catchingUp.Load() && time.Since(j.began) >= j.end {
		return pace.Never
	}
	return due
}

// leaseIsDue reports whether a leased unit may start now.
func (w *worker) leaseIsDue(unit uint64) bool {
	j := w.job
	start := j.startOf(j.pacing.Load(), unit)
	w.unpaced = start == pace.Anytime
	return w.unpaced || start <= time.Since(j.began)
}

// claimDue takes the next unit if it may start now.
func (j *Job) claimDue(p *pacing) (unit uint64, ok bool) {
	for {
		unit = j.claimed.Load()
		next, _ := j.ops(unit)
		switch due := p.Due(next); {
		case due == pace.Anytime:
			return j.claimed.Add(1) - 1, true
		case next >= p.total || due > time.Since(j.began):
			return 0, false
		case j.claimed.CompareAndSwap(unit, unit+1):
			return unit, true
		}
	}
}

// wait sleeps until an op is due, but at least until earliest. It gives the op's place in the schedule, and the time then.
func (w *worker) wait(op uint64, earliest time.Duration) (due, now time.Duration, err error) {
	for {
		p := w.pacing()
		due = p.Due(op)
		if now, err = w.sleepToward(p, op, earliest); err != nil || op < p.total && now >= max(due, earliest) {
			return due, now, err
		}
	}
}

// sleepToward sleeps until an op is due or the pacer is replaced, and gives the time then. For an op that falls after the
// end of the phase it sleeps until that end, since a higher rate may yet bring the op in.
func (w *worker) sleepToward(p *pacing, op uint64, earliest time.Duration) (time.Duration, error) {
	j := w.job
	if op >= j.limit {
		return 0, errStopped
	}
	now, due := time.Since(j.began), p.Due(op)
	until := max(due, earliest)
	if op >= p.total {
		until = j.end
	}
	owed := w.unpaced && until <= now // To stop in a unit that has been claimed would leave its cycles out.
	if until > now {
		w.sleeper.Sleep(until-now, j.starting.Done(), p.replaced)
		now = time.Since(j.began)
	}
	late := !owed && now >= j.end && op >= j.fewest && (due == pace.Anytime || op >= p.total)
	if j.starting.Err() != nil || j.cutoff.Err() != nil || isClosed(j.phase.Drain) || late {
		return 0, errStopped
	}
	return now, nil
}

// lead is the part of the first stanza that lies before the start: stanzas start at multiples of their length.
func (j *Job) lead() uint64 {
	if j.tied && j.only == nil {
		return j.phase.Schedule.Start % j.unit
	}
	return 0
}

// ops gives the first op of a unit, and the one after its last.
func (j *Job) ops(unit uint64) (next, end uint64) {
	if j.share != nil {
		unit = j.unitInAll(unit)
	}
	lead := j.lead()
	return min(max(unit*j.unit, lead)-lead, j.limit), min((unit+1)*j.unit-lead, j.limit)
}
