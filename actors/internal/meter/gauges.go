package meter

import (
	"math"
	"slices"

	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// maxTotalGauges is how many gauges the totals have among all ops. Later ones are left out, since no sum of them would mean anything.
const maxTotalGauges = 1000

// gauges are the figures of an op's gauges, in the order of its plan and without their names. Those at the end may be missing.
type gauges []report.Gauge

func (all *gauges) at(i int) *report.Gauge {
	if missing := i + 1 - len(*all); missing > 0 {
		*all = append(*all, make(gauges, missing)...)
	}
	return &(*all)[i]
}

// record passes over a NaN, which stands for no value.
func (all *gauges) record(of []plan.Gauge, values []float64, cycle uint64) {
	for i, v := range values {
		if !math.IsNaN(v) {
			all.at(i).Record(v, cycle, of[i].Kind.HasPercentiles())
		}
	}
}

func (all *gauges) add(more gauges) {
	for i, g := range more {
		if g.Count > 0 {
			all.at(i).Merge(g)
		}
	}
}

// named gives a copy for the report, with a gauge for each that was declared.
func (all gauges) named(of []plan.Gauge) (list []report.Gauge) {
	for i, declared := range of {
		named := report.Gauge{Name: declared.Name, Kind: string(declared.Kind), Unit: declared.Unit}
		if i < len(all) {
			g := all[i]
			named.Cell = g.Cell
			named.Merge(report.Gauge{Count: g.Count, Sum: g.Sum, Min: g.Min, Max: g.Max, Last: g.Last, LastCycle: g.LastCycle, Bins: g.Bins})
		}
		list = append(list, named)
	}
	return list
}

// RecordGauges takes a value for each of an op's first gauges. A NaN stands for none.
func (s *Shard) RecordGauges(op int, of []plan.Gauge, values []float64, cycle uint64) {
	s.mu.Lock()
	s.ops[op].gauges.record(of, values, cycle)
	s.mu.Unlock()
}

// RecordGauges takes the values of the phase's own gauges and of their labels, once. They are no part of what Drain gives.
func (m *Meter) RecordGauges(values []float64, labels []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for i, g := range m.spec.Phase.Gauges {
		for _, l := range g.Cell {
			m.own.at(i).Cell, labels = m.own.at(i).Cell.With(l.Name, m.spec.Redact(labels[0])), labels[1:]
		}
	}
	if m.own.record(m.spec.Phase.Gauges, values, 0); m.totals != nil {
		m.totals.addGauges(m.spec.Workload, m.spec.Phase.Name, "", m.spec.Phase.Gauges, m.own)
	}
}

func (m *Meter) invalidGauges(ops []delta) bool {
	for i, d := range ops {
		declared := 0
		if i < len(m.spec.Phase.Ops) {
			declared = len(m.spec.Phase.Ops[i].Gauges)
		}
		if len(d.Gauges) > declared || slices.ContainsFunc(d.Gauges, func(g report.Gauge) bool { return g.Count > maxCount || g.Min > g.Max }) {
			return true
		}
	}
	return false
}

func (t *Totals) addGauges(workload, phase, op string, of []plan.Gauge, values gauges) {
	if len(of) == 0 {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	total := t.find([3]string{label(workload), label(phase), label(op)})
	for _, g := range values.named(of) {
		g.Bins, g.Cell, g.LastCycle = nil, nil, 0 // Each execution counts its cycles anew, so the last is the latest to arrive.
		if at := slices.IndexFunc(total.Gauges, func(kept report.Gauge) bool { return kept.Name == g.Name }); at >= 0 {
			total.Gauges[at].Merge(g)
		} else if t.gauges < maxTotalGauges {
			total.Gauges, t.gauges = append(total.Gauges, g), t.gauges+1
		}
	}
}

// gaugeSubjects lists the gauges that a rule is held against: that of its op, or else every one of its name.
func gaugeSubjects(p *report.Phase, rule plan.Threshold) (all []subject) {
	add := func(op string, f *report.Figures, among []report.Gauge) {
		for i := range among {
			if among[i].Name == rule.Gauge && (rule.Op == "" || rule.Op == op) {
				all = append(all, subject{name: op, Figures: f, gauge: &among[i]})
			}
		}
	}
	add("", &p.Figures, p.Gauges)
	for i := range p.Ops {
		add(p.Ops[i].Name, &p.Ops[i].Figures, p.Ops[i].Gauges)
	}
	return all
}

func figureOf(g *report.Gauge, rule plan.Threshold) float64 {
	switch rule.Figure {
	case "":
		return g.Value()
	case "mean":
		return g.Mean()
	case "min":
		return g.Min
	case "max":
		return g.Max
	case "sum":
		return g.Sum
	case "count":
		return float64(g.Count)
	case "last":
		return g.Last
	default:
		return g.At(rule.Percentile)
	}
}
