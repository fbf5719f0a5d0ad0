package load

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/pdrun/pdrun/actors/internal/pace"
	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/fiber/sleep"
)

// Shard is how a phase runs in one of several processes that never talk.
type Shard struct {
	Index, Count uint64
	Sharing      report.Sharing
	// Start is when the clock starts, even if the fibers are ready only later. If it is zero, it starts when they are.
	Start time.Time
	// Late is told by how much they were ready later.
	Late func(time.Duration)
}

// Sharing is empty unless the run is a shard.
func (p *Phase) Sharing() report.Sharing {
	if p.Shard == nil {
		return ""
	}
	return p.Shard.Sharing
}

// scheduleDigest stands for all that decides which ops a shard sends, and when. A part's identity cannot, since it leaves
// out the values of environment variables.
func (p *Phase) scheduleDigest() string {
	if p.Shard == nil {
		return ""
	}
	s := p.Schedule
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendln(nil, s.Start, s.Ops, s.Fewest, s.Concurrency, s.Rates(), s.FiberProfile, s.Poisson,
		s.Duration, s.Warmup, s.Grace, s.Timeout, len(p.Plan.Stanza), p.Plan.Ops[0].Batch)))
}

// shareOf gives the shard's part of a phase that is split, and nil for any other.
func (p *Phase) shareOf() *pace.Share {
	if p.Sharing() != report.SharedOut {
		return nil
	}
	s := &pace.Share{Index: p.Shard.Index, Count: p.Shard.Count, Fibers: uint64(max(p.Schedule.Concurrency, 1)), Length: uint64(len(p.Plan.Stanza))}
	for _, point := range p.Schedule.FiberProfile {
		s.Fibers = max(s.Fibers, uint64(point.Value))
	}
	if batch := uint64(p.Plan.Ops[0].Batch); batch > 1 {
		s.Length = batch
	} else {
		s.Lead = p.Schedule.Start % s.Length
	}
	return s
}

// OwnFibers gives this process's part of a concurrency.
func (p *Phase) OwnFibers(all int) int {
	if s := p.shareOf(); s != nil {
		return int(s.Of(uint64(all))) //nolint:gosec // It is from 0 to all.
	}
	return all
}

// IsIdle reports whether the phase is split, and none of its ops fall to this shard.
func (p *Phase) IsIdle() bool {
	s := p.shareOf()
	return s != nil && s.OpsBelow(min(opsOf(p.Schedule), pace.Countless)) == 0
}

// othersPart is the fraction of the measured ops that other shards send.
func (p *Phase) othersPart() float64 {
	s := p.shareOf()
	if s == nil {
		return 0
	}
	warm, all := pace.New(p.Schedule).WarmupOps(), min(opsOf(p.Schedule), pace.Countless)
	if all <= warm {
		return 1
	}
	return 1 - float64(s.OpsBelow(all)-s.OpsBelow(warm))/float64(all-warm)
}

// unitInAll gives the number among all shards' units of this one's nth. Those of a stanza that is not tied are its ops.
func (j *Job) unitInAll(n uint64) uint64 {
	s := j.share
	switch {
	case s.Of(s.Fibers) == 0:
		return j.unitsOf(j.limit)
	case j.unit > 1 || s.Length == 1:
		return s.Hand(n)
	case s.Index == 0:
		n += s.Lead
	}
	return s.Hand(n/s.Length)*s.Length + n%s.Length - s.Lead
}

// Due gives the time at which an op should start.
func (p *pacing) Due(op uint64) time.Duration {
	switch warm := p.WarmupOps(); {
	case p.turns == nil:
	case op < warm:
		op = p.turns.Turn(op, 0, min(warm, p.total))
	default:
		op = p.turns.Turn(op, warm, p.total)
	}
	return p.Pacer.Due(p.backlog.place(op))
}

// turns gives the share if its ops take turns with those of other shards. A unit that one fiber runs keeps its own times.
func (j *Job) turns() *pace.Share {
	if j.unit > 1 || j.phase.Schedule.Rates() == nil {
		return nil
	}
	return j.share
}

// missOwn counts as missed the ops of a shard that no fiber claimed.
func (j *Job) missOwn() {
	s, p := j.share, j.pacing.Load()
	from, _ := j.ops(j.claimed.Load())
	if from = max(from, j.phase.wholeStanzas(p.WarmupOps())); from >= p.total {
		return
	}
	first, last := (from+s.Lead)/s.Length, (p.total-1+s.Lead)/s.Length
	missEdge := func(hand uint64) {
		if s.Hands(hand+1) > s.Hands(hand) {
			j.miss(max(hand*s.Length, from+s.Lead)-s.Lead, (hand+1)*s.Length-s.Lead)
		}
	}
	if missEdge(first); last == first {
		return
	}
	missEdge(last)
	if whole := s.Hands(last) - s.Hands(first+1); whole > 0 { // Whole hands are alike, so any run of so many stands for them.
		start := (first+1)*s.Length - s.Lead
		j.miss(start, start+whole*s.Length)
	}
}

// awaitStart sleeps until the time at which all shards start the phase, and gives that. A drain ends the wait.
func (j *Job) awaitStart(ctx context.Context) time.Time {
	s := j.phase.Shard
	if s.Start.IsZero() {
		return time.Now()
	}
	wait := time.Until(s.Start)
	if wait <= 0 {
		s.Late(-wait)
		return s.Start
	}
	var sleeper sleep.Sleeper
	if !sleeper.Sleep(wait, j.starting.Done(), ctx.Done()) {
		return time.Now()
	}
	return s.Start
}

// SitOut runs the clock of an idle shard for as long as the others must take. Any longer would lower the rate of the whole.
func (j *Job) SitOut(ctx context.Context) {
	length := j.end
	if j.limit < pace.Countless {
		length = min(length, j.Pacer().Due(max(j.limit, 1)-1))
	}
	j.StartClock(j.awaitStart(ctx))
	var sleeper sleep.Sleeper
	sleeper.Sleep(length-j.Now(), j.starting.Done(), ctx.Done())
}

// mayMeasureNothing reports whether a shard's part of the schedule may rightly have no op after the warm-up.
func (j *Job) mayMeasureNothing() bool {
	s := j.phase.Schedule
	return j.share != nil && (s.Rates() != nil || s.FiberProfile != nil || j.phase.IsIdle())
}
