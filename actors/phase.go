package actors

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/load"
	"github.com/pdrun/pdrun/scopetree"
	"github.com/pdrun/pdrun/scopetree/workload"
)

func (x *execution) phase(ctx context.Context, s *Scope, plan *workload.Phase) error {
	ops, err := x.ops(s, plan)
	if err != nil || ops == nil {
		return err
	}
	schedule, err := x.Workload.Schedule(plan, s.tree)
	if err == nil {
		if err = load.CheckSchedule(schedule); err != nil {
			err = x.Workload.Errorf(x.inside[len(x.inside)-1].node.Offset, "phase '%s': %w", plan.Name, err)
		}
	}
	if x.visit != nil {
		err = x.unlessUnknowable(err)
		x.written = x.written || slices.ContainsFunc(ops, (*load.Op).WritesShared)
		return err
	}
	if err != nil {
		return err
	}
	p := load.Phase{
		Workload: x.Workload, Plan: plan, Scope: s.tree, Ops: ops, Schedule: schedule, Coordinates: x.coordinates(),
		Totals: &x.runtime.ops, Drain: x.Drain, DryRun: x.DryRun, Trace: x.Trace,
	}
	if x.OnlyCycle != nil && (len(x.Phases) == 0 || plan.Name == x.Phases[len(x.Phases)-1]) {
		if p.OnlyCycle = x.OnlyCycle; !p.Reaches(*x.OnlyCycle) {
			x.note("a whole run of phase '%s' would not reach cycle %d", plan.Name, *x.OnlyCycle)
		}
	}
	if err := x.measure(ctx, s, p); err != nil || p.OnlyCycle == nil {
		return err
	}
	return errFinished
}

func (x *execution) note(format string, args ...any) {
	if x.Note != nil {
		x.Note(fmt.Sprintf(format, args...))
	}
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
	describe := func(f load.Failure) *OpError {
		// A worker does not know the secrets that the sweeps around the phase have found.
		return &OpError{p.Plan.Name, p.Coordinates, f.Op, f.Cycle, f.Name, x.Workload.Redact(f.Message)}
	}
	if x.Warn != nil {
		p.Warn = func(f load.Failure) { x.Warn(describe(f)) }
	}
	job := load.NewJob(ctx, p)
	stop := x.tick(job)
	var err error
	if why := whyLocal(p); x.Crew != nil && why == "" {
		err = x.delegate(ctx, s, job, p.Schedule)
	} else {
		if x.Crew != nil {
			x.note("phase '%s' runs on the coordinator alone: %s", p.Plan.Name, why)
		}
		_, err = s.run(ctx, job, 0)
	}
	stop()
	figures := job.Report(err == nil && !x.draining())
	x.report.Phases = append(x.report.Phases, figures)
	if unmeasured := job.CheckMeasured(figures); unmeasured != nil {
		figures.Complete, err = false, unmeasured
	}
	if f, ok := errors.AsType[load.Failure](err); ok {
		return describe(f)
	}
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("phase '%s': %w", p.Plan.Name, err)
	}
	return err
}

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
				if status := job.Tick(); x.Status != nil {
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
