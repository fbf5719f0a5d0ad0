package workload

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

var (
	// thresholdRule takes as little as it can for the op, so that p99.9 is a metric.
	thresholdRule  = regexp.MustCompile(`^\s*(?:(.+?)\.)??((?:service_)?p\d+\.\d+|\w+)\s*([<>=!]+)\s*(\S.*?)\s*$`)
	percentileName = regexp.MustCompile(`^p(?:(100|\d\d?(?:\.\d+)?)|99(\d+))$`)
)

func (l *loader) threshold(t Text, ops []opSource) Threshold {
	m := thresholdRule.FindStringSubmatch(t.Value)
	if m == nil {
		l.failAt(t.Offset, "a threshold is '[op.]metric < value', or the same with <=, > or >=, unlike '%s'", t.Value)
		return Threshold{}
	}
	metric, comparison := m[2], m[3]
	th := Threshold{Rule: strings.TrimSpace(t.Value), Op: m[1], Above: comparison[0] == '>', OrEqual: len(comparison) > 1}
	if !slices.Contains([]string{"<", "<=", ">", ">="}, comparison) {
		meant, advice := "<=", ""
		if metric == "rate" || comparison == "=>" {
			meant = ">="
		}
		if strings.Trim(comparison, "=") == "" || comparison == "=<" || comparison == "=>" {
			advice = "; write '" + strings.Replace(th.Rule, comparison, meant, 1) + "'"
		}
		l.failAt(t.Offset, "a threshold compares with <, <=, > or >=, not '%s'%s", comparison, advice)
	}
	var names []string
	for _, op := range ops {
		names = append(names, op.name)
	}
	if th.Op != "" && !slices.Contains(names, th.Op) {
		l.failAt(t.Offset, "the phase has no op '%s'%s", th.Op, hint(th.Op, names))
	}
	limit, ok, want := strings.ReplaceAll(m[4], " ", ""), false, ""
	switch metric {
	case "errors":
		count, percent := strings.CutSuffix(limit, "%")
		if th.Metric = ErrorCount; percent {
			th.Metric = ErrorPercent
		}
		th.Limit, ok = amount(count)
		want = "a count or a percentage"
	case "rate":
		th.Limit, ok = amount(strings.TrimSuffix(limit, "/s"))
		th.Metric, want = AchievedRate, "a number of ops a second"
	default:
		name, service := strings.CutPrefix(metric, "service_")
		if service {
			th.Metric = ServiceTime
		}
		if th.Percentile = percentile(name); th.Percentile == 0 {
			l.failAt(t.Offset, "unknown metric '%s'; there are: a percentile such as p50, p95 or p99.9; max; "+
				"either after 'service_'; errors; rate", metric)
		}
		d, err := time.ParseDuration(limit)
		th.Limit, ok, want = float64(d)/float64(time.Millisecond), err == nil && d >= 0, "a time such as 50ms"
	}
	if !ok {
		l.failAt(t.Offset, "the limit of '%s' must be %s, not '%s'", metric, want, m[4])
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
