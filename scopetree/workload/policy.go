package workload

import (
	"regexp"
	"strconv"
	"strings"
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
