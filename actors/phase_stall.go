package actors

import (
	"errors"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/actors/internal/load"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

var errStalled = errors.New("it is paused at a rate or a concurrency of 0 with cycles left, and nothing can unpause it; " +
	"give it a 'duration', run a phase beside it that writes the wire, or steer it with --ui")

// standstill is how far each phase of a run had got, at a time when none of them could move or end by itself.
type standstill map[*phaseActor]uint64

// standstill is nil if anything in the run may yet unpause a phase, or end one.
func (r *Run) standstill() standstill {
	if !r.load.Unsteered || r.starting.Load() > 0 || r.changing.Load() > 0 {
		return nil
	}
	all := standstill{}
	for key := range r.running.Range {
		a, _ := key.(*phaseActor)
		switch claimed, idle := a.job.IsPausedForGood(); {
		case endsByTheClock(&a.phase):
			return nil
		case idle:
			all[a] = claimed
		case !a.level.IsEndless() || !a.job.IsEndless() || a.job.WritesShared(): // A daemon that only reads is no help.
			return nil
		}
	}
	return all
}

// endsByTheClock reports whether a phase has a timeout, or a rule that may come true while it sends nothing.
func endsByTheClock(p *load.Phase) bool {
	return p.Schedule.Timeout > 0 || slices.ContainsFunc(p.Plan.StopRules, func(rule plan.StopRule) bool {
		return rule.Metric == plan.AchievedRate || strings.Contains(rule.When.Value, plan.ElapsedMillis)
	})
}
