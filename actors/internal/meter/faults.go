package meter

import (
	"fmt"

	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// blame counts the errors of a phase that its policies hold against it. That of a whole is the sum of its parts'.
type blame struct {
	// Missed and Cancelled count those that nothing allows, and Heeded all the errors that are not ignored.
	Missed    uint64 `json:"missed"`
	Cancelled uint64 `json:"cancelled"`
	Heeded    uint64 `json:"heeded"`
}

func (b *blame) add(more blame) {
	b.Missed, b.Cancelled, b.Heeded = b.Missed+more.Missed, b.Cancelled+more.Cancelled, b.Heeded+more.Heeded
}

func blameOf(plan *plan.Phase, p *report.Phase) (b blame) {
	for i, op := range plan.Ops {
		counts := p.Ops[i].ErrorsByName
		// The default policy stops, so only a policy or a threshold that the user wrote allows an error.
		disallowed := func(name string) uint64 {
			if stop, _ := op.Policy(name); stop && counts[name] > 0 && !plan.JudgesErrors(op.Name) {
				return counts[name]
			}
			return 0
		}
		b.add(blame{Missed: disallowed(missedName), Cancelled: disallowed(CancelledName)})
		for name, n := range counts {
			if !op.Ignores(name) {
				b.Heeded += n
			}
		}
	}
	return b
}

// faults says why a phase that ran to its end does not pass, whatever its thresholds measured.
func (b blame) faults(p *report.Phase) (why []string) {
	if b.Missed+b.Cancelled > 0 {
		why = append(why, fmt.Sprintf("the grace ran out with %d Cancelled and %d Missed, which no 'errors' policy or threshold allows",
			b.Cancelled, b.Missed))
	}
	if b.Heeded > 0 && p.Errors == p.Count+p.Missed {
		why = append(why, "no op succeeded, and the policy does not 'ignore' their errors")
	}
	return why
}
