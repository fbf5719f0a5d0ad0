package actors

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/pdrun/pdrun/fiber/load"
	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// Crew runs phases in other processes. Package remote has one.
type Crew interface {
	// Run has the workers run a phase, and merges what they measure into the job's meter. The job itself is not run: it
	// says what the units are, and has the schedule, the drain and where warnings go. Run calls started when it starts
	// the phase's clock. An op's failure that ends the run is a [*load.Failure].
	Run(ctx context.Context, a Assignment, job *load.Job, started func(time.Time)) error
}

// Assignment is what a worker needs, besides the workload, to build the scopes of one execution of a phase.
type Assignment struct {
	// Layers are the scopes beneath the params, down to the phase's.
	Layers   []Layer
	Schedule workload.Schedule
}

// Layer is one scope of an assignment.
type Layer struct {
	Name string
	// Node is the place of its node in a walk of the scenario, parents first. It is negative for a step of a sweep, whose
	// program is Source.
	Node   int
	Source string
	// Values has the scope's consts, externs and shared wires, as they were when the phase started.
	Values []byte
}

func nodes(n *workload.Node) []*workload.Node {
	all := []*workload.Node{n}
	for _, child := range n.Children {
		all = append(all, nodes(child)...)
	}
	return all
}

// entered is a scope that a walk is inside.
type entered struct {
	scope  *Scope
	node   *workload.Node
	name   string
	source string
}

// whyLocal says why a phase cannot go to workers, or is empty if it can.
func whyLocal(p load.Phase) string {
	switch {
	case p.Only != nil || p.DryRun != nil:
		return "it is only being shown or replayed"
	case slices.ContainsFunc(p.Ops, (*load.Op).WritesShared):
		return "it writes a shared wire"
	case slices.ContainsFunc(p.Plan.Ops, func(op *workload.Op) bool { return op.Adapter == "stdout" }):
		return "it prints"
	default:
		return ""
	}
}

func (x *execution) delegate(ctx context.Context, job *load.Job) error {
	a, all := Assignment{Schedule: job.Schedule}, nodes(x.Workload.Root)
	for _, e := range x.inside {
		values, err := e.scope.tree.Snapshot()
		if err != nil {
			return err
		}
		a.Layers = append(a.Layers, Layer{e.name, slices.Index(all, e.node), e.source, values})
	}
	return x.Crew.Run(ctx, a, job, job.StartClock)
}

// Share is a worker's part in an assignment.
type Share struct {
	Concurrency int
	Lender      load.Lender
	// Options hold for the scopes of this phase, after those of the runtime.
	Options []kernel.Option
	// Meter is told of the meter before the fibers start, so that the worker can drain it.
	Meter func(*report.Meter)
	// Warn is told of every error whose policy says so, by many fibers at once.
	Warn func(*load.Failure)
}

// RunShare runs a worker's share of a phase, until the lender has no more for it. It uses the workload, the drivers and
// the drain of l. An op's failure that ends the run is a [*load.Failure].
func (r *Runtime) RunShare(ctx context.Context, l Load, a Assignment, share Share) error {
	params, err := r.root.Child("params", "", slices.Concat(share.Options, l.Workload.Options())...)
	if err != nil {
		return err
	}
	defer params.End() //nolint:errcheck // It may have ended with the runtime.
	s, all := params, nodes(l.Workload.Root)
	var plan *workload.Phase
	for _, layer := range a.Layers {
		var p *scopetree.Prepared
		if plan = nil; layer.Node >= 0 && layer.Node < len(all) {
			src, program := l.Workload.NodeProgram(all[layer.Node])
			plan = all[layer.Node].Phase
			p, err = s.Prepare(src, program)
		} else {
			p, err = s.Prepare(layer.Source)
		}
		if err == nil {
			s, err = s.Spawn(layer.Name, p.Restore(layer.Values))
		}
		if err != nil {
			return err
		}
	}
	if plan == nil || share.Concurrency < 1 || share.Concurrency > MaxFibers {
		return fmt.Errorf("the assignment names no phase of %s, or a bad number of fibers", l.Workload.File)
	}
	ops, err := (&execution{Load: l, runtime: r}).ops(s, plan)
	if err != nil {
		return err
	}
	if why := whyLocal(load.Phase{Plan: plan, Ops: ops}); why != "" {
		return fmt.Errorf("phase '%s' cannot run on a worker: %s", plan.Name, why)
	}
	a.Schedule.Concurrency = share.Concurrency
	meter := report.NewMeter(report.Spec{Phase: plan, Schedule: a.Schedule, Redact: l.Workload.Redact, Unjudged: true}, &r.ops)
	share.Meter(meter)
	job := load.NewJob(ctx, load.Phase{
		Plan: plan, Scope: s.tree, Ops: ops, Schedule: a.Schedule, Meter: meter, Drain: l.Drain, Warn: share.Warn, Lender: share.Lender,
	})
	defer job.Close()
	_, err = s.run(ctx, job, 0)
	return err
}
