package meter

import (
	"slices"

	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// subject is what a threshold is held against: an op, or the whole phase, which has no name and no tally.
type subject struct {
	name string
	*report.Figures
	tally *tally
	// gauge is set for a rule on one.
	gauge *report.Gauge
	// unsent counts the samples beyond Count, which are of ops that were never sent.
	unsent uint64
}

// subjects gives a function that lists what a rule is held against.
func (m *Meter) subjects(p *report.Phase) func(plan.Threshold) []subject {
	ops, named := make([]subject, len(p.Ops)), map[string][]subject{}
	for i := range p.Ops {
		op := &p.Ops[i]
		ops[i] = subject{name: op.Name, Figures: &op.Figures, tally: &m.ops[i]}
		named[op.Name] = append(named[op.Name], ops[i])
	}
	return func(rule plan.Threshold) []subject {
		switch {
		case rule.Metric == plan.GaugeFigure:
			return gaugeSubjects(p, rule)
		case rule.OnStanza:
			return []subject{{name: plan.StanzaName, Figures: p.Stanza, tally: &m.ops[len(p.Ops)]}}
		case rule.Op != "":
			return named[rule.Op]
		case rule.Metric == plan.ResponseTime || rule.Metric == plan.ServiceTime:
			return ops
		default:
			return []subject{{Figures: &p.Figures}}
		}
	}
}

// judge gives a verdict on each of the phase's thresholds.
func (m *Meter) judge(p *report.Phase) []report.Verdict {
	verdicts, subjectsOf := make([]report.Verdict, len(m.spec.Phase.Thresholds)), m.subjects(p)
	for i, rule := range m.spec.Phase.Thresholds {
		subjects := subjectsOf(rule)
		if rule.Metric == plan.AchievedRate || rule.Metric == plan.ResponseTime || rule.Metric == plan.ServiceTime {
			subjects = onlySent(subjects, p)
		}
		verdicts[i] = judgeWorst(rule, subjects, &m.scratch.response)
	}
	return verdicts
}

// onlySent takes the ops that could not be made out of the counts and the rates, since no server has seen them.
func onlySent(subjects []subject, p *report.Phase) []subject {
	const bindError = "BindError"
	subjects = slices.Clone(subjects)
	for i, s := range subjects {
		var unsent uint64
		if s.tally == nil || s.Figures == p.Stanza { // A stanza ends at its first failure.
			for _, op := range p.Ops {
				unsent += op.ErrorsByName[bindError]
			}
		} else if e := s.tally.errors[bindError]; e != nil {
			unsent = e.Count
		}
		if unsent = min(unsent, s.Count); unsent > 0 && p.Seconds > 0 {
			subjects[i].unsent = unsent
			subjects[i].Figures = &report.Figures{Count: s.Count - unsent, AchievedRate: max(s.AchievedRate-float64(unsent)/p.Seconds, 0)}
		}
	}
	return subjects
}

// judgeWorst gives the verdict on the subject that did worst. One without samples is the worst of all.
func judgeWorst(rule plan.Threshold, subjects []subject, scratch *histogram) report.Verdict {
	v := report.Verdict{Rule: rule.Rule}
	for _, s := range subjects {
		value, unit, sampled := s.measure(rule, scratch)
		if sampled && v.Measured != nil && value < *v.Measured != rule.Above {
			continue
		}
		if len(subjects) > 1 {
			v.Op = s.name
		}
		if !sampled {
			return report.Verdict{Rule: rule.Rule, Op: v.Op}
		}
		v.Measured, v.Unit = &value, unit
		v.Held = rule.Above && value > rule.Limit || !rule.Above && value < rule.Limit || rule.OrEqual && value == rule.Limit
	}
	return v
}

func (s subject) measure(rule plan.Threshold, scratch *histogram) (value float64, unit string, sampled bool) {
	scheduled := s.Count + s.Missed
	switch rule.Metric {
	case plan.GaugeFigure:
		return figureOf(s.gauge, rule), report.GaugeUnit, s.gauge.Count > 0
	case plan.AchievedRate:
		return s.AchievedRate, "ops/s", s.Count > 0
	case plan.ErrorPercent:
		return 100 * float64(s.Errors) / float64(scheduled), "%", scheduled > 0
	case plan.ErrorCount:
		return float64(s.Errors), "errors", scheduled > 0
	case plan.ServiceTime:
		return s.tally.service.samples(scratch).at(s.amongAll(rule.Percentile)), "ms", s.Count > 0
	default:
		return s.tally.response.samples(scratch).at(s.amongAll(rule.Percentile)), "ms", s.Count > 0
	}
}

// amongAll turns a percentile of the ops that were sent into one of all the samples. It takes the unsent for the fastest, so
// the time that it finds is never too low.
func (s subject) amongAll(percentile float64) float64 {
	if s.unsent == 0 {
		return percentile
	}
	return (float64(100*s.unsent) + float64(percentile*float64(s.Count))) / float64(s.unsent+s.Count)
}
