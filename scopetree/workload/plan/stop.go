package plan

import (
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link/stanza"
)

// StopRule ends a phase early once it is true. It is a Threshold or, if When is set, a Polydat condition.
type StopRule struct {
	Threshold
	When Text
	// MinOps is the number of ops that a threshold waits for.
	MinOps uint64
	// Passes says that the phase has then done its job, and the run goes on.
	Passes bool
}

// The wires that the condition of a StopRule reads its phase's figures from. They are all u64.
const (
	CyclesTotal    = "cycles_total"
	ResultFailure  = "result_failure"
	AttemptTotal   = "attempt_total"
	AttemptSuccess = "attempt_success"
	AttemptFailure = "attempt_failure"
	ElapsedMillis  = "elapsed_ms"
)

func figureWires() []string {
	return []string{CyclesTotal, ResultFailure, AttemptTotal, AttemptSuccess, AttemptFailure, ElapsedMillis}
}

// The wires that a rule of the whole workload counts its phases by. It also has the totals of their ops, and the run's time.
const (
	ChildrenTotal  = "children_total"
	ChildrenDone   = "children_done"
	ChildrenFailed = "children_failed"
)

// Gate ends a sweep before the first step of which When is false. EndsRun says that nothing else starts after that.
type Gate struct {
	When    Text
	EndsRun bool
}

// StopProgram is the program of a scope beneath the phase's that tests a rule's condition.
func (p *Plan) StopProgram(rule StopRule) (src string, program kernel.Option) {
	return p.ConditionProgram(rule.When, figureWires()...)
}

// ConditionProgram is the program of a scope in which [Plan.Holds] tests a condition. It has an extern for each figure.
func (p *Plan) ConditionProgram(when Text, figures ...string) (src string, program kernel.Option) {
	for _, name := range figures {
		src += "extern " + name + ": u64 = 0\n"
	}
	var own parts
	own.add(stanza.Condition, "when", when)
	return src, p.program(stanza.Program{Parts: own, Numerals: p.SweptNumerals})
}
