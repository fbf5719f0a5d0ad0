package scenario

import (
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// tally has the figures of the phases that have ended, which the workload's own stop_when reads.
type tally struct {
	sync.Mutex
	started                     time.Time
	done, failed, ops, failures uint64
}

func (t *tally) wires() map[string]uint64 {
	return map[string]uint64{
		plan.ChildrenTotal: t.done + t.failed, plan.ChildrenDone: t.done, plan.ChildrenFailed: t.failed,
		plan.CyclesTotal: t.ops, plan.ResultFailure: t.failures,
		plan.ElapsedMillis: uint64(time.Since(t.started).Milliseconds()), //nolint:gosec // The clock is monotonic.
	}
}

// test evaluates a condition once, in a scope beneath the level's that has these figures as wires.
func (l *Level) test(name string, when plan.Text, figures map[string]uint64) (bool, error) {
	names := slices.Sorted(maps.Keys(figures))
	p, err := l.Scope.Prepare(l.walk.Workload.ConditionProgram(when, names...))
	if err != nil {
		return false, err
	}
	coords := make([]scopetree.Coordinate, len(names))
	for i, wire := range names {
		n, _ := kernel.ValueOf(figures[wire]) // A u64 always converts.
		coords[i] = scopetree.Coordinate{Name: wire, Value: n}
	}
	scope, _, err := spawnNumbered(l.Scope, name, p.At(coords...))
	if err != nil {
		return false, l.walk.unlessUnknowable(err)
	}
	if err := l.walk.refuseOpWires(scope, "'"+name+"'", when.Offset); err != nil {
		return false, errors.Join(err, scope.End())
	}
	holds := false
	if !l.walk.checks {
		holds, err = l.walk.Workload.Holds(scope)
	}
	return holds, errors.Join(err, scope.End())
}

// gated gives a step of the level's sweep, unless continue_if ends the sweep before it.
func (l *Level) gated(step *Level) (*Level, error) {
	gate := l.node.ContinueIf
	if gate.When.Value == "" {
		return step, nil
	}
	holds, err := step.test("continue_if", gate.When, nil)
	if err == nil && (holds || l.walk.checks) {
		return step, nil
	}
	if gate.EndsRun {
		l.walk.stopped.Store(true)
	}
	return nil, errors.Join(err, step.Scope.End())
}

// PhaseEnded counts the figures of the level's phase, and tests the workload's own stop_when. Once a rule is true, no more
// levels start, and it gives the rule's text. The error is also for a rule that fails the run.
func (l *Level) PhaseEnded(figures *report.Phase) (rule string, _ error) {
	w, top := l.walk, l
	if len(w.Workload.Root.StopRules) == 0 || w.Layers != nil || w.Replays {
		return "", nil
	}
	for top.node != w.Workload.Root {
		top = top.parent
	}
	t := &w.tally
	t.Lock()
	defer t.Unlock()
	if t.ops, t.failures = t.ops+figures.Count+figures.Missed, t.failures+figures.Errors; figures.Held() {
		t.done++
	} else {
		t.failed++
	}
	if rule, err := top.trippedRule(); err != nil || rule == "" || !w.stopped.Swap(true) {
		return rule, err
	}
	return "", nil
}

// trippedRule tests the rules of the level's node. One that fails the run counts before one that does not.
func (l *Level) trippedRule() (tripped string, _ error) {
	for _, rule := range l.node.StopRules {
		switch holds, err := l.test("stop_when", rule.When, l.walk.tally.wires()); {
		case err != nil:
			return "", err
		case holds && !rule.Passes:
			return "", l.walk.Workload.Errorf(rule.When.Offset, "the run was stopped, since %s", rule.When.Value)
		case holds:
			tripped = rule.When.Value
		}
	}
	return tripped, nil
}
