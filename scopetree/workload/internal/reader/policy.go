package reader

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

const (
	defaultRetries = 3
	maxTries       = 1_000_000
)

// setTries lets every error have that many attempts, whatever the rules say. Given 0, it leaves them to say.
func setTries(op *plan.Op, tries int) {
	if tries == 0 {
		return
	}
	op.Rules = append(op.Rules, plan.Rule{Pattern: regexp.MustCompile(""), Stop: true})
	for i := range op.Rules {
		op.Rules[i].Tries = tries
	}
}

// defaultPolicy is for the next op of the phase. Its errors stop the run unless a threshold will judge them.
func defaultPolicy(p *plan.Phase, name string, taken map[string]bool) string {
	if taken[name] {
		name = "" // The op will get another name, so a threshold on this one is not about it.
	}
	if p.JudgesErrors(name) {
		return "counter"
	}
	return "warn,stop"
}

var retryVerb = regexp.MustCompile(`^retry(?:\((\d{1,6})\))?$`)

// policy reads "pattern,pattern:verb,verb;...". A rule that only retries does not say what follows the last attempt, so it
// gets the default's verbs too.
func (r *reader) policy(t plan.Text, defaultVerbs string) []plan.Rule {
	var rules []plan.Rule
	for text := range strings.SplitSeq(t.Value, ";") {
		if strings.TrimSpace(text) == "" {
			continue
		}
		colon := strings.LastIndexByte(text, ':')
		var rule plan.Rule
		verbs := strings.Split(text[colon+1:], ",")
		if !slices.ContainsFunc(verbs, func(verb string) bool { return !retryVerb.MatchString(strings.TrimSpace(verb)) }) {
			verbs = append(verbs, strings.Split(defaultVerbs, ",")...)
		}
		for _, verb := range verbs {
			switch verb = strings.TrimSpace(verb); verb {
			case "stop":
				rule.Stop = true
			case "warn", "error":
				rule.Warn = true
			case "ignore":
				rule.Ignore = true
			case "counter", "count":
			default:
				m := retryVerb.FindStringSubmatch(verb)
				if m == nil {
					r.failAt(t.Offset, "unknown error action '%s'%s", verb, hint(verb, []string{"stop", "warn", "error", "ignore", "counter", "retry"}))
					continue
				}
				retries, err := strconv.Atoi(m[1])
				if err != nil {
					retries = defaultRetries
				}
				rule.Tries = max(rule.Tries, retries+1)
			}
		}
		for _, source := range splitPatterns(text[:max(colon, 0)]) {
			pattern, err := regexp.Compile(strings.TrimSpace(source))
			if err != nil {
				r.failAt(t.Offset, "in 'errors': %w", err)
			}
			rule.Pattern = pattern
			rules = append(rules, rule)
		}
	}
	return rules
}

// splitPatterns parts a list at its commas, but not at that of a repetition such as {1,3}.
func splitPatterns(list string) (patterns []string) {
	for part := range strings.SplitSeq(list, ",") {
		if last := len(patterns) - 1; last >= 0 && strings.Count(patterns[last], "{") > strings.Count(patterns[last], "}") {
			patterns[last] += "," + part
		} else {
			patterns = append(patterns, part)
		}
	}
	return patterns
}
