package reader

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

var gaugeSubject = regexp.MustCompile(`^(.+?)(?:\.(mean|min|max|sum|count|last|p\d+(?:\.\d+)?))?$`)

// isOwnMetric reports whether a name is that of a figure which every op has.
func isOwnMetric(name string) bool {
	return name == "errors" || name == "rate" || percentile(strings.TrimPrefix(name, "service_")) > 0
}

// namedGauge is a gauge, and the op that records it. That is empty for one of the phase's own.
type namedGauge struct {
	plan.Gauge
	op string
}

func (g namedGauge) isCalled(name string) bool {
	return name == g.Name || g.Kind == plan.Score && scoreNamed(name) == g.Name
}

// gaugesIn lists the gauges of a phase whose ops have not been read yet.
func (r *reader) gaugesIn(p *plan.Phase, ops []opSource) (all []namedGauge) {
	for _, g := range p.Gauges {
		all = append(all, namedGauge{g, ""})
	}
	for _, op := range ops {
		for _, g := range r.gauges(r.scores(r.relevancyOf(op.keys)), op.keys.get("metrics")) {
			all = append(all, namedGauge{g, op.name})
		}
	}
	return all
}

// gaugesMeant reads the left side of a rule as "[op.]gauge[.figure]". It gives no gauges if that names none.
func (r *reader) gaugesMeant(op, metric string, p *plan.Phase, ops []opSource) (meant []namedGauge, ofOp bool, figure string) {
	if isOwnMetric(metric) && (op == "" || slices.ContainsFunc(ops, func(s opSource) bool { return s.name == op })) {
		return nil, false, ""
	}
	whole, all := strings.TrimPrefix(op+"."+metric, "."), r.gaugesIn(p, ops)
	m := gaugeSubject.FindStringSubmatch(whole)
	for _, split := range [][2]string{{m[1], m[2]}, {whole, ""}} { // A gauge may itself be called count.
		for _, g := range all {
			name, afterOp := strings.CutPrefix(split[0], g.op+".")
			if g.isCalled(split[0]) || afterOp && g.isCalled(name) {
				meant, ofOp = append(meant, g), !g.isCalled(split[0])
			}
		}
		if meant != nil {
			// A metric called map wins over the score that has this as another name.
			if at := slices.IndexFunc(meant, func(g namedGauge) bool { return g.Kind != plan.Score }); at >= 0 {
				name := meant[at].Name
				meant = slices.DeleteFunc(meant, func(g namedGauge) bool { return g.Name != name })
			}
			return meant, ofOp, split[1]
		}
	}
	return nil, false, ""
}

// gaugeThreshold completes a rule on a gauge, and reports whether it is one. Th.Op is all that stood before the metric.
func (r *reader) gaugeThreshold(th *plan.Threshold, offset int, metric, limit string, p *plan.Phase, ops []opSource) bool {
	meant, ofOp, figure := r.gaugesMeant(th.Op, metric, p, ops)
	if meant == nil {
		return false
	}
	g := meant[0]
	if th.Metric, th.Gauge, th.Figure, th.Op = plan.GaugeFigure, g.Name, figure, ""; ofOp {
		th.Op = g.op
	}
	if strings.HasPrefix(figure, "p") {
		if th.Percentile = percentile(figure); th.Percentile == 0 {
			r.failAt(offset, "'%s' is no percentile", figure)
		}
		if slices.ContainsFunc(meant, func(g namedGauge) bool { return !g.Kind.HasPercentiles() }) {
			r.failAt(offset, "'%s' has no percentiles unless it has 'kind: histogram'", g.Name)
		}
	}
	// Moving the exponent gives the float of 0.935, which 93.5/100 need not.
	number := strings.NewReplacer(" ", "", "_", "").Replace(strings.TrimSuffix(limit, g.Unit))
	if share, ok := strings.CutSuffix(number, "%"); ok {
		number = share + "e-2"
	}
	var err error
	if th.Limit, err = strconv.ParseFloat(number, 64); err != nil || math.IsNaN(th.Limit) || math.IsInf(th.Limit, 0) {
		r.failAt(offset, "the limit of '%s' must be a number, not '%s'", g.Name, limit)
	}
	if g.Kind == plan.Score && figure != "sum" && figure != "count" && (th.Limit < 0 || th.Limit > 1) {
		r.failAt(offset, "'%s' runs from 0 to 1, so its limit cannot be %s; write 0.9 or 90%%", g.Name, limit)
	}
	return true
}

// gaugeHint ends the list of the metrics that a rule may name.
func (r *reader) gaugeHint(p *plan.Phase, ops []opSource) (text string) {
	var names []string
	for _, g := range r.gaugesIn(p, ops) {
		names = append(names, strings.TrimPrefix(g.op+"."+g.Name, "."))
	}
	if names == nil {
		return ""
	}
	return "; " + strings.Join(names, ", ") + ", alone or before .mean, .min, .max, .sum, .count or .last"
}

// namesGauge reports whether a rule of stop_when is about a gauge, and not about a wire that other fibers can read.
func (r *reader) namesGauge(rule string, p *plan.Phase, ops []opSource) bool {
	m := thresholdRule.FindStringSubmatch(rule)
	if m == nil || m[1] == "" && r.writable[m[2]] {
		return false
	}
	meant, _, _ := r.gaugesMeant(m[1], m[2], p, ops)
	return meant != nil
}
