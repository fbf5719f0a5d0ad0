package plan

import (
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link/stanza"
)

// Gauge is a named number that an op records after each success, or a phase at its end.
type Gauge struct {
	Name, Unit string
	Kind       GaugeKind
	// Value is a Polydat expression. It is empty for a Score, whose Name says which.
	Value Text
	// Scale, unless it is 0, is the power of ten to whose inverse each value is rounded.
	Scale float64
	// Cell has the labels of a phase's own gauge.
	Cell []Label
}

// Label is a name, and the Polydat expression that gives its value.
type Label struct {
	Name  string
	Value Text
}

// GaugeKind says how the values of a gauge are summed up.
type GaugeKind string

// The kinds. A Counter stands for its sum and the others for their mean. A Score is from a Relevancy.
const (
	Level     GaugeKind = "gauge"
	Counter   GaugeKind = "counter"
	Histogram GaugeKind = "histogram"
	Score     GaugeKind = "score"
)

// HasPercentiles reports whether the spread of the values is kept.
func (k GaugeKind) HasPercentiles() bool { return k == Histogram || k == Score }

// The scores of a Relevancy.
const (
	Recall           = "recall"
	Precision        = "precision"
	F1               = "f1"
	ReciprocalRank   = "reciprocal_rank"
	AveragePrecision = "average_precision"
	NDCG             = "ndcg"
)

// Relevancy holds the ids in a reply against those that should be there. The scores are the first of the op's gauges.
type Relevancy struct {
	// Actual is where the ids are, as it was written, and Path leads to them in the body.
	Actual string
	Path   []string
	// Wire, if set, is the op's capture or result of that name. If it holds a list, that takes the place of Path.
	Wire Text
	// Expected gives the true ids, nearest first, and K how many of them count. R, if set, is the number of ids that a reply
	// must have, all of which count. Otherwise its first K do.
	Expected, K, R Text
	Scores         int
}

// Readings lists what is evaluated for the op's gauges, in the order of the program's handles: of a Relevancy, Expected, K,
// and those of R and Wire that are set; then the value of each other gauge.
func (op *Op) Readings() (all []Text) {
	add := func(texts ...Text) {
		for _, t := range texts {
			if t.Value != "" {
				all = append(all, t)
			}
		}
	}
	if r := op.Relevancy; r != nil {
		add(r.Expected, r.K, r.R, r.Wire)
	}
	for _, g := range op.Gauges {
		add(g.Value)
	}
	return all
}

// PhaseStart is the wire that gives a phase's own gauges its start, in milliseconds since 1970.
const PhaseStart = "phase_start"

// Readings lists what is evaluated for the phase's own gauges: their values, and then their labels.
func (p *Phase) Readings() (all []Text) {
	var labels []Text
	for _, g := range p.Gauges {
		all = append(all, g.Value)
		for _, label := range g.Cell {
			labels = append(labels, label.Value)
		}
	}
	return append(all, labels...)
}

// GaugeProgram is the program of a scope beneath the phase's that has its Readings.
func (p *Plan) GaugeProgram(phase *Phase) kernel.Option {
	var own parts
	for _, name := range append(figureWires(), PhaseStart) {
		own.add(stanza.Detail, name, Text{"u64", phase.Gauges[0].Value.Offset})
	}
	for _, t := range phase.Readings() {
		own.add(stanza.Reading, t.Value, t)
	}
	return p.program(stanza.Program{Parts: own, Numerals: p.SweptNumerals})
}
