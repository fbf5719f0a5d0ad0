package reader

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pdrun/pdrun/kernel/link/numeral"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

var (
	// thresholdRule takes as little as it can for the op, so that p99.9 is a metric.
	thresholdRule  = regexp.MustCompile(`^\s*(?:(.+?)\.)??((?:service_)?p\d+\.\d+|\w+)\s*([<>=!]+)\s*(\S.*?)\s*$`)
	percentileName = regexp.MustCompile(`^p(?:(100|\d\d?(?:\.\d+)?)|99(\d+))$`)
)

func (r *reader) threshold(t plan.Text, p *plan.Phase, ops []opSource) plan.Threshold {
	m := thresholdRule.FindStringSubmatch(t.Value)
	if m == nil {
		r.failAt(t.Offset, "a threshold is '[op.]metric < value', or the same with <=, > or >=, unlike '%s'", t.Value)
		return plan.Threshold{}
	}
	metric, comparison := m[2], m[3]
	th := plan.Threshold{Rule: strings.TrimSpace(t.Value), Op: m[1], Above: comparison[0] == '>', OrEqual: len(comparison) > 1}
	if !slices.Contains([]string{"<", "<=", ">", ">="}, comparison) {
		meant, help := "<=", ""
		if metric == "rate" || comparison == "=>" {
			meant = ">="
		}
		if strings.Trim(comparison, "=") == "" || comparison == "=<" || comparison == "=>" {
			help = "; write '" + strings.Replace(th.Rule, comparison, meant, 1) + "'"
		}
		r.failAt(t.Offset, "a threshold compares with <, <=, > or >=, not '%s'%s", comparison, help)
	}
	if r.gaugeThreshold(&th, t.Offset, metric, m[4], p, ops) {
		return th
	}
	var names []string
	for _, op := range ops {
		names = append(names, op.name)
	}
	th.OnStanza = th.Op == plan.StanzaName && !slices.Contains(names, th.Op)
	if th.Op != "" && !th.OnStanza && !slices.Contains(names, th.Op) {
		r.failAt(t.Offset, "the phase has no op '%s'%s", th.Op, hint(th.Op, names))
	}
	limit, want := strings.ReplaceAll(m[4], " ", ""), ""
	var err error
	switch metric {
	case "errors":
		count, percent := strings.CutSuffix(limit, "%")
		if th.Metric = plan.ErrorCount; percent {
			th.Metric = plan.ErrorPercent
		}
		th.Limit, err = numeral.ParseAmount(count)
		want = "a count or a percentage"
	case "rate":
		th.Limit, err = numeral.ParseAmount(strings.TrimSuffix(limit, "/s"))
		th.Metric, want = plan.AchievedRate, "a number of ops a second"
	default:
		name, service := strings.CutPrefix(metric, "service_")
		if service {
			th.Metric = plan.ServiceTime
		}
		if th.Percentile = percentile(name); th.Percentile == 0 {
			r.failAt(t.Offset, "unknown metric '%s'; there are: a percentile such as p50, p95 or p99.9; max; "+
				"either after 'service_'; errors; rate%s", metric, r.gaugeHint(p, ops))
		}
		var d time.Duration
		d, err = time.ParseDuration(limit)
		th.Limit, want = float64(d)/float64(time.Millisecond), "a time such as 50ms"
	}
	if err != nil || th.Limit < 0 {
		r.failAt(t.Offset, "the limit of '%s' must be %s, not '%s'", metric, want, m[4])
	}
	return th
}

// percentile reads max, p95, p99.9 or p999, which is the same. It gives 0 for any other name.
func percentile(name string) float64 {
	m := percentileName.FindStringSubmatch(name)
	switch {
	case name == "max":
		return 100
	case m == nil:
		return 0
	case m[1] == "":
		m[1] = "99." + m[2]
	}
	percent, _ := strconv.ParseFloat(m[1], 64) // The pattern lets only numbers through.
	return percent
}
