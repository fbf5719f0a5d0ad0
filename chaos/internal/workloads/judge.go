package workloads

import (
	"maps"
	"slices"

	"github.com/pdrun/pdrun/fiber/report"
)

// judge holds a workload's report to its ledger.
func (t *tenant) judge(result *report.Report, runErr error) {
	whole := runErr == nil && !result.Interrupted
	if t.ending == finished && !whole {
		t.Broke(reportIsTrue, "nothing stopped the workload, but it is reported as cut short")
	}
	reported := map[string]*report.Phase{}
	for _, p := range result.Phases {
		if reported[p.Name] != nil {
			t.Broke(reportIsTrue, "phase %s is reported twice", p.Name)
		}
		reported[p.Name] = p
	}
	for name, outcomes := range t.ledger.outcomes {
		p := reported[name]
		if p != nil {
			t.judgeCounts(p, outcomes)
		} else if len(outcomes) > 0 {
			t.Broke(reportIsTrue, "phase %s of a workload that was %s sent %d ops, but is not in the report", name, t.ending, len(outcomes))
		}
		if name != daemon && (whole || p != nil && p.Complete) {
			t.judgeCycles(name, outcomes)
		}
	}
}

// judgeCycles checks that a phase which ran to its end sent each put, the get of each put that succeeded, and no more.
func (t *tenant) judgeCycles(phase string, outcomes map[uint64]outcome) {
	end := 2 * t.stanzas[phase]
	for cycle := range end {
		due := cycle%2 == 0 || outcomes[cycle-1] == succeeded
		if _, sent := outcomes[cycle]; due && !sent {
			t.Broke(eachCycleOnce, "phase %s of a workload that was %s is complete, but cycle %d of %d was never sent", phase, t.ending, cycle, end)
		}
	}
	for cycle := range outcomes {
		if cycle >= end {
			t.Broke(eachCycleOnce, "phase %s has %d cycles, but cycle %d was sent", phase, end, cycle)
		}
	}
}

func (t *tenant) judgeCounts(p *report.Phase, outcomes map[uint64]outcome) {
	// An op that fails as its phase is cancelled is no fault of the server's, and is left out. A fatal error cancels only
	// its own phase: the ops of the others get their grace.
	mayLeaveOut := t.ending == cancelled || t.ending == scopeEnded || slices.Contains(slices.Collect(maps.Values(outcomes)), fatal)
	for slot, op := range p.Ops {
		var sent uint64
		did := map[outcome]uint64{}
		for cycle, o := range outcomes {
			if cycle%2 == uint64(slot) {
				sent++
				did[o]++
			}
		}
		agrees := op.Rows == did[succeeded] && op.Count == op.Rows+op.Errors-op.Missed && (op.Count == sent || mayLeaveOut && op.Count < sent)
		for _, o := range []outcome{refused, panicked, fatal} {
			n := op.ErrorsByName[string(o)]
			agrees = agrees && (n == did[o] || mayLeaveOut && n < did[o])
		}
		if !agrees {
			t.Broke(reportIsTrue, "op %s of a workload that was %s had the outcomes %v, but is reported with %d ops, %d successes and the errors %v",
				op.Name, t.ending, did, op.Count, op.Rows, op.ErrorsByName)
		}
	}
}
