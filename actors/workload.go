package actors

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/actors/internal/delegation"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// Load is a workload, and how to run it. The run waits for its functions and drivers, so they must not close the runtime.
type Load struct {
	Workload *workload.Workload
	// Drivers has a driver for each adapter that the workload names.
	Drivers map[string]driver.Driver
	// Phases, if set, names the only phases to run.
	Phases []string
	// OnlyCycle, if set, runs just that op in the last of Phases, after the ops of its stanza whose captures it reads. Of
	// an op that takes batches, it runs the batch that holds the cycle.
	OnlyCycle *uint64
	// DryRun, if set, gets the first ops of each phase in place of the drivers.
	DryRun io.Writer
	// Trace, if set, gets what each attempt sends and what comes back, in one Write. Many fibers call it at once. The
	// workload's secrets are hidden, but not those that come in replies.
	Trace io.Writer
	// Drain, once closed, lets the ops in flight finish and starts no more. Ending the context cancels them too.
	Drain <-chan struct{}
	// Crew, if set, is a *remote.Crew, which runs the phases that need not run here.
	Crew delegation.Crew
	// Note, if set, is told what the user may not expect, such as why a phase does not go to the crew.
	Note func(string)
	// Status, if set, is called each second while a phase runs.
	Status func(report.Status)
	// Warn, if set, is told of the first few errors of each kind whose policy says so. Fibers call it, one at a time.
	Warn func(*OpError)
}

// OpError is an op's failure, and what it takes to replay it.
type OpError struct {
	Phase string
	// Coordinates are the values of the sweeps around the phase, outermost first.
	Coordinates []scopetree.Coordinate
	Op          string
	Cycle       uint64
	// Name is what the error counts under, and Message has no secrets in it.
	Name, Message string
}

// Error names the phase, the op, the cycle and the cause.
func (e *OpError) Error() string {
	return fmt.Sprintf("phase '%s', op '%s', cycle %d: %s: %s", e.Phase, e.Op, e.Cycle, e.Name, e.Message)
}

// errFinished unwinds a scenario that has nothing more to do.
var errFinished = errors.New("finished")

// dryTurns bounds a loop in a dry run, which writes no shared wire and so may never meet the loop's condition.
const dryTurns = 10

// execution is one walk of a scenario.
type execution struct {
	Load
	runtime *Runtime
	report  *report.Report
	inside  []entered
	// visit is set for a walk that only builds the scopes. It takes each loop once.
	visit func(*Scope)
	// written says that an earlier step may have written a shared wire, whose value such a walk cannot know.
	written bool
	// empty is a sweep that had no step, if there was one.
	empty *workload.Node
}

// RunWorkload checks a workload and runs its scenario. There is a report even with an error, unless the check failed. A
// phase that runs to its end but does not pass is no error: ask [report.Report.Held]. The workload's secrets are hidden in both.
//
// A runtime runs one workload at a time, under a child of its root named params.
func (r *Runtime) RunWorkload(ctx context.Context, l Load) (*report.Report, error) {
	if !r.loaded.CompareAndSwap(false, true) {
		return nil, errors.New("the runtime is running a workload already; start another runtime for a second")
	}
	defer r.loaded.Store(false)
	if err := r.CheckWorkload(ctx, l, nil); err != nil {
		return nil, err
	}
	x := &execution{Load: l, runtime: r, report: &report.Report{}}
	err := x.walk(ctx, r.root)
	x.report.Interrupted = ctx.Err() != nil || x.draining()
	if err == nil && !x.report.Interrupted && len(x.report.Phases) == 0 && x.empty != nil {
		err = l.Workload.Errorf(x.empty.Offset, "no phase ran, since this sweep has no steps")
	}
	for _, name := range phaseNames(l.Workload.Root) {
		if !slices.ContainsFunc(x.report.Phases, func(p *report.Phase) bool { return p.Name == name }) {
			x.report.NotRun++
		}
	}
	stopped := err != nil || x.report.Interrupted
	for _, d := range l.Drivers {
		if writer, ok := d.(interface{ Abandon() }); ok && stopped { // It then leaves its old files as they are.
			writer.Abandon()
		}
		if closer, ok := d.(io.Closer); ok {
			err = errors.Join(err, closer.Close())
		}
	}
	return x.report, l.Workload.RedactError(err)
}

// CheckWorkload builds each scope of a workload once, in a runtime of its own that has the same parameters and options, and
// sends nothing. Visit, if set, gets each scope before those beneath it.
func (r *Runtime) CheckWorkload(ctx context.Context, l Load, visit func(*Scope)) error {
	if l.Workload == nil || l.Workload.Root == nil {
		return errors.New("there is no workload: make one with workload.Load")
	}
	known := phaseNames(l.Workload.Root)
	for _, name := range l.Phases {
		if !slices.Contains(known, name) {
			return fmt.Errorf("the scenario has no phase '%s'; it has: %s", name, strings.Join(known, ", "))
		}
	}
	if l.OnlyCycle != nil && len(l.Phases) == 0 && len(known) > 1 {
		return fmt.Errorf("replaying one cycle needs its phase; the scenario has: %s", strings.Join(known, ", "))
	}
	scratch, err := Start(r.params, r.options...)
	if err != nil {
		return err
	}
	defer scratch.Close()
	if visit == nil {
		visit = func(*Scope) {}
	}
	return l.Workload.RedactError((&execution{Load: l, runtime: scratch, visit: visit}).walk(ctx, scratch.root))
}

func phaseNames(root *workload.Node) (names []string) {
	for _, n := range nodes(root) {
		if n.Phase != nil {
			names = append(names, n.Phase.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (x *execution) draining() bool {
	select {
	case <-x.Drain:
		return true
	default:
		return false
	}
}

func (x *execution) walk(ctx context.Context, root *Scope) error {
	params, err := root.Child("params", "", x.Workload.Options()...)
	if err != nil {
		return err
	}
	defer params.End() //nolint:errcheck // It may have ended with the runtime.
	if err := x.node(ctx, params, x.Workload.Root); !errors.Is(err, errFinished) {
		return err
	}
	return nil
}

func (x *execution) node(ctx context.Context, parent *Scope, n *workload.Node) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case x.draining():
		return errFinished
	case len(x.Phases) > 0 && !slices.ContainsFunc(phaseNames(n), func(name string) bool { return slices.Contains(x.Phases, name) }):
		return nil
	}
	src, program := x.Workload.NodeProgram(n)
	p, err := parent.Prepare(src, program)
	if err != nil {
		return err
	}
	if n.Loop != nil {
		return x.loop(ctx, parent, n, p)
	}
	return x.within(parent, entered{node: n, name: n.Name}, p, func(s *Scope) error {
		switch {
		case n.Phase != nil:
			return x.phase(ctx, s, n.Phase)
		case n.ForEach.Value != "":
			return x.sweep(ctx, s, n)
		}
		if x.written = x.written || s.Program().WritesThrough(); x.visit == nil {
			if err := s.Commit(); err != nil {
				return err
			}
		}
		return x.children(ctx, s, n)
	})
}

// within runs body while a scope lasts.
func (x *execution) within(parent *Scope, e entered, p *scopetree.Prepared, body func(*Scope) error) error {
	s, err := parent.Spawn(e.name, p)
	if err != nil {
		return x.unlessUnknowable(err)
	}
	defer s.End() //nolint:errcheck // It may have ended with the runtime.
	if x.visit != nil {
		x.visit(s)
	}
	e.scope = s
	x.inside = append(x.inside, e)
	defer func() { x.inside = x.inside[:len(x.inside)-1] }()
	return body(s)
}

// unlessUnknowable lets a check pass a failure that may come only from a shared wire that has not been written yet.
func (x *execution) unlessUnknowable(err error) error {
	if x.visit != nil && x.written {
		return nil
	}
	return err
}

func (x *execution) children(ctx context.Context, s *Scope, n *workload.Node) error {
	for _, child := range n.Children {
		if err := x.node(ctx, s, child); err != nil {
			return err
		}
	}
	return nil
}

func (x *execution) loop(ctx context.Context, parent *Scope, n *workload.Node, p *scopetree.Prepared) error {
	_, pinned := x.Workload.Pins[n.Loop.Counter]
	for i, more := uint64(0), true; more; i++ {
		turn, coords := p, []scopetree.Coordinate(nil)
		if n.Loop.Counter != "" {
			count, _ := kernel.ValueOf(i) // A u64 always converts.
			coords = []scopetree.Coordinate{{Name: n.Loop.Counter, Value: count}}
			turn = p.At(coords...)
		}
		more = false
		err := x.within(parent, entered{node: n, name: n.Name}, turn, func(s *Scope) error {
			v, err := s.Pull(workload.ConditionWire)
			if x.visit != nil {
				return errors.Join(x.unlessUnknowable(err), x.children(ctx, s, n))
			}
			if more = workload.Holds(v) != n.Loop.Until; err != nil || !more || !x.chosen(coords) {
				return errors.Join(err, ctx.Err())
			}
			more = !pinned && (x.DryRun == nil || i+1 < dryTurns)
			return x.children(ctx, s, n)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// chosen reports whether iteration values agree with those that the overrides pin.
func (x *execution) chosen(coords []scopetree.Coordinate) bool {
	return !slices.ContainsFunc(coords, func(c scopetree.Coordinate) bool {
		pin, pinned := x.Workload.Pins[c.Name]
		return pinned && pin != c.Value.String() && pin+".0" != c.Value.String()
	})
}

func (x *execution) sweep(ctx context.Context, s *Scope, n *workload.Node) error {
	st, err := s.NewState()
	if err != nil {
		return err
	}
	sweep, err := s.tree.Open(ctx, st, 0)
	if err != nil {
		return x.unlessUnknowable(err)
	}
	var src strings.Builder
	coords := make([]scopetree.Coordinate, len(sweep.Traversal.Elements()))
	for i, element := range sweep.Traversal.Elements() {
		coords[i].Name = element.Name
		fmt.Fprintf(&src, "extern %s: %s\n", element.Name, element.Type)
	}
	p, err := s.Prepare(src.String())
	if err != nil {
		return err
	}
	for seen, taken := false, false; ; seen = true {
		tuple, more, err := sweep.Next(ctx, nil)
		if err == nil && !more && seen && !taken {
			err = x.Workload.Errorf(n.Offset, "no step of this sweep has the values that the overrides pin")
		}
		if !more && !seen {
			x.empty = n
		}
		if err != nil || !more {
			return x.unlessUnknowable(err)
		}
		for i, v := range tuple {
			coords[i].Value = v
			x.Workload.HideCoordinate(coords[i].Name, v.String())
		}
		if !x.chosen(coords) {
			continue
		}
		taken = true
		err = x.within(s, entered{name: "step", source: src.String()}, p.At(coords...), func(step *Scope) error { return x.children(ctx, step, n) })
		if err != nil || x.visit != nil {
			return err
		}
	}
}
