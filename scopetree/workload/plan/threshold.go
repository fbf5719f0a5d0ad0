package plan

import "slices"

// StanzaName is what rules call the stanzas of an ordered phase.
const StanzaName = "stanza"

// Threshold is a rule such as "profile.p99 < 50ms".
type Threshold struct {
	// Rule is the text, with its params filled in.
	Rule string
	// Op is empty for a rule on the whole phase.
	Op string
	// OnStanza says that Op is [StanzaName], and that no op has that name.
	OnStanza bool
	Metric   Metric
	// Gauge names the one that a GaugeFigure is of. Figure is mean, min, max, sum, count, last, a percentile, or empty for
	// the one that the gauge's kind stands for.
	Gauge, Figure string
	// Percentile goes with the two times, and with a gauge. It is above 0, and 100 is the maximum.
	Percentile float64
	// The metric must be below the limit, or above it if Above is set. OrEqual lets it equal the limit too.
	Above, OrEqual bool
	Limit          float64
}

// Metric is what a threshold measures.
type Metric uint8

// The metrics. The times are in milliseconds, and AchievedRate is in ops a second.
const (
	ResponseTime Metric = iota
	ServiceTime
	ErrorCount
	ErrorPercent
	AchievedRate
	GaugeFigure
)

// OnErrors reports whether the rule is about errors.
func (t Threshold) OnErrors() bool { return t.Metric == ErrorCount || t.Metric == ErrorPercent }

// JudgesErrors reports whether one of the phase's thresholds or stop rules is on the errors of the op with that name.
func (p *Phase) JudgesErrors(op string) bool {
	judges := func(t Threshold) bool { return t.OnErrors() && (t.Op == "" || t.OnStanza || t.Op == op) }
	return slices.ContainsFunc(p.Thresholds, judges) ||
		slices.ContainsFunc(p.StopRules, func(rule StopRule) bool { return judges(rule.Threshold) })
}
