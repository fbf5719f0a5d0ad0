package meter

import (
	"fmt"

	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// faults says why a phase that ran to its end does not pass, whatever its thresholds measured.
func faults(plan *plan.Phase, p *report.Phase) (why []string) {
	var missed, cancelled, heeded uint64
	for i, op := range plan.Ops {
		counts := p.Ops[i].ErrorsByName
		// The default policy stops, so only a policy or a threshold that the user wrote allows an error.
		disallowed := func(name string) uint64 {
			if stop, _ := op.Policy(name); stop && counts[name] > 0 && !plan.JudgesErrors(op.Name) {
				return counts[name]
			}
			return 0
		}
		missed, cancelled = missed+disallowed(missedName), cancelled+disallowed(CancelledName)
		for name, n := range counts {
			if !op.Ignores(name) {
				heeded += n
			}
		}
	}
	if missed+cancelled > 0 {
		why = append(why, fmt.Sprintf("the grace ran out with %d Cancelled and %d Missed, which no 'errors' policy or threshold allows",
			cancelled, missed))
	}
	if heeded > 0 && p.Errors == p.Count+p.Missed {
		why = append(why, "no op succeeded, and the policy does not 'ignore' their errors")
	}
	return why
}
