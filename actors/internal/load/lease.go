package load

import (
	"context"
	"time"

	"github.com/pdrun/pdrun/actors/internal/pace"
)

// UnitSource hands a job its work, when a phase is spread over several processes. Work goes by units, counted from 0: a
// unit is the op, the stanza or the batch that one fiber takes at a time.
type UnitSource interface {
	// Begin is called once, when all the fibers are ready. It waits for the phase's clock to start, and gives that time.
	Begin(ctx context.Context) (time.Time, error)
	// Claim takes the next unit, if there is one and isDue is true of it. It never waits. Many fibers call it.
	Claim(isDue func(unit uint64) bool) Offer
	// Finish says that all the ops of a unit have run and are in the meter.
	Finish(unit uint64)
}

// Offer is the answer to a claim.
type Offer struct {
	// Unit is the next one, if HasUnit is set. Taken says that it is now the caller's to run.
	Unit           uint64
	HasUnit, Taken bool
	// Ended says that no more units are to be claimed.
	Ended bool
	// Changed is closed when units are added or taken back, or Ended comes true.
	Changed <-chan struct{}
}

// NoteLeases tells a coordinator's job of the lowest unit that has not finished, and how many have been claimed.
func (j *Job) NoteLeases(oldest, claimed uint64) {
	j.leases.Store(&leases{oldest: oldest})
	j.claimed.Store(claimed)
}

// NoteRecall follows NoteLeases once the workers have given back all that they had not claimed. Idle has those ranges of
// units in order, and unleased is the first unit that has never been leased.
func (j *Job) NoteRecall(idle [][2]uint64, unleased uint64) {
	j.leases.Store(&leases{j.leases.Load().oldest, j.newBacklog(idle, unleased)})
}

type leases struct {
	oldest  uint64
	backlog Backlog
}

// CatchUp lets a worker claim its leases after the End, since they are now only for cycles that would be left out.
func (j *Job) CatchUp() {
	j.catchingUp.Store(true)
	j.wakeIdle()
}

// BetweenOps runs f while none of a worker's fibers is binding an op, so that an op sees all that f writes, or none of it.
func (j *Job) BetweenOps(f func() error) error {
	j.binding.Lock()
	defer j.binding.Unlock()
	return f()
}

// Units is the number of units in the job. It is past counting if only time ends the phase.
func (j *Job) Units() uint64 { return j.unitsOf(j.pacing.Load().total) }

func (j *Job) unitsOf(total uint64) uint64 {
	if total == 0 {
		return 0
	}
	return (total-1+j.lead())/j.unit + 1
}

// FewestUnits is the number of units that run even after the End.
func (j *Job) FewestUnits() uint64 { return j.unitsOf(j.fewest) }

// OwesOps reports whether some of those are still to be claimed in this process.
func (j *Job) OwesOps() bool {
	next, _ := j.ops(j.claimed.Load())
	return next < j.fewest
}

// End is the time on the phase's clock at which no more ops are due.
func (j *Job) End() time.Duration { return j.end }

// Grace is how long the phase may overrun that.
func (j *Job) Grace() time.Duration { return j.phase.Schedule.Grace }

// Extent is a job's work under one pacer.
type Extent struct {
	Units uint64
	// EndsByTime says that the phase lasts until its End, since it does not run out of cycles before. Paced says that it
	// has a rate from now on.
	EndsByTime, Paced bool
}

// Extent gives the work as it is now.
func (j *Job) Extent() Extent {
	p := j.pacing.Load()
	return Extent{j.unitsOf(p.total), p.total < j.limit, p.Rate(pace.Never) != pace.Unpaced}
}

// Draining is closed when the phase is told to start no more ops.
func (j *Job) Draining() <-chan struct{} { return j.draining.Done() }

// Due is the scheduled start of a unit on the phase's clock, or 0 if the phase is not paced.
func (j *Job) Due(unit uint64) time.Duration {
	next, _ := j.ops(unit)
	return max(j.pacing.Load().Due(next), 0)
}

// OpsIn is the number of ops in a unit.
func (j *Job) OpsIn(unit uint64) uint64 {
	next, end := j.ops(unit)
	return max(min(end, j.pacing.Load().total), next) - next
}

// MissUnits counts as missed the ops of the units from one up to another.
func (j *Job) MissUnits(from, to uint64) {
	if from < to {
		next, _ := j.ops(from)
		_, end := j.ops(to - 1)
		j.miss(next, end)
	}
}
