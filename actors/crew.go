package actors

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pdrun/pdrun/actors/internal/delegation"
	"github.com/pdrun/pdrun/fiber/load"
	"github.com/pdrun/pdrun/scopetree"
	"github.com/pdrun/pdrun/scopetree/workload"
)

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
	case p.OnlyCycle != nil || p.DryRun != nil || p.Trace != nil:
		return "it is being shown, traced or replayed"
	case slices.ContainsFunc(p.Ops, (*load.Op).WritesShared):
		return "it writes a shared wire"
	case slices.ContainsFunc(p.Plan.Ops, func(op *workload.Op) bool { return op.Adapter == "stdout" }):
		return "it prints"
	default:
		return ""
	}
}

func (x *execution) delegate(ctx context.Context, s *Scope, job *load.Job, schedule workload.Schedule) error {
	defer job.Close()
	a, all := delegation.Assignment{Schedule: schedule}, nodes(x.Workload.Root)
	for _, e := range x.inside {
		values, err := e.scope.tree.Snapshot()
		if err != nil {
			return err
		}
		a.Layers = append(a.Layers, delegation.Layer{Name: e.name, Node: slices.Index(all, e.node), Source: e.source, Values: values})
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(s.life, func() { cancel(scopetree.ErrEnded) })()
	err := x.Crew.Run(ctx, x.Workload, a, job, x.Drain)
	if err != nil && errors.Is(context.Cause(ctx), scopetree.ErrEnded) {
		return scopetree.ErrEnded
	}
	return err
}

// RunShare is for package remote, which alone can make a share. It runs a worker's part of a phase until the lender has
// no more, with the workload, the drivers and the drain of l.
func (r *Runtime) RunShare(ctx context.Context, l Load, share delegation.Share) error {
	params, err := r.root.Child("params", "", slices.Concat(share.Options, l.Workload.Options())...)
	if err != nil {
		return err
	}
	defer params.End() //nolint:errcheck // It may have ended with the runtime.
	s, all := params, nodes(l.Workload.Root)
	var plan *workload.Phase
	for _, layer := range share.Layers {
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
	if plan == nil || share.Schedule.Concurrency < 1 || share.Schedule.Concurrency > MaxFibers {
		return fmt.Errorf("the assignment names no phase of %s, or a bad number of fibers", l.Workload.File)
	}
	ops, err := (&execution{Load: l, runtime: r}).ops(s, plan)
	if err != nil {
		return err
	}
	phase := load.Phase{
		Workload: l.Workload, Plan: plan, Scope: s.tree, Ops: ops, Schedule: share.Schedule,
		Totals: &r.ops, Drain: l.Drain, Warn: share.Warn, Lender: share.Lender,
	}
	if why := whyLocal(phase); why != "" {
		return fmt.Errorf("phase '%s' cannot run on a worker: %s", plan.Name, why)
	}
	job := load.NewJob(ctx, phase)
	share.Made(job)
	_, err = s.run(ctx, job, 0)
	return err
}
