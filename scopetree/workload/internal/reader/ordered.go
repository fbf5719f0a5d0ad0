package reader

import (
	"slices"

	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// checkOrdered refuses what only an ordered phase can have in one that is not, and the other way round.
func (r *reader) checkOrdered(p *plan.Phase, es entries) {
	if p.Ordered && p.Ops[0].Batch > 0 {
		r.fail(es.get("ordered"), "a phase with 'copy' sends batches and not stanzas, so it cannot be 'ordered'")
	}
	const why = "only a phase with 'ordered: true' has figures for '" + plan.StanzaName + "'"
	if !p.Ordered && slices.ContainsFunc(p.Thresholds, func(t plan.Threshold) bool { return t.OnStanza }) {
		r.fail(es.get("thresholds"), why)
	}
	if !p.Ordered && slices.ContainsFunc(p.StopRules, func(rule plan.StopRule) bool { return rule.OnStanza }) {
		r.fail(es.get("stop_when"), why)
	}
}
