package report

import (
	"math"
	"slices"
	"strconv"
)

// scoreKind is that of the gauges of which it is known that more is better.
const scoreKind = "score"

type table struct {
	Header []string
	Rows   []row
}

// gauges lists those of the phase and of its ops. Where there are several ops, a gauge has its op's name before its own.
func (p *Phase) gauges() []Gauge {
	all := slices.Clone(p.Gauges)
	for _, op := range p.Ops {
		for _, g := range op.Gauges {
			if len(p.Ops) > 1 || slices.ContainsFunc(p.Gauges, func(own Gauge) bool { return own.Name == g.Name }) {
				g.Name = op.Name + "." + g.Name
			}
			all = append(all, g)
		}
	}
	return all
}

func (g *Gauge) title() string {
	if g.Unit == "" {
		return g.Name
	}
	return g.Name + " (" + g.Unit + ")"
}

// gaugeTable has a row for each gauge, and leaves out the columns that none of their kinds has.
func (r *Report) gaugeTable() (t table) {
	var all []Gauge
	for _, p := range r.Phases {
		for _, g := range p.gauges() {
			all = append(all, g)
			t.Rows = append(t.Rows, row{Name: p.title() + ": " + titleOf(g.title(), g.Cell), Cells: []string{strconv.FormatUint(g.Count, 10)}})
		}
	}
	t.Header = []string{"values"}
	column := func(name string, of func(*Gauge) float64, kinds ...string) {
		has := func(g Gauge) bool { return kinds == nil || slices.Contains(kinds, g.Kind) }
		if !slices.ContainsFunc(all, has) {
			return
		}
		t.Header = append(t.Header, name)
		for i, g := range all {
			cell := "-"
			if has(g) && g.Count > 0 {
				cell = reading(of(&g))
			}
			t.Rows[i].Cells = append(t.Rows[i].Cells, cell)
		}
	}
	column("mean", (*Gauge).Mean)
	column("min", func(g *Gauge) float64 { return g.Min })
	column("p50", func(g *Gauge) float64 { return g.At(50) }, "histogram", scoreKind)
	column("p99", func(g *Gauge) float64 { return g.At(99) }, "histogram", scoreKind)
	column("max", func(g *Gauge) float64 { return g.Max })
	column("last", func(g *Gauge) float64 { return g.Last }, "gauge")
	column("sum", func(g *Gauge) float64 { return g.Sum }, "counter")
	return t
}

// reading writes a gauge's figure to four digits. It takes more where it would pass for whole, as a recall of 0.99996 would.
func reading(v float64) string {
	if math.Abs(v) >= 1000 {
		return exact(math.Round(v))
	}
	digits := 4
	for short := rounded(v, digits); short != v && short == math.Trunc(short); short = rounded(v, digits) {
		digits++
	}
	return exact(rounded(v, digits))
}

// exact writes every digit, so that a figure that missed its limit never looks equal to it.
func exact(v float64) string {
	if size := math.Abs(v); size >= 1e21 || size < 1e-9 {
		return strconv.FormatFloat(v, 'g', -1, 64)
	}
	return strconv.FormatFloat(v, 'f', -1, 64)
}

// gaugeCharts sets each gauge of a sweep against the rate, and marks each step with its value of the swept coordinate.
func gaugeCharts(steps []*Phase, swept int) (charts []chart) {
	const mostCharts = 12
	gauges := steps[0].gauges()
	for _, first := range gauges[:min(len(gauges), mostCharts)] {
		l := line{Style: "c0"}
		var labels []string
		low, high := math.Inf(1), math.Inf(-1)
		for _, p := range steps {
			for _, g := range p.gauges() {
				if g.Name == first.Name && g.Count > 0 && swept < len(p.Coords) {
					l.add(p.AchievedRate, g.Value())
					l.Name, labels = "by "+p.Coords[swept].Name, append(labels, p.Coords[swept].Value)
					low, high = min(low, g.Value()), max(high, g.Value())
				}
			}
		}
		if len(labels) == 0 {
			continue
		}
		x := linear(1.05*extent([]line{l}).X, abbreviated)
		c := plot(first.title()+" against rate", "achieved ops a second", x, between(low, high), []line{l})
		c.Lines[0].mark(labels)
		charts = append(charts, c)
	}
	return charts
}

// mark puts a label beneath each dot, or above one at the foot of the plot. It leaves out a label that another would cover.
func (l *line) mark(labels []string) {
	const height, letter = 12, 7
	for i, dot := range l.Dots {
		m := mark{point{dot.X, math.Round(dot.Y) + height + 4}, labels[i]}
		if m.Y > plotBottom {
			m.Y -= 2 * height
		}
		if !slices.ContainsFunc(l.Marks, func(other mark) bool {
			return math.Abs(other.Y-m.Y) < height && math.Abs(other.X-m.X) < float64(letter*(len(m.Text)+len(other.Text)))/2
		}) {
			l.Marks = append(l.Marks, m)
		}
	}
}

// between is an axis with round ends around some values, which need not take in 0.
func between(low, high float64) (a axis) {
	low, high = min(max(low, -1e15), 1e15), min(max(high, -1e15), 1e15)
	if high-low <= 1e-6*max(math.Abs(high), 1) {
		low, high = min(low, 0), max(high, 0)
	}
	step := linear(high-low, exact).ticks[1].At
	for i := math.Floor(rounded(low/step, 12)); len(a.ticks) < 2 || a.ticks[len(a.ticks)-1].At < high && len(a.ticks) < 10; i++ {
		at := rounded(i*step, 12)
		label := exact(at)
		if len(label) > 7 {
			label = strconv.FormatFloat(at, 'g', 4, 64)
		}
		a.ticks = append(a.ticks, tick{at, label})
	}
	return a
}
