package plan

import (
	"cmp"
	"regexp"
)

// Rule is what an op's key errors says of those whose names match a pattern.
type Rule struct {
	Pattern            *regexp.Regexp
	Stop, Warn, Ignore bool
	// Tries counts the attempts that the rule's errors may get.
	Tries int
}

// rule gives the first rule that matches an error's name. An error that none matches stops the run.
func (op *Op) rule(errorName string) Rule {
	for _, r := range op.Rules {
		if r.Pattern.MatchString(errorName) {
			return r
		}
	}
	return Rule{Stop: true}
}

// Policy says what follows the op's final error of that name. Every error is counted, and one that no rule matches
// stops the phase.
func (op *Op) Policy(errorName string) (stop, warn bool) {
	r := op.rule(errorName)
	return r.Stop, r.Warn
}

// Ignores reports whether the op's policy says that errors of that name do not matter.
func (op *Op) Ignores(errorName string) bool {
	r := op.rule(errorName)
	return r.Ignore && !r.Stop
}

// TriesFor counts the attempts that the op may get while it fails with a retryable error of that name.
func (op *Op) TriesFor(errorName string) int { return cmp.Or(op.rule(errorName).Tries, 1) }
