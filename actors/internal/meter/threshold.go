package meter

import (
	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// subject is what a threshold is held against: an op, or the whole phase, which has no tally.
type subject struct {
	report.Op
	tally *tally
}

// judge gives the verdict on the worst subject. Tallies has one for each op of the phase.
func judge(rule workload.Threshold, p *report.Phase, tallies []tally) report.Verdict {
	var subjects []subject
	for i, op := range p.Ops {
		if rule.Op == "" || rule.Op == op.Name {
			subjects = append(subjects, subject{op, &tallies[i]})
		}
	}
	if rule.Op == "" && rule.Metric != workload.ResponseTime && rule.Metric != workload.ServiceTime {
		subjects = []subject{{Op: report.Op{Figures: p.Figures}}}
	}
	v := report.Verdict{Rule: rule.Rule}
	for _, s := range subjects {
		value, unit, sampled := s.measure(rule)
		if sampled && v.Measured != nil && value < *v.Measured != rule.Above {
			continue
		}
		if len(subjects) > 1 {
			v.Op = s.Name
		}
		if !sampled {
			return report.Verdict{Rule: rule.Rule, Op: v.Op}
		}
		v.Measured, v.Unit = &value, unit
		v.Held = rule.Above && value > rule.Limit || !rule.Above && value < rule.Limit || rule.OrEqual && value == rule.Limit
	}
	return v
}

func (s subject) measure(rule workload.Threshold) (value float64, unit string, sampled bool) {
	scheduled := s.Count + s.Missed
	switch rule.Metric {
	case workload.AchievedRate:
		return s.AchievedRate, "ops/s", s.Count > 0
	case workload.ErrorPercent:
		return 100 * float64(s.Errors) / float64(scheduled), "%", scheduled > 0
	case workload.ErrorCount:
		return float64(s.Errors), "errors", scheduled > 0
	case workload.ServiceTime:
		return s.tally.service.at(rule.Percentile), "ms", s.Count > 0
	default:
		return s.tally.response.at(rule.Percentile), "ms", s.Count > 0
	}
}
