package meter

import (
	"strings"

	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/scopetree/workload"
)

func judge(rule workload.Threshold, p *report.Phase) report.Verdict {
	var subjects []report.Op
	for _, op := range p.Ops {
		if rule.Op == "" || rule.Op == op.Name {
			subjects = append(subjects, op)
		}
	}
	if rule.Op == "" && (rule.Metric == "errors" || rule.Metric == "rate") {
		subjects = []report.Op{{Figures: p.Figures}}
	}
	v := report.Verdict{Rule: rule.Rule}
	for _, op := range subjects {
		value, unit, sampled := measure(rule, op.Figures)
		if sampled && v.Measured != nil && value < *v.Measured != rule.Above {
			continue
		}
		if len(subjects) > 1 {
			v.Op = op.Name
		}
		if !sampled {
			return report.Verdict{Rule: rule.Rule, Op: v.Op}
		}
		v.Measured, v.Unit = &value, unit
		v.Held = rule.Above && value > rule.Limit || !rule.Above && value < rule.Limit
	}
	return v
}

func measure(rule workload.Threshold, f report.Figures) (value float64, unit string, sampled bool) {
	scheduled := f.Count + f.Missed
	switch {
	case rule.Metric == "rate":
		return f.AchievedRate, "ops/s", f.Count > 0
	case rule.Metric == "errors" && rule.Percent:
		return 100 * float64(f.Errors) / float64(scheduled), "%", scheduled > 0
	case rule.Metric == "errors":
		return float64(f.Errors), "errors", scheduled > 0
	}
	l := f.Response
	metric, service := strings.CutPrefix(rule.Metric, "service_")
	if service {
		l = f.Service
	}
	value, known := map[string]float64{"p50": l.P50, "p90": l.P90, "p99": l.P99, "p999": l.P999, "max": l.Max}[metric]
	return value, "ms", known && f.Count > 0
}
