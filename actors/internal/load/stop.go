package load

import (
	"fmt"

	"github.com/pdrun/pdrun/scopetree"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// Stop starts no more ops, and cancels those that are still in flight after the grace. The rest are not counted as missed.
func (j *Job) Stop() {
	j.drain()
	if j.took.Load() == nil && !j.stopped {
		j.stopped = true
		j.meter.Stop(j.elapsed())
		j.expireAfter(j.phase.Schedule.Grace)
	}
}

// TrippedRule describes a rule of stop_when that is true of the figures so far, or gives "". One that fails the phase wins
// over one that passes it.
func (j *Job) TrippedRule() (why string, passes bool, _ error) {
	if j.phase.OnlyCycle != nil || j.phase.DryRun != nil {
		return "", false, nil
	}
	j.judging.Lock()
	defer j.judging.Unlock()
	for i, rule := range j.phase.Plan.StopRules {
		if j.took.Load() != nil { // There are no more ops to wait for.
			rule.MinOps = 0
		}
		text, trips := rule.Rule, false
		if scope := j.phase.Conditions[i]; scope != nil {
			var err error
			if trips, err = j.holds(scope); err != nil {
				return "", false, err
			}
		} else if verdict, tripped := j.meter.Trips(rule, j.elapsed()); tripped {
			text, trips = fmt.Sprintf("%s (%s)", text, verdict.Measurement()), true
		}
		if trips && !rule.Passes {
			return text, false, nil
		} else if trips {
			why = text
		}
	}
	return why, why != "", nil
}

// holds gives the figures to the scope of a rule's condition, and tests that.
func (j *Job) holds(scope *scopetree.Scope) (bool, error) {
	for name, n := range j.figureWires() {
		if err := scope.SetWire(name, n); err != nil {
			return false, err
		}
	}
	return j.phase.Workload.Holds(scope)
}

// figureWires gives the values of the wires that have the figures so far.
func (j *Job) figureWires() map[string]uint64 {
	f := j.meter.Counts()
	failed := f.Errors - f.Missed
	return map[string]uint64{
		plan.CyclesTotal: f.Count + f.Missed, plan.ResultFailure: f.Errors,
		plan.AttemptTotal: f.Count + f.Retries + f.Polls, plan.AttemptSuccess: f.Count + f.Polls - failed, plan.AttemptFailure: failed + f.Retries,
		plan.ElapsedMillis: uint64(j.Now().Milliseconds()), //nolint:gosec // The clock starts at 0.
	}
}

// Hopeless gives a threshold of a paced phase that can no longer hold, or "".
func (j *Job) Hopeless() string {
	p := j.pacing.Load()
	return j.meter.Hopeless(j.elapsed(), p.total-min(p.WarmupOps(), p.total))
}

// Scheduled is the number of ops that the phase has under its pacer, its warm-up included.
func (j *Job) Scheduled() uint64 { return j.pacing.Load().total }
