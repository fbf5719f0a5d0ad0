package actors

import (
	"maps"
	"time"

	"github.com/pdrun/pdrun/actors/internal/contain"
	"github.com/pdrun/pdrun/actors/internal/delegation"
	"github.com/pdrun/pdrun/fiber/report"
)

// stopPhase ends a phase early. Its ops in flight get the grace to finish.
type stopPhase struct {
	why string
	// passes says that the phase has done its job. Otherwise it is cut short, and fails says that it is at fault for that.
	passes, fails bool
}

// tick closes an interval of the meter each second, and judges the rules that may stop the phase. It has a goroutine of its
// own, so that the host's Status cannot hold up the actor, and may itself call the phase's scope.
func (a *phaseActor) tick() {
	over := a.scope.stopped
	select {
	case <-a.job.Started():
	case <-over:
		return
	}
	if limit := a.phase.Schedule.Timeout; limit > 0 {
		timeout := stopPhase{why: "it ran past its timeout of " + limit.String(), fails: true}
		defer time.AfterFunc(limit-a.job.Now(), func() { a.scope.send(timeout) }).Stop()
	}
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	var before standstill
	for {
		select {
		case <-ticker.C:
		case <-over:
			return
		}
		status, running := a.job.Tick()
		if !running {
			return
		}
		if status.Elapsed > 0 {
			a.judge()
		}
		now := a.run.standstill()
		if _, stalled := now[a]; stalled && maps.Equal(now, before) && !a.level.IsEndless() {
			a.group.fail(errStalled)
		}
		before = now
		if a.run.load.Status != nil {
			a.run.call("Status", func() { a.run.load.Status(status) })
		}
	}
}

func (a *phaseActor) judge() {
	stop, err := a.trippedRule()
	if err != nil && a.scope.life.Err() == nil {
		a.group.fail(err)
	}
	if stop.why == "" && a.level.SearchRate > 0 {
		if rule := a.job.Hopeless(); rule != "" {
			stop = stopPhase{why: rule + " could no longer hold", fails: true}
		}
	}
	if stop.why != "" {
		a.scope.send(stop)
	}
}

// trippedRule gives the stop that a rule of stop_when asks for. Its why is empty if none does.
func (a *phaseActor) trippedRule() (stop stopPhase, err error) {
	if len(a.phase.Plan.StopRules) == 0 || a.phase.Units != nil { // A worker has only part of the figures.
		return stop, nil
	}
	err = contain.Call(func() (err error) {
		stop.why, stop.passes, err = a.job.TrippedRule()
		return err
	})
	stop.fails = stop.why != "" && !stop.passes
	return stop, err
}

// judgeRun tests the workload's own stop_when, now that the phase has ended.
func (a *phaseActor) judgeRun(figures *report.Phase) error {
	return contain.Call(func() error {
		rule, err := a.level.PhaseEnded(figures)
		if rule != "" {
			a.run.note("no more phases start, since %s", rule)
		}
		return err
	})
}

// stop heeds the first reason that the phase is given. A fault ends the whole run, unless it is a search's step that misses.
func (a *phaseActor) stop(reason stopPhase) {
	if a.stopped.why != "" {
		return
	}
	a.stopped = reason
	a.crew.tell(delegation.Steering{Stop: true})
	a.job.Stop()
	if reason.fails && a.level.SearchRate == 0 {
		a.run.halt(errHalted)
	}
}
