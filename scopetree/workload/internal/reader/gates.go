package reader

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// aliased gives the value of a key that nmbrs has two names for.
func (r *reader) aliased(es entries, name, alias string) *yaml.Node {
	r.oneOf(es, name, alias)
	return es.get(name, alias)
}

// level reads 'each', which says what a rule is about. The first of the known levels is the default, and 'self' stands for it.
func (r *reader) level(es entries, known ...string) string {
	levels := items(r.aliased(es, "each", "per"))
	if len(levels) > 1 {
		r.fail(levels[1], "'each' takes one level here: write a rule for each")
	}
	if len(levels) == 0 || levels[0].Value == "self" {
		return known[0]
	}
	if !slices.Contains(known, r.text(levels[0]).Value) {
		r.fail(levels[0], "'each: %s' is not supported here%s", levels[0].Value, hint(levels[0].Value, known))
	}
	return levels[0].Value
}

// continueIf reads the condition that ends a sweep before the first step of which it is false.
func (r *reader) continueIf(es entries) plan.Gate {
	n := es.get("continue_if")
	if n == nil {
		return plan.Gate{}
	}
	if es.get("for_each", "for") == nil {
		r.fail(n, "'continue_if' needs 'for_each'")
	}
	if n.Kind == yaml.ScalarNode {
		return plan.Gate{When: r.condition(n)}
	}
	rule := r.only(n, "'continue_if'", "when", "condition", "each", "per")
	when := r.aliased(rule, "when", "condition")
	if when == nil {
		r.fail(n, "this rule needs 'when'")
	}
	return plan.Gate{When: r.condition(when), EndsRun: r.level(rule, "scenario", "phase", "workload") == "workload"}
}

// runStopRules reads the workload's own stop_when. A rule is about the run, unless it says that it is for each phase.
func (r *reader) runStopRules(list *yaml.Node) {
	for _, n := range items(list) {
		es := entries{{"when", n, n}}
		if n.Kind != yaml.ScalarNode {
			es = r.stopRuleKeys(n)
		}
		if r.level(es, "workload", "phase") == "phase" {
			r.everyPhaseStops = append(r.everyPhaseStops, n)
			continue
		}
		when := r.condition(cmp.Or(es.get("when", "condition"), n))
		if r.isThreshold(when.Value) {
			r.failAt(when.Offset, "'%s' is a rule for a phase: put it there, or write {when: ..., each: phase}", when.Value)
		}
		r.plan.Root.StopRules = append(r.plan.Root.StopRules, plan.StopRule{When: when, Passes: r.stopEffect(es) != "fail"})
	}
}
