package reader

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/pdrun/pdrun/kernel/link/stanza/outline"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

var (
	boundGauge  = regexp.MustCompile(`(?s)^(\w+)\s*:=\s*(\S.*)$`)
	gaugeFormat = regexp.MustCompile(`^(?:[#0]+|[#0]*\.([#0]{1,15}))$`)
)

// opGauges gives an op its scores and its metrics.
func (r *reader) opGauges(op *plan.Op, keys entries) {
	r.relevancy(op, keys)
	n := keys.get("metrics")
	op.Gauges = r.gauges(op.Gauges, n)
	for _, g := range op.Gauges {
		if g.Cell != nil {
			r.failAt(g.Cell[0].Value.Offset, "'cell' is not supported in the metric of an op; sweep the phase over its values")
		}
	}
	if !is(n, yaml.SequenceNode) {
		return
	}
	afterReply := append(r.takenBy(op), "body", "count", "ok", "status", "url", "headers")
	for _, item := range n.Content { // "name := value" is a binding too, unless it has to wait for the reply.
		t := r.condition(item)
		m := boundGauge.FindStringSubmatch(t.Value)
		switch {
		case m == nil:
		case r.writable[m[1]]:
			r.fail(item, "the metric '%s' would bind a name that a shared wire or an extern has; give it another", m[1])
		case !slices.ContainsFunc(outline.OfCondition(m[2]).Reads, func(name string) bool { return slices.Contains(afterReply, name) }):
			op.Bindings = r.joined(op.Bindings, t)
		}
	}
}

// takenBy names the wires that an op gets from its reply.
func (r *reader) takenBy(op *plan.Op) []string {
	names := slices.Clone(r.outlineOf(op.Result.Value).Names())
	for _, c := range op.AllCaptures() {
		names = append(names, c.Wire)
	}
	return names
}

// phaseGauges reads the metrics that a phase records at its end.
func (r *reader) phaseGauges(p *plan.Phase, es entries) {
	p.Gauges = r.gauges(nil, es.get("metrics"))
	dimensions := r.members(es.get("dimensions"), "'dimensions'")
	for _, g := range p.Gauges {
		for _, label := range g.Cell {
			if !slices.ContainsFunc(dimensions, func(e entry) bool { return e.name == label.Name }) {
				r.failAt(label.Value.Offset, "the phase's 'dimensions' do not have '%s'; add '%[1]s: str'", label.Name)
			}
		}
	}
	for _, t := range p.Readings() {
		if slices.Contains(outline.OfCondition(t.Value).Reads, "cycle") {
			r.failAt(t.Offset, "'cycle' belongs to an op, so a metric of the phase cannot read it; put the metric in an op")
		}
	}
}

// gauges adds those of 'metrics': a wire, a list of wires and bindings, or a map from a name to a value or its settings.
func (r *reader) gauges(all []plan.Gauge, n *yaml.Node) []plan.Gauge {
	add := func(at *yaml.Node, g plan.Gauge) {
		switch {
		case !identifier.MatchString(g.Name):
			r.fail(at, "a metric's name is letters, digits and underscores, unlike '%s'; to name a value, write 'name: value' in a map", g.Name)
		case isOwnMetric(g.Name):
			r.fail(at, "a metric cannot be called '%s', which thresholds have for a figure of every op", g.Name)
		case slices.ContainsFunc(all, func(other plan.Gauge) bool { return other.Name == g.Name }):
			r.fail(at, "there are two metrics called '%s'", g.Name)
		}
		all = append(all, g)
	}
	if is(n, yaml.MappingNode) {
		for _, e := range r.members(n, "'metrics'") {
			add(e.key, r.gauge(e))
		}
		return all
	}
	for _, item := range items(n) {
		g := plan.Gauge{Kind: plan.Level, Value: r.condition(item)}
		g.Name = g.Value.Value
		if m := boundGauge.FindStringSubmatch(g.Name); m != nil {
			g.Name, g.Value = m[1], plan.Text{Value: m[2], Offset: g.Value.Offset + len(m[0]) - len(m[2])}
		}
		add(item, g)
	}
	return all
}

func (r *reader) gauge(e entry) plan.Gauge {
	es := entries{{"value", e.key, e.value}}
	if is(e.value, yaml.MappingNode) && !isBareHole(e.value) {
		es = r.only(e.value, "the metric '"+e.name+"'", "value", "kind", "unit", "format", "family", "cell")
	}
	kind := r.text(es.get("kind"))
	g := plan.Gauge{
		Name: cmp.Or(r.text(es.get("family")).Value, e.name), Unit: r.text(es.get("unit")).Value, Value: r.condition(es.get("value")),
		Kind: cmp.Or(plan.GaugeKind(strings.ToLower(kind.Value)), plan.Level),
	}
	for _, label := range r.members(es.get("cell"), "'cell'") {
		if isNull(label.value) {
			r.fail(label.key, "the label '%s' needs a value", label.name)
		}
		g.Cell = append(g.Cell, plan.Label{Name: label.name, Value: r.condition(label.value)})
	}
	if g.Value.Value == "" {
		r.fail(e.key, "the metric '%s' needs a 'value'", e.name)
	}
	if !slices.Contains([]plan.GaugeKind{plan.Level, plan.Counter, plan.Histogram}, g.Kind) {
		r.failAt(kind.Offset, "the 'kind' of a metric is gauge, counter or histogram, not '%s'", kind.Value)
	}
	if n := es.get("format"); n != nil {
		if m := gaugeFormat.FindStringSubmatch(r.text(n).Value); m != nil {
			g.Scale = math.Pow10(len(m[1]))
		} else {
			r.fail(n, `the 'format' of a metric shows the decimals to round to, as "#.##" does with its quotes, unlike '%s'`, n.Value)
		}
	}
	return g
}

// gatherGauges notes the names that the texts of 'metrics' or 'relevancy' bind and read.
func (r *reader) gatherGauges(n *yaml.Node, note func(outline.Outline)) {
	for _, member := range n.Content {
		r.gatherGauges(member, note)
	}
	if boundGauge.MatchString(n.Value) {
		note(r.outlineOf(n.Value))
	} else if n.Value != "" {
		note(outline.OfCondition(n.Value))
	}
}
