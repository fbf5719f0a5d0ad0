// Package report has the figures of a workload's run, and writes them as a summary, as JSON or as a page.
//
// A [Report] is what a run gives at its end, and what [ReadJSON] reads back from any release. A [Status] is a phase so
// far, and a [Total] is an op over all its phases' executions, for metrics. [Compare] holds one report against another.
package report

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/pdrun/pdrun/scopetree"
)

// Report is a run's figures.
type Report struct {
	// Workload is the name of the run. Params has the workload's params and overrides by name, with secrets masked.
	Workload string    `json:"workload,omitempty"`
	Started  time.Time `json:"started,omitzero"`
	Params   Coords    `json:"params,omitempty"`
	// Shard is set in a part, which is the report of one shard. Merged is set in a report that was made of parts.
	Shard  *Shard  `json:"shard,omitempty"`
	Merged *Merged `json:"merged,omitempty"`
	// Error is the first line of the error that ended the run, if one did.
	Error       string   `json:"error,omitempty"`
	Interrupted bool     `json:"interrupted"`
	Phases      []*Phase `json:"phases"`
	// Replay says that the last phase ran only one cycle.
	Replay bool `json:"replay,omitempty"`
	// NotRun counts the phases that the run did not reach.
	NotRun int `json:"not_run"`
	// Searches has the result of each search, whose steps are among the phases.
	Searches []Search `json:"searches,omitempty"`
}

// Held says whether every phase that ran held, and every search found a rate. The steps of a search may miss. A gate must
// also check that the run gave no error, and was not interrupted. Of a part, it says nothing about thresholds.
func (r *Report) Held() bool {
	return !slices.ContainsFunc(r.Phases, func(p *Phase) bool { return !p.SearchStep && !p.Held() }) &&
		!slices.ContainsFunc(r.Searches, func(s Search) bool { return s.Complete && s.Rate == 0 })
}

// Phase is one execution of a phase, without its warm-up.
type Phase struct {
	Name        string `json:"name"`
	Coords      Coords `json:"coords"`
	Concurrency int    `json:"concurrency"`
	// Started is when the warm-up ended, which the timeline counts from.
	Started time.Time `json:"started,omitzero"`
	// Complete says that the phase was not cut short by an error or an interrupt.
	Complete bool `json:"complete"`
	// Stopped says why the phase ended early, if a rule, its timeout or the phases beside it ended it.
	Stopped string `json:"stopped,omitempty"`
	// SearchStep marks a step of a search, which may miss without failing the run.
	SearchStep bool `json:"search_step,omitempty"`
	// Warnings lists what was asked of the phase while it ran, and was not done.
	Warnings []string `json:"warnings,omitempty"`
	// TargetRate is the mean of the rates that were aimed at, or 0 without pacing. Behind says that it was not reached.
	TargetRate float64 `json:"target_rate"`
	Behind     bool    `json:"behind"`
	// Seconds is what the rates are taken over: the scheduled time if a paced phase kept up, or else the time it took.
	Seconds float64 `json:"seconds"`
	// Workers is how many workers shared the phase, or 0 if it was local. MayHaveRunTwice counts the ops that a lost
	// worker had not reported, and that were given to another.
	Workers         int    `json:"workers,omitempty"`
	MayHaveRunTwice uint64 `json:"may_have_run_twice,omitempty"`
	// Sharing is empty unless the run was cut into shards.
	Sharing Sharing `json:"sharing,omitempty"`
	// Restarts counts the times that a fiber was restarted after a panic. The summary and the page warn of them.
	Restarts uint64 `json:"restarts"`
	// Figures are those of all the ops together.
	Figures
	// Stanza is nil unless the phase is ordered. It counts stanzas where Figures counts ops, and one fails if an op of it
	// does. Its service time is the sum of its ops', which leaves out think time.
	Stanza *Figures `json:"stanza,omitempty"`
	// Gauges are the phase's own. Those of its ops are in Ops.
	Gauges []Gauge `json:"gauges,omitempty"`
	// Thinks says that some op has a delay.
	Thinks     bool      `json:"thinks,omitempty"`
	Thresholds []Verdict `json:"thresholds"`
	// Faults says why the phase does not pass, besides its thresholds: it was stopped, ops were missed or cancelled, or
	// none succeeded.
	Faults   []string   `json:"faults,omitempty"`
	Ops      []Op       `json:"ops"`
	Timeline []Interval `json:"timeline"`
	// Tally is set in a part. It has the histograms and the rules that a merge needs, in a form that only pdrun reads.
	Tally json.RawMessage `json:"tally,omitempty"`
}

// Held says whether the phase has no fault, and every threshold held.
func (p *Phase) Held() bool {
	return len(p.Faults) == 0 && !slices.ContainsFunc(p.Thresholds, func(v Verdict) bool { return !v.Held })
}

func (p *Phase) title() string { return titleOf(p.Name, p.Coords) }

func titleOf(name string, coords Coords) string {
	if len(coords) == 0 {
		return name
	}
	return name + " [" + coords.String() + "]"
}

// Figures are the counts and times of an op, or of a whole phase.
type Figures struct {
	// Count is the ops that ran, failed ones included. Errors is those that failed, and those that were missed.
	Count  uint64 `json:"count"`
	Errors uint64 `json:"errors"`
	// Missed is the ops that were scheduled but never sent, and Skipped those whose condition did not hold, or whose
	// ordered stanza had failed. Of batches, both count rows.
	Missed  uint64 `json:"missed"`
	Skipped uint64 `json:"skipped"`
	// Rows is one for each op that succeeded or, for a batch, the rows that it stored.
	Rows uint64 `json:"rows"`
	// Retries is the attempts after each op's first. They count neither as ops nor as errors.
	Retries uint64 `json:"retries"`
	// Polls is the times that an op was repeated because the condition of its poll did not hold yet. They are no ops either.
	Polls   uint64  `json:"polls,omitempty"`
	Traffic Traffic `json:"traffic,omitzero"`
	// AchievedRate is the ops that ran in a second. As in the target, a batch that succeeded counts as its rows.
	AchievedRate float64 `json:"achieved_rate"`
	// Response runs from an op's scheduled start, and Service from its actual start. Both include failures.
	Response Latency `json:"response_ms"`
	Service  Latency `json:"service_ms"`
	// Curve gives both times at many more percentiles, in rising order.
	Curve []Percentile `json:"curve,omitempty"`
}

// Op is the figures of one op of a phase.
type Op struct {
	Name string `json:"name"`
	Figures
	// Gauges are the op's scores and metrics.
	Gauges []Gauge `json:"gauges,omitempty"`
	// ErrorsByName has missed ops under "Missed". Past 32 names, errors add up under "(other)".
	ErrorsByName map[string]uint64 `json:"errors_by_name"`
	// Failures has the first failure of each name, in the order of their cycles.
	Failures []Failure `json:"failures,omitempty"`
}

// Failure is what it takes to replay a failed op. The message is free of the workload's secrets.
type Failure struct {
	Name    string `json:"name"`
	Cycle   uint64 `json:"cycle"`
	Message string `json:"message"`
}

// Latency is in milliseconds. Max is exact, and the percentiles are at most 0.1% or a microsecond too high.
type Latency struct {
	P50  float64 `json:"p50"`
	P90  float64 `json:"p90"`
	P99  float64 `json:"p99"`
	P999 float64 `json:"p999"`
	Max  float64 `json:"max"`
}

// Percentile is the times, in milliseconds, that a percentage of ops stayed within.
type Percentile struct {
	Percent  float64 `json:"percent"`
	Response float64 `json:"response_ms"`
	Service  float64 `json:"service_ms"`
}

// Coords are the values of the sweeps around a phase, outermost first. In JSON they are an object.
type Coords []Coord

// Coord is a sweep's variable, and its value in display form.
type Coord struct{ Name, Value string }

// CoordsOf gives iteration values, outermost first, as text that has been through redact.
func CoordsOf(values []scopetree.Coordinate, redact func(string) string) (c Coords) {
	for _, v := range values {
		c = c.With(v.Name, redact(v.Value.String()))
	}
	return c
}

// With adds an innermost coordinate, which hides any of the same name.
func (c Coords) With(name, value string) Coords {
	return append(slices.DeleteFunc(slices.Clone(c), func(outer Coord) bool { return outer.Name == name }), Coord{name, value})
}

// String gives the pairs as "a=1, b=2".
func (c Coords) String() string {
	pairs := make([]string, len(c))
	for i, coord := range c {
		pairs[i] = coord.Name + "=" + coord.Value
	}
	return strings.Join(pairs, ", ")
}

// Verdict says whether a threshold held.
type Verdict struct {
	Rule string `json:"rule"`
	Held bool   `json:"held"`
	// Measured is nil if there were no samples. Its Unit is "ms", "%", "errors", "ops/s", or "gauge" for a figure of one.
	Measured *float64 `json:"measured"`
	Unit     string   `json:"unit,omitempty"`
	// Op names the op that did worst, where a latency must hold for each of several.
	Op string `json:"op,omitempty"`
}

// Interval is a second of a phase. A phase of more than 2,048 seconds has longer ones, and where two were joined
// afterwards, each percentile is the higher of the two. An op counts where it ended, so a missed op counts nowhere.
type Interval struct {
	// Start is in seconds after the warm-up.
	Start   float64 `json:"start"`
	Seconds float64 `json:"seconds"`
	Count   uint64  `json:"count"`
	Errors  uint64  `json:"errors"`
	// Rate counts as [Figures.AchievedRate] does.
	Rate float64 `json:"rate"`
	// TargetRate is the mean rate that was aimed at. It is 0 without pacing, and once the phase's duration is over.
	TargetRate float64 `json:"target_rate"`
	Response   Latency `json:"response_ms"`
}
