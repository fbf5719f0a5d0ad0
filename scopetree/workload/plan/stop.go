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

// StopProgram is the program of a scope beneath the phase's that tests a rule's condition, as [Plan.Holds] does.
func (p *Plan) StopProgram(rule StopRule) (src string, program kernel.Option) {
	for _, name := range figureWires() {
		src += "extern " + name + ": u64 = 0\n"
	}
	var own parts
	own.add(stanza.Condition, "when", rule.When)
	return src, p.program(stanza.Program{Parts: own, Numerals: p.SweptNumerals})
}
