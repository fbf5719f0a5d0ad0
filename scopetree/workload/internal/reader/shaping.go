package reader

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/pdrun/pdrun/kernel/link/numeral"
	"github.com/pdrun/pdrun/kernel/link/stanza/outline"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// shapingKeys are the keys of a phase that shape its load, or end it early.
func shapingKeys() []string {
	return []string{"stages", "arrivals", "search", "daemon", "stop_when", "error_rate_max"}
}

// targets names the externs that each phase's scope gets. A name that the file or its host has a use for stays theirs.
func (r *reader) targets() []string {
	return slices.DeleteFunc([]string{plan.TargetRate, plan.TargetConcurrency}, func(name string) bool {
		_, hosted := r.hostWires[name]
		return hosted || r.known[name]
	})
}

// shape reads a phase's stages, arrivals and search, once it has its settings and thresholds.
func (r *reader) shape(p *plan.Phase, ls layers, es entries, ops []opSource) {
	r.oneOf(es, "stages", "duration")
	for _, key := range []string{"stages", "rate", "cycles", "daemon"} {
		r.oneOf(es, "search", key)
	}
	for _, n := range items(es.get("stages")) {
		p.Stages = append(p.Stages, r.stage(p, n))
	}
	switch stages := es.get("stages"); {
	case stages != nil && len(p.Stages) == 0:
		r.fail(stages, "'stages' is a list such as [{duration: 1m, rate: 500}]")
	case stages != nil && !slices.ContainsFunc(p.Stages, func(s plan.Stage) bool { return s.Rate.Template != nil || s.Concurrency.Template != nil }):
		r.fail(stages, "some stage must have a 'rate' or a 'concurrency'")
	case stages != nil && p.Duration.Template != nil:
		r.failAt(p.Duration.Offset, "the phase '%s' takes its duration from its stages", p.Name)
	}
	if search := es.get("search"); search != nil {
		r.search(p, ls, search, ops)
	}
	arrivals := r.fill(p.Name, r.text(es.get("arrivals")))
	switch p.Poisson = strings.EqualFold(arrivals.Value, "poisson"); {
	case !p.Poisson && arrivals.Value != "" && arrivals.Value != "even":
		r.failAt(arrivals.Offset, "'arrivals' is even or poisson, not '%s'", arrivals.Value)
	case p.Poisson && p.Rate.Template == nil && p.Search == nil &&
		!slices.ContainsFunc(p.Stages, func(s plan.Stage) bool { return s.Rate.Template != nil }):
		r.failAt(arrivals.Offset, "'arrivals' needs a rate")
	}
}

func (r *reader) stage(p *plan.Phase, n *yaml.Node) plan.Stage {
	es := r.only(n, "a stage", "duration", "rate", "concurrency")
	read := func(key string) plan.Setting {
		if es.get(key) == nil {
			return plan.Setting{}
		}
		return r.setting(p, key, r.text(es.get(key)))
	}
	if es.get("duration") == nil {
		r.fail(n, "a stage needs a 'duration'; 0s makes a jump")
	}
	return plan.Stage{Duration: read("duration"), Rate: read("rate"), Concurrency: read("concurrency")}
}

func (r *reader) setting(p *plan.Phase, key string, t plan.Text) plan.Setting {
	template := r.template(t, &p.Holes, anyBraces)
	return plan.Setting{Template: template, Offset: t.Offset, Hint: settingHint(key, template)}
}

func (r *reader) search(p *plan.Phase, ls layers, n *yaml.Node, ops []opSource) {
	t := r.fill(p.Name, r.text(r.only(n, "'search'", "rate").get("rate")))
	from, to, _ := strings.Cut(t.Value, "..")
	lowest, fromErr := numeral.ParseAmount(strings.TrimSpace(from))
	highest, toErr := numeral.ParseAmount(strings.TrimSpace(strings.TrimPrefix(to, "=")))
	switch {
	case fromErr != nil || toErr != nil || lowest <= 0 || highest < lowest:
		r.fail(n, "'search' takes the lowest and the highest rate to try, both above 0, as in {rate: 100..20000}, not '%s'", t.Value)
	case len(p.Thresholds) == 0:
		r.fail(n, "a search needs 'thresholds', which say whether a rate holds")
	case p.Duration.Template == nil:
		r.fail(n, "a search needs a 'duration', which is that of each step")
	}
	if override, _ := r.phaseOverride(p.Name, "rate"); override != "" {
		r.failAt(nowhere, "the override '%s' has no effect, since the phase '%s' searches for its rate", override, p.Name)
	}
	delete(r.applied, use{p.Name, "rate"})
	p.Search, p.Rate = &plan.Search{Lowest: lowest, Highest: highest}, plan.Setting{}
	// An overloaded server may fail ops. That is a step that misses, and must neither end the run nor pass.
	if _, hasPolicy := r.lookup(ls, true, "errors"); hasPolicy {
		return
	}
	if !slices.ContainsFunc(p.Thresholds, plan.Threshold.OnErrors) {
		p.Thresholds = append(p.Thresholds, plan.Threshold{Rule: "errors < 1", Metric: plan.ErrorCount, Limit: 1})
	}
	for _, op := range ops {
		if !p.JudgesErrors(op.name) {
			p.Thresholds = append(p.Thresholds, plan.Threshold{Rule: op.name + ".errors < 1", Op: op.name, Metric: plan.ErrorCount, Limit: 1})
		}
	}
}

// flag reads a key of a phase that is true or false, and is false if absent.
func (r *reader) flag(phase string, es entries, key string) bool {
	t := r.fill(phase, r.text(es.get(key)))
	word := strings.ToLower(t.Value)
	yes := slices.Contains([]string{"true", "yes", "on"}, word)
	if !yes && !slices.Contains([]string{"", "false", "no", "off"}, word) {
		r.failAt(t.Offset, "'%s' is true or false, not '%s'", key, t.Value)
	}
	return yes
}

// checkDaemonSweep refuses a daemon's sweep whose first step would never end, so that the others would not run.
func (r *reader) checkDaemonSweep(sweep *plan.Node) {
	if sweep.ForEach.Value == "" {
		return
	}
	p := sweep.Children[0].Phase
	if p == nil || p.Cycles.Template != nil || p.Duration.Template != nil || len(p.Stages) > 0 {
		return
	}
	words, _ := outline.Mentions(p.Bindings.Value)
	if !slices.Contains(words, "cursor") && !slices.ContainsFunc(p.StopRules, func(rule plan.StopRule) bool { return rule.Passes }) {
		r.failAt(sweep.ForEach.Offset, "the daemon '%s' would never leave the first step of its sweep; give it 'cycles' or a 'duration'", p.Name)
	}
}
