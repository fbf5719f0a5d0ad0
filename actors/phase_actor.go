package actors

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/pdrun/pdrun/actors/internal/contain"
	"github.com/pdrun/pdrun/actors/internal/delegation"
	"github.com/pdrun/pdrun/actors/internal/load"
	"github.com/pdrun/pdrun/actors/internal/ops"
	"github.com/pdrun/pdrun/actors/internal/scenario"
	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/scopetree"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// The messages that steer a phase while it runs.
type (
	// setRate paces it anew, from now on. It is nil for no pacing.
	setRate plan.Profile
	// resize gives it so many fibers.
	resize int
)

// workDone says that one of the phase's fibers has stopped, or that the workers have.
type workDone struct{}

// phaseActor runs a phase. Its fibers are its children, and it alone changes their pace and their number.
type phaseActor struct {
	step
	phase load.Phase
	job   *load.Job
	group *fiberGroup
	// slot is the phase's place in the timetable of a shard.
	slot scenario.Slot
	// live counts the fibers, and crew is set if workers run the phase in their place.
	live int
	crew *crew
	// place is the phase's in the report, and concluded says that it has been filled.
	place     int
	concluded bool
	// stopped is why the phase ends early, if it does. Detach lets go of the step's ending.
	stopped stopPhase
	detach  func() bool

	mu       sync.Mutex
	warnings []string
}

func (a *phaseActor) Receive(ctx actor.Context) {
	switch ctx.Message().(type) {
	case *actor.Started:
		a.start(ctx)
	case skipped:
		a.finish(ctx, nil)
	case *actor.Stopped:
		if a.job != nil && !a.concluded {
			a.group.fail(scopetree.ErrEnded)
			a.settle(a.conclude())
		}
	default:
		if a.job != nil && !a.concluded && a.scope.life.Err() == nil {
			a.steer(ctx)
		}
	}
}

func (a *phaseActor) steer(ctx actor.Context) {
	switch msg := ctx.Message().(type) {
	case setRate:
		a.setRate(plan.Profile(msg))
	case resize:
		a.resize(ctx, int(msg))
	case delegation.Steering:
		a.obey(ctx, msg)
	case stopPhase:
		a.stop(msg)
	case workDone:
		a.live--
	}
	if a.live == 0 {
		a.finish(ctx, a.conclude())
	}
}

func (a *phaseActor) start(ctx actor.Context) {
	r := a.run
	r.changing.Add(1)
	defer r.changing.Add(-1)
	r.started()
	if err := contain.Call(a.compile); err != nil {
		a.finish(ctx, err)
		return
	}
	if a.slot.Sharing == report.Once && a.phase.Shard.Index > 0 {
		a.skip()
		return
	}
	a.group = newFiberGroup(r.ctx, a.scope)
	a.job = load.NewJob(a.group.ctx, r.draining, a.phase)
	role := delegation.Role(r.load.Workers)
	if share := role.Share(); share != nil {
		share.Made(a.job)
	} else {
		r.helpers.Go(a.tick)
	}
	if role.Delegate() != nil {
		if why := a.whyLocal(); why == "" {
			a.crew = newCrew()
		} else {
			r.note("phase '%s' runs on the coordinator alone: %s", a.phase.Plan.Name, why)
		}
	}
	a.detach = context.AfterFunc(a.ending, func() {
		if cause := context.Cause(a.ending); r.ctx.Err() == nil {
			a.scope.send(stopPhase{why: cause.Error(), passes: errors.Is(cause, errSiblingsEnded)})
		}
	})
	if role.Share() == nil && a.phase.OnlyCycle == nil && a.phase.DryRun == nil && !a.phase.IsIdle() {
		if err := a.startFollower(); err != nil {
			a.group.fail(err)
		}
		if s := a.phase.Schedule; s.StageEnds == nil && a.job.Pacer().Rate(0) == 0 {
			r.note("phase '%s' is paused until its rate and its concurrency are above 0", a.phase.Plan.Name)
		}
	}
	a.scope.runtime.replies.follow(a.scope, a.phase.Ops)
	for _, op := range a.phase.Ops {
		a.scope.runtime.writes.follow(a.scope, op.Scope.Program())
	}
	r.running.Store(a, nil)
	switch {
	case a.crew != nil:
		a.delegate(role.Delegate())
	case role.Share() != nil:
		a.startFibersOf(ctx, role.Share())
	default:
		a.startFibers(ctx)
	}
	if a.live == 0 {
		a.finish(ctx, a.conclude())
	}
}

func (a *phaseActor) compile() (err error) {
	r, p := a.run, &a.phase
	l := r.load
	share := delegation.Role(l.Workers).Share()
	if share != nil { // A driver that prints may look at a file as soon as it is shown the op.
		if why := a.whyDriversAreLocal(); why != "" {
			return errNotForWorkers(why)
		}
	}
	if *p, err = a.level.Compile(); err != nil {
		return err
	}
	p.Totals, p.Drain, p.DryRun, p.Trace = &a.scope.runtime.ops, l.Drain, l.DryRun, l.Trace
	if l.Warn != nil {
		p.Warn = func(f load.Failure) { r.call("Warn", func() { l.Warn(a.describe(f)) }) }
	}
	if share != nil {
		p.Schedule, p.Units, p.Warn = share.Schedule, share.Units, share.Warn
		a.level.Asked.Set(p.Schedule.Asked)
	}
	p.Fail = func(f load.Failure) {
		if share != nil {
			share.Fail(f)
		}
		if p.Plan.Ordered { // Its stanzas may take long to end. This starts their grace, and stops the phases beside it.
			r.halt(errHalted)
		}
	}
	if l.OnlyCycle != nil && (len(l.Phases) == 0 || p.Plan.Name == l.Phases[len(l.Phases)-1]) {
		if p.OnlyCycle = l.OnlyCycle; !p.Reaches(*l.OnlyCycle) {
			r.note("a whole run of phase '%s' would not reach cycle %d", p.Plan.Name, *l.OnlyCycle)
		}
	}
	return a.placeShard()
}

// warn tells the host now, and the report, of something that was asked of the phase and not done.
func (a *phaseActor) warn(text string) {
	const most = 10
	text = a.phase.Workload.Redact(text)
	a.mu.Lock()
	fresh := len(a.warnings) < most && !slices.Contains(a.warnings, text)
	if fresh {
		a.warnings = append(a.warnings, text)
	}
	a.mu.Unlock()
	if fresh {
		a.run.note("phase '%s': %s", a.phase.Plan.Name, text)
	}
}

func (a *phaseActor) setRate(rates plan.Profile) {
	recalls := a.crew != nil && rates != nil && !a.job.Extent().Paced
	if recalls {
		a.crew.recall()
	}
	at := a.job.Now()
	if a.crew != nil && at > 0 {
		at += notice
	}
	if at < a.job.End() || a.job.OwesOps() { // After the end, a pause would hold the fibers for the grace.
		change := a.job.PaceFrom(at, rates)
		a.job.Repace(change)
		a.crew.tell(delegation.Steering{Pace: &change})
	}
	if recalls {
		a.crew.tell(delegation.Steering{Resume: true})
	}
}

func (a *phaseActor) resize(ctx actor.Context, fibers int) {
	fibers = min(max(fibers, 1), MaxFibers)
	more := a.job.Resize(fibers)
	if a.crew != nil {
		a.crew.tell(delegation.Steering{Fibers: &fibers})
		return
	}
	for range more {
		a.live++
		a.group.spawn(ctx, a.job.NewFiber, func() { a.scope.send(workDone{}) })
	}
}

// conclude closes the sessions, and adds the phase to the report however it has ended.
func (a *phaseActor) conclude() error {
	if a.concluded = true; a.crew != nil {
		<-a.crew.stopped
	}
	a.run.changing.Add(1)
	defer a.run.changing.Add(-1)
	a.run.running.Delete(a)
	a.detach()
	p := a.phase
	err := a.group.end()
	if failed := a.job.Failed(); failed != nil {
		if err = failed; !a.stopped.fails {
			a.stopped = stopPhase{} // It has failed, and has not been stopped by another.
		}
	}
	closeErr := a.job.Close()
	figures, err := a.report(err)
	a.run.addPhase(a.place, figures, slices.ContainsFunc(p.Ops, (*ops.Program).SharesReply))
	if f, ok := errors.AsType[load.Failure](err); ok {
		return errors.Join(a.describe(f), closeErr)
	}
	if err = errors.Join(err, closeErr); err != nil && (!errors.Is(err, context.Canceled) || closeErr != nil) {
		return fmt.Errorf("phase '%s': %w", p.Plan.Name, err)
	}
	if p.OnlyCycle != nil {
		return cmp.Or(err, errReplayed)
	}
	if err != nil || a.scope.life.Err() != nil {
		return err
	}
	return a.judgeRun(figures)
}

// report gives the figures of a phase whose work has ended with an error or without, and then the phase's error.
func (a *phaseActor) report(err error) (*report.Phase, error) {
	whole := err == nil && !a.run.isDraining()
	if whole && (a.stopped.why == "" || a.stopped.passes) { // A rule may have come true since the last second.
		var last stopPhase
		if last, err = a.trippedRule(); last.fails {
			a.stopped.why = ""
			a.stop(last)
		}
	}
	if whole && err == nil {
		err = contain.Call(a.job.RecordGauges)
	}
	stop, isStep := a.stopped, a.level.SearchRate > 0
	judged := whole && err == nil && (stop.why == "" || stop.passes || stop.fails && isStep)
	figures := a.job.Report(judged)
	if figures.Stopped, figures.SearchStep = a.phase.Workload.Redact(stop.why), isStep; stop.fails {
		figures.Faults = append([]string{"stopped: " + figures.Stopped}, figures.Faults...)
	}
	if unmeasured := a.job.CheckMeasured(figures); unmeasured != nil && stop.why == "" {
		figures.Complete, err = false, unmeasured
	}
	if isStep && figures.Complete {
		if figures.Behind && figures.Held() {
			figures.Faults = append(figures.Faults, "the rate was not reached")
		}
		a.level.EndSearchStep(figures.Held(), a.job.Scheduled())
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	figures.Warnings = slices.Clone(a.warnings)
	return figures, err
}

func (a *phaseActor) describe(f load.Failure) *OpError {
	p := &a.phase
	// A worker does not know the secrets that the sweeps around the phase have found.
	return &OpError{p.Plan.Name, p.Coordinates, f.Op, f.Cycle, f.Name, p.Workload.Redact(f.Message), f}
}
