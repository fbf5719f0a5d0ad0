package reader

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/pdrun/pdrun/kernel/link/numeral"
	"github.com/pdrun/pdrun/kernel/link/stanza/outline"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// errorRateOps is the number of ops that error_rate_max waits for, so that one early error does not trip it.
const errorRateOps = 50

// stopRules reads stop_when and error_rate_max.
func (r *reader) stopRules(p *plan.Phase, es entries, ops []opSource) {
	for _, n := range slices.Concat(items(es.get("stop_when")), r.everyPhaseStops) {
		p.StopRules = append(p.StopRules, r.stopRule(p, n, ops))
	}
	if n := es.get("error_rate_max"); n != nil {
		t := r.fill(p.Name, r.text(n))
		share, err := numeral.ParseAmount(t.Value)
		if err != nil || share > 1 {
			r.failAt(t.Offset, "'error_rate_max' is a share from 0 to 1, such as 0.05, not '%s'", t.Value)
		}
		rule := plan.Threshold{Rule: "error_rate_max: " + t.Value, Metric: plan.ErrorPercent, Above: true, Limit: 100 * share}
		p.StopRules = append(p.StopRules, plan.StopRule{Threshold: rule, MinOps: errorRateOps})
	}
}

func (r *reader) stopRule(p *plan.Phase, n *yaml.Node, ops []opSource) (rule plan.StopRule) {
	when := n
	if n.Kind != yaml.ScalarNode {
		es := r.stopRuleKeys(n)
		r.level(es, "phase")
		if rule.Passes, when = r.stopEffect(es) == "stop", es.get("when", "condition"); when == nil {
			return rule
		}
		if !r.isThreshold(when.Value) && !r.namesGauge(when.Value, p, ops) {
			rule.When = r.condition(when)
			rule.Rule = rule.When.Value
			reads := outline.OfCondition(rule.Rule).Reads
			if slices.Contains(reads, "cycle") {
				r.fail(when, "'cycle' belongs to an op, so a rule of the phase cannot read it; '%s' counts the ops so far", plan.CyclesTotal)
			}
			if slices.Contains(reads, plan.ResultFailure) || slices.Contains(reads, plan.AttemptFailure) {
				rule.Metric = plan.ErrorCount
			}
			return rule
		}
	}
	rule.Threshold = r.threshold(r.fill(p.Name, r.text(when)), p, ops)
	if rule.Op == "" && slices.ContainsFunc(p.Gauges, func(g plan.Gauge) bool { return g.Name == rule.Gauge }) {
		r.fail(when, "the phase records '%s' at its end, so that cannot stop it; use a threshold", rule.Gauge)
	}
	if !rule.Passes && rule.Metric != plan.GaugeFigure && rule.Above == (rule.Metric == plan.AchievedRate) {
		r.fail(when, "'%s' is true of a phase that is well, so it would stop it at once; 'stop_when' says what is wrong, as in 'errors > 5%%'", rule.Rule)
	}
	return rule
}

func (r *reader) stopRuleKeys(n *yaml.Node) entries {
	es := r.onlyOr(n, "a rule of 'stop_when'", []string{"when", "effect", "each"}, []string{"condition", "action", "per"})
	if r.aliased(es, "when", "condition") == nil {
		r.fail(n, "this rule needs 'when'")
	}
	return es
}

// stopEffect is "" if the rule names none.
func (r *reader) stopEffect(es entries) string {
	effect := r.text(r.aliased(es, "effect", "action"))
	if effect.Value != "" && effect.Value != "stop" && effect.Value != "fail" {
		r.failAt(effect.Offset, "'effect' is fail or stop, not '%s'", effect.Value)
	}
	return effect.Value
}

// isThreshold reports whether a rule is in the words of thresholds, and not about a wire of the same name.
func (r *reader) isThreshold(text string) bool {
	m := thresholdRule.FindStringSubmatch(text)
	return m != nil && !r.rebound[m[2]] && isOwnMetric(m[2])
}

// takeTimeout reads a phase's own timeout as a limit on the whole phase, and gives its other keys. Where an adapter of the
// phase has a setting of that name, it is that setting.
func (r *reader) takeTimeout(p *plan.Phase, es entries) entries {
	n := es.get("timeout")
	if n == nil || slices.ContainsFunc(p.Ops, func(op *plan.Op) bool { return slices.Contains(r.settingsOf([]string{op.Adapter}), "timeout") }) {
		return es
	}
	p.Timeout = r.setting(p, "timeout", r.text(n))
	return slices.DeleteFunc(slices.Clone(es), func(e entry) bool { return e.name == "timeout" })
}
