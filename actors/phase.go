package actors

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/load"
	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/scopetree"
	"github.com/pdrun/pdrun/scopetree/workload"
)

const (
	// maxWarnings is how many errors of one op and name are passed on in a phase. All are counted.
	maxWarnings = 5
	// dryOps is the most ops that a dry run shows of a phase, unless its stanza is longer.
	dryOps = 100
)

func (x *execution) phase(ctx context.Context, s *Scope, plan *workload.Phase) error {
	ops, err := x.ops(s, plan)
	if err != nil || ops == nil {
		return err
	}
	schedule, err := x.Workload.Schedule(plan, s.tree)
	if x.visit != nil {
		err = x.unlessUnknowable(err)
		x.written = x.written || slices.ContainsFunc(ops, (*load.Op).WritesShared)
		return err
	}
	if err != nil {
		return err
	}
	p := load.Phase{Plan: plan, Scope: s.tree, Ops: ops, Schedule: schedule, Drain: x.Drain, DryRun: x.DryRun}
	replay := x.OnlyCycle != nil && (x.Phases == nil || plan.Name == x.Phases[len(x.Phases)-1])
	switch {
	case replay:
		p.Schedule, p.Only = workload.Schedule{Concurrency: 1}, load.Replay(plan, ops, *x.OnlyCycle)
	case x.DryRun != nil:
		shown := max(dryOps, uint64(len(plan.Stanza)))
		if schedule.Counted || schedule.Duration == 0 {
			shown = min(shown, schedule.Ops)
		}
		p.Schedule = workload.Schedule{Concurrency: 1, Start: schedule.Start, Ops: shown}
	}
	if err := x.measure(ctx, s, p); err != nil || !replay {
		return err
	}
	return errFinished
}

// ops starts the scopes of a phase's ops, which end with the phase's. They are nil if a check cannot tell.
func (x *execution) ops(s *Scope, plan *workload.Phase) ([]*load.Op, error) {
	var ops []*load.Op
	for _, op := range plan.Ops {
		d := x.Drivers[op.Adapter]
		if d == nil {
			return nil, x.Workload.Errorf(op.Offset, "unknown adapter '%s'; there are: %s",
				op.Adapter, strings.Join(slices.Sorted(maps.Keys(x.Drivers)), ", "))
		}
		if checker, ok := d.(driver.Checker); ok {
			if err := checker.Check(op); err != nil {
				return nil, x.place(op, err)
			}
		}
		p, err := s.Prepare("", x.Workload.OpProgram(op))
		if err != nil {
			return nil, err
		}
		scope, err := s.Spawn(strings.ReplaceAll(op.Name, "/", "_"), p)
		if err != nil {
			return nil, x.unlessUnknowable(err)
		}
		if x.visit != nil {
			x.visit(scope)
		}
		ready, err := load.NewOp(op, scope.tree, d)
		if err != nil {
			return nil, x.place(op, err)
		}
		ops = append(ops, ready)
	}
	return ops, nil
}

func (x *execution) place(op *workload.Op, err error) error {
	offset := op.Offset
	if field, ok := errors.AsType[*driver.FieldError](err); ok {
		offset = field.Offset
	}
	return x.Workload.Errorf(offset, "op '%s': %w", op.Name, err)
}

// measure runs a phase's fibers, and adds the phase to the report however it ends.
func (x *execution) measure(ctx context.Context, s *Scope, p load.Phase) error {
	coords := x.coordinates()
	describe := func(f *load.Failure) *OpError {
		return &OpError{p.Plan.Name, coords, f.Op, f.Cycle, f.Err.Name, x.Workload.Redact(f.Err.Err.Error())}
	}
	var mu sync.Mutex
	warned := map[[2]string]int{}
	p.Warn = func(f *load.Failure) {
		mu.Lock()
		defer mu.Unlock()
		key := [2]string{f.Op, f.Err.Name}
		if warned[key]++; warned[key] <= maxWarnings && x.Warn != nil {
			x.Warn(describe(f))
		}
	}
	spec := report.Spec{Phase: p.Plan, Coordinates: coords, Schedule: p.Schedule, Redact: x.Workload.Redact}
	spec.Unjudged = p.Only != nil || p.DryRun != nil
	p.Meter = report.NewMeter(spec, &x.runtime.ops)

	job := load.NewJob(ctx, p)
	stop := x.tick(job)
	var err error
	if why := whyLocal(p); x.Crew != nil && why == "" {
		err = x.delegate(ctx, job)
	} else {
		if x.Crew != nil && x.Note != nil {
			x.Note(fmt.Sprintf("phase '%s' runs on the coordinator alone: %s", p.Plan.Name, why))
		}
		_, err = s.run(ctx, job, 0)
	}
	elapsed := job.Elapsed()
	stop()
	job.Close()
	x.report.Phases = append(x.report.Phases, p.Meter.Finish(elapsed, err == nil && !x.draining()))
	if f, ok := errors.AsType[*load.Failure](err); ok {
		return describe(f)
	}
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("phase '%s': %w", p.Plan.Name, redacted{err, x.Workload})
	}
	return err
}

type redacted struct {
	error
	workload *workload.Workload
}

func (r redacted) Error() string { return r.workload.Redact(r.error.Error()) }
func (r redacted) Unwrap() error { return r.error }

// coordinates are the iteration values of the scopes that the walk is inside, outermost first.
func (x *execution) coordinates() (coords []scopetree.Coordinate) {
	for _, e := range x.inside {
		all := e.scope.Coordinates()
		coords = append(coords, all[:len(all)-len(coords)]...)
	}
	return coords
}

// tick closes an interval of the meter each second, until stop is called.
func (x *execution) tick(job *load.Job) (stop func()) {
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		select {
		case <-job.Started():
		case <-stopping:
			return
		}
		ticker := time.NewTicker(time.Second)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				if status := job.Meter.Tick(job.Elapsed()); x.Status != nil {
					x.Status(status)
				}
			case <-stopping:
				return
			}
		}
	}()
	return func() {
		close(stopping)
		<-stopped
	}
}
