package actors

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/pdrun/pdrun/actors/internal/contain"
	"github.com/pdrun/pdrun/actors/internal/delegation"
	"github.com/pdrun/pdrun/actors/internal/load"
	"github.com/pdrun/pdrun/actors/internal/ops"
	"github.com/pdrun/pdrun/actors/internal/pace"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/scopetree"
)

// The messages that steer a phase while it runs.
type (
	// setRate paces it anew, in ops a second. It may be pace.Unpaced, or 0 for a pause.
	setRate float64
	// resize gives it so many fibers.
	resize int
	// drainPhase lets its ops in flight finish, and starts no more.
	drainPhase struct{}
)

// workDone says that one of the phase's fibers has stopped, or that the workers have.
type workDone struct{}

// phaseActor runs a phase. Its fibers are its children, and it owns the pacer that they follow.
type phaseActor struct {
	step
	phase load.Phase
	job   *load.Job
	pacer pace.Pacer
	group *fiberGroup
	// live counts the fibers, and delegated is closed when the workers that run the phase in their place have stopped.
	live      int
	delegated chan struct{}
	// cutShort says that the phase has been drained, and concluded that it is in the report.
	cutShort, concluded bool
}

func (a *phaseActor) Receive(ctx actor.Context) {
	switch ctx.Message().(type) {
	case *actor.Started:
		a.start(ctx)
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
		oldest, next := a.job.Progress()
		a.pacer = a.pacer.WithRate(a.job.Now(), float64(msg), oldest, next)
		a.job.SetPacer(a.pacer)
	case resize:
		a.resize(ctx, int(msg))
	case drainPhase:
		a.cutShort = true
		a.job.Drain()
	case workDone:
		a.live--
	}
	if a.live == 0 {
		a.finish(ctx, a.conclude())
	}
}

func (a *phaseActor) start(ctx actor.Context) {
	r := a.run
	r.enterOnce.Do(func() { close(r.entered) })
	if err := contain.Call(a.compile); err != nil {
		a.finish(ctx, err)
		return
	}
	a.group = newFiberGroup(r.ctx, a.scope)
	a.job = load.NewJob(a.group.ctx, r.draining, a.phase)
	a.pacer = a.job.Pacer()
	role := delegation.Role(r.load.Workers)
	if share := role.Share(); share != nil {
		share.Made(a.job)
	} else {
		r.tickers.Go(a.tick)
	}
	switch why := whyLocal(a.phase); {
	case role.Delegate() != nil && why == "":
		a.delegate(role.Delegate())
	case role.Share() != nil && why != "":
		a.group.fail(errors.New("it cannot run on a worker: " + why))
	default:
		if role.Delegate() != nil {
			r.note("phase '%s' runs on the coordinator alone: %s", a.phase.Plan.Name, why)
		}
		a.resize(ctx, a.job.Concurrency())
	}
	if a.live == 0 {
		a.finish(ctx, a.conclude())
	}
}

func (a *phaseActor) compile() (err error) {
	r, p := a.run, &a.phase
	l := r.load
	if *p, err = a.level.Compile(); err != nil {
		return err
	}
	p.Totals, p.Drain, p.DryRun, p.Trace = &a.scope.runtime.ops, l.Drain, l.DryRun, l.Trace
	if l.Warn != nil {
		p.Warn = func(f load.Failure) { r.call("Warn", func() { l.Warn(a.describe(f)) }) }
	}
	if share := delegation.Role(l.Workers).Share(); share != nil {
		p.Schedule, p.Units, p.Warn = share.Schedule, share.Units, share.Warn
	}
	if l.OnlyCycle != nil && (len(l.Phases) == 0 || p.Plan.Name == l.Phases[len(l.Phases)-1]) {
		if p.OnlyCycle = l.OnlyCycle; !p.Reaches(*l.OnlyCycle) {
			r.note("a whole run of phase '%s' would not reach cycle %d", p.Plan.Name, *l.OnlyCycle)
		}
	}
	return nil
}

func (a *phaseActor) resize(ctx actor.Context, fibers int) {
	if a.delegated != nil {
		return
	}
	for range a.job.Resize(min(max(fibers, 1), MaxFibers)) {
		a.live++
		a.group.spawn(ctx, a.job.NewFiber, func() { a.scope.send(workDone{}) })
	}
}

// whyLocal says why a phase cannot go to workers, or is empty if it can.
func whyLocal(p load.Phase) string {
	switch {
	case p.OnlyCycle != nil || p.DryRun != nil || p.Trace != nil:
		return "it is being shown, traced or replayed"
	case slices.ContainsFunc(p.Ops, (*ops.Program).WritesShared):
		return "it writes a shared wire"
	case p.Workload.ReadsHostCell() != "":
		return "the workload uses the host's wire '" + p.Workload.ReadsHostCell() + "', which cannot be copied"
	case slices.ContainsFunc(p.Ops, (*ops.Program).ReadsHostCells):
		return "it reads a wire that the host may change"
	}
	for _, op := range p.Plan.Ops {
		if why := driver.DeclarationOf(p.Drivers[op.Adapter]).WhyLocal; why != "" {
			return why
		}
	}
	return ""
}

// delegate has workers run the phase. That takes as long as the phase, so it has a goroutine of its own.
func (a *phaseActor) delegate(run delegation.Delegate) {
	a.live, a.delegated = 1, make(chan struct{})
	go func() {
		defer a.scope.send(workDone{})
		defer close(a.delegated)
		layers, err := a.level.Layers()
		if err == nil {
			err = run(a.group.ctx, a.phase.Workload, delegation.Assignment{
				Name: a.phase.Name, Layers: layers, Schedule: a.phase.Schedule,
				HostWires: a.phase.Workload.HostWires,
			}, a.job)
		}
		if err != nil {
			a.group.fail(err)
		}
	}()
}

// tick closes an interval of the meter each second. It has a goroutine of its own, so that the host's Status cannot hold
// up the actor, and may itself call the phase's scope.
func (a *phaseActor) tick() {
	over := a.scope.stopped
	select {
	case <-a.job.Started():
	case <-over:
		return
	}
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			if status, running := a.job.Tick(); running && a.run.load.Status != nil {
				a.run.call("Status", func() { a.run.load.Status(status) })
			}
		case <-over:
			return
		}
	}
}

// conclude closes the sessions, and adds the phase to the report however it has ended.
func (a *phaseActor) conclude() error {
	if a.concluded = true; a.delegated != nil {
		<-a.delegated
	}
	r, p := a.run, a.phase
	err := a.group.end()
	closeErr := a.job.Close()
	figures := a.job.Report(err == nil && !a.cutShort && !r.isDraining())
	if unmeasured := a.job.CheckMeasured(figures); unmeasured != nil {
		figures.Complete, err = false, unmeasured
	}
	r.add(figures, slices.ContainsFunc(p.Ops, (*ops.Program).SharesReply))
	if f, ok := errors.AsType[load.Failure](err); ok {
		return errors.Join(a.describe(f), closeErr)
	}
	if err = errors.Join(err, closeErr); err != nil && (!errors.Is(err, context.Canceled) || closeErr != nil) {
		return fmt.Errorf("phase '%s': %w", p.Plan.Name, err)
	}
	if p.OnlyCycle != nil {
		return cmp.Or(err, errReplayed)
	}
	return err
}

func (r *Run) add(figures *report.Phase, feeds bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.report.Phases = append(r.report.Phases, figures); feeds && !slices.Contains(r.feeders, figures.Name) {
		r.feeders = append(r.feeders, figures.Name)
	}
}

func (a *phaseActor) describe(f load.Failure) *OpError {
	p := &a.phase
	// A worker does not know the secrets that the sweeps around the phase have found.
	return &OpError{p.Plan.Name, p.Coordinates, f.Op, f.Cycle, f.Name, p.Workload.Redact(f.Message), f}
}
