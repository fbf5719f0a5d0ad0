package workload

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	defaultRetries = 3
	maxTries       = 1_000_000
)

type rule struct {
	pattern    *regexp.Regexp
	stop, warn bool
}

// Policy says what follows the op's final error of that name. Every error is counted, and one that no rule matches
// stops the phase.
func (op *Op) Policy(errorName string) (stop, warn bool) {
	for _, r := range op.policy {
		if r.pattern.MatchString(errorName) {
			return r.stop, r.warn
		}
	}
	return true, false
}

var retryVerb = regexp.MustCompile(`^retry(?:\((\d{1,6})\))?$`)

// policy reads "pattern,pattern:verb,verb;...", and the tries that its retry verbs ask for.
func (l *loader) policy(t Text) ([]rule, int) {
	var rs []rule
	tries := 1
	for text := range strings.SplitSeq(t.Value, ";") {
		if strings.TrimSpace(text) == "" {
			continue
		}
		colon := strings.LastIndexByte(text, ':')
		var stop, warn bool
		for verb := range strings.SplitSeq(text[colon+1:], ",") {
			switch verb = strings.TrimSpace(verb); verb {
			case "stop":
				stop = true
			case "warn", "error":
				warn = true
			case "ignore", "counter", "count":
			default:
				m := retryVerb.FindStringSubmatch(verb)
				if m == nil {
					l.failAt(t.Offset, "unknown error action '%s'%s", verb, hint(verb, []string{"stop", "warn", "error", "ignore", "counter", "retry"}))
					continue
				}
				retries, err := strconv.Atoi(m[1])
				if err != nil {
					retries = defaultRetries
				}
				tries = max(tries, retries+1)
			}
		}
		for source := range strings.SplitSeq(text[:max(colon, 0)], ",") {
			pattern, err := regexp.Compile(strings.TrimSpace(source))
			if err != nil {
				l.failAt(t.Offset, "in 'errors': %w", err)
			}
			rs = append(rs, rule{pattern, stop, warn})
		}
	}
	return rs, tries
}

var thresholdRule = regexp.MustCompile(`^\s*(?:(.+)\.)?(\w+)\s*([<>])\s*([^=\s].*?)\s*$`)

func (l *loader) threshold(t Text, ops []opSource) Threshold {
	m := thresholdRule.FindStringSubmatch(t.Value)
	if m == nil {
		l.failAt(t.Offset, "a threshold is '[op.]metric < value', or the same with '>', unlike '%s'", t.Value)
		return Threshold{}
	}
	th := Threshold{Rule: strings.TrimSpace(t.Value), Op: m[1], Metric: m[2], Above: m[3] == ">"}
	var names []string
	for _, op := range ops {
		names = append(names, op.name)
	}
	if th.Op != "" && !slices.Contains(names, th.Op) {
		l.failAt(t.Offset, "the phase has no op '%s'%s", th.Op, hint(th.Op, names))
	}
	metrics := []string{"errors", "rate"}
	for _, metric := range []string{"p50", "p90", "p99", "p999", "max"} {
		metrics = append(metrics, metric, "service_"+metric)
	}
	limit, ok, want := strings.ReplaceAll(m[4], " ", ""), false, ""
	switch {
	case !slices.Contains(metrics, th.Metric):
		l.failAt(t.Offset, "unknown metric '%s'%s", th.Metric, hint(th.Metric, metrics))
	case th.Metric == "errors":
		limit, th.Percent = strings.CutSuffix(limit, "%")
		th.Limit, ok = amount(limit)
		want = "a count or a percentage"
	case th.Metric == "rate":
		th.Limit, ok = amount(strings.TrimSuffix(limit, "/s"))
		want = "a number of ops a second"
	default:
		d, err := time.ParseDuration(limit)
		th.Limit, ok, want = float64(d)/float64(time.Millisecond), err == nil && d >= 0, "a time such as 50ms"
	}
	if !ok {
		l.failAt(t.Offset, "the limit of '%s' must be %s, not '%s'", th.Metric, want, m[4])
	}
	return th
}
