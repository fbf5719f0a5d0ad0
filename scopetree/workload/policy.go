package workload

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	defaultRetries = 3
	maxTries       = 1_000_000
)

type rule struct {
	pattern            *regexp.Regexp
	stop, warn, ignore bool
	// tries counts the attempts that the rule's errors may get.
	tries int
}

// rule gives the first rule that matches an error's name. An error that none matches stops the run.
func (op *Op) rule(errorName string) rule {
	for _, r := range op.policy {
		if r.pattern.MatchString(errorName) {
			return r
		}
	}
	return rule{stop: true}
}

// Policy says what follows the op's final error of that name. Every error is counted, and one that no rule matches
// stops the phase.
func (op *Op) Policy(errorName string) (stop, warn bool) {
	r := op.rule(errorName)
	return r.stop, r.warn
}

// Ignores reports whether the op's policy says that errors of that name do not matter.
func (op *Op) Ignores(errorName string) bool {
	r := op.rule(errorName)
	return r.ignore && !r.stop
}

// TriesFor counts the attempts that the op may get while it fails with a retryable error of that name.
func (op *Op) TriesFor(errorName string) int { return cmp.Or(op.rule(errorName).tries, 1) }

// setTries lets every error have that many attempts, whatever the rules say. Given 0, it leaves them to say.
func (op *Op) setTries(tries int) {
	if tries == 0 {
		return
	}
	op.Tries, op.policy = tries, append(op.policy, rule{pattern: regexp.MustCompile(""), stop: true})
	for i := range op.policy {
		op.policy[i].tries = tries
	}
}

// JudgesErrors reports whether one of the phase's thresholds is on the errors of the op with that name.
func (p *Phase) JudgesErrors(op string) bool {
	return slices.ContainsFunc(p.Thresholds, func(t Threshold) bool {
		return (t.Metric == ErrorCount || t.Metric == ErrorPercent) && (t.Op == "" || t.Op == op)
	})
}

// defaultPolicy is for the next op of the phase. Its errors stop the run unless a threshold will judge them.
func (p *Phase) defaultPolicy(name string) string {
	if slices.ContainsFunc(p.Ops, func(op *Op) bool { return op.Name == name }) {
		name = "" // The op will get another name, so a threshold on this one is not about it.
	}
	if p.JudgesErrors(name) {
		return "counter"
	}
	return "warn,stop"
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
		var r rule
		for verb := range strings.SplitSeq(text[colon+1:], ",") {
			switch verb = strings.TrimSpace(verb); verb {
			case "stop":
				r.stop = true
			case "warn", "error":
				r.warn = true
			case "ignore":
				r.ignore = true
			case "counter", "count":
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
				r.tries = max(r.tries, retries+1)
				tries = max(tries, r.tries)
			}
		}
		for source := range strings.SplitSeq(text[:max(colon, 0)], ",") {
			pattern, err := regexp.Compile(strings.TrimSpace(source))
			if err != nil {
				l.failAt(t.Offset, "in 'errors': %w", err)
			}
			r.pattern = pattern
			rs = append(rs, r)
		}
	}
	return rs, tries
}
