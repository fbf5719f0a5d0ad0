package report

import (
	"bufio"
	"cmp"
	_ "embed" // for the page's template
	"fmt"
	"html/template"
	"io"
	"math"
	"slices"
)

//go:embed page.html
var pageTemplate string

type section struct {
	Title, Detail string
	Charts        []chart
}

// WriteHTML writes one page with the verdict, the summary and charts. It has no script, and loads nothing.
func (r *Report) WriteHTML(w io.Writer) error {
	page, err := template.New("page").Parse(pageTemplate)
	if err != nil {
		return err
	}
	var sections []section
	decisive := map[*Phase]bool{} // Of a search's steps, only those on either side of its answer get charts of their own.
	for _, run := range r.searchRuns() {
		sections = append(sections, run.section())
		decisive[run.stepAt(run.Rate)], decisive[run.stepAt(run.MissedRate)] = true, true
	}
	sections = append(sections, r.sweeps()...)
	for _, p := range r.Phases {
		if p.Count > 0 && (!p.SearchStep || decisive[p]) {
			sections = append(sections, p.section())
		}
	}
	out := bufio.NewWriter(w)
	err = page.Execute(out, struct {
		Overview overview
		Summary  summary
		Sections []section
	}{r.overview(), r.summary(), sections})
	return cmp.Or(err, out.Flush())
}

func (p *Phase) section() section {
	s := section{
		Title:  p.title(),
		Detail: fmt.Sprintf("%s in %s, concurrency %d", plural(p.Count, "op"), duration(1000*p.Seconds), p.Concurrency),
	}
	if !p.Started.IsZero() {
		s.Detail += ", from " + timestamp(p.Started)
	}
	if len(p.Timeline) > 0 {
		s.Charts = p.overTime()
	}
	response, service := curves(p.Curve)
	s.Charts = append(s.Charts, percentiles("Latency by percentile", []line{
		{Name: "response", Style: "c0", data: response}, {Name: "service", Style: "c1 dashed", data: service},
	}))
	if len(p.Ops) > 1 {
		s.Charts = append(s.Charts, p.eachOp())
	}
	if p.Stanza != nil {
		response, service := curves(p.Stanza.Curve)
		s.Charts = append(s.Charts, percentiles("Time of a whole stanza, without think time", []line{
			{Name: "response", Style: "c0", data: response}, {Name: "service", Style: "c1 dashed", data: service},
		}))
	}
	return s
}

// eachOp charts the response time of the ops. If there are more of them than styles of line, it takes the slowest.
func (p *Phase) eachOp() chart {
	const colours, styles = 8, 16
	title, ops := "Response time of each op", p.Ops
	if len(ops) > styles {
		title = fmt.Sprintf("Response time of the %d ops with the highest p99, of %d", styles, len(ops))
		ops = slices.Clone(ops)
		slices.SortStableFunc(ops, func(a, b Op) int { return cmp.Compare(b.Response.P99, a.Response.P99) })
		ops = ops[:styles]
	}
	var lines []line
	for i, op := range ops {
		response, _ := curves(op.Curve)
		style := fmt.Sprintf("c%d %s", i%colours, []string{"", "dashed"}[i/colours])
		lines = append(lines, line{Name: op.Name, Style: style, data: response})
	}
	return percentiles(title, lines)
}

// curves places a percentile by its number of nines, which spreads out the tail.
func curves(curve []Percentile) (response, service []point) {
	for _, c := range curve {
		nines := -math.Log10(min(max(1-c.Percent/100, 1e-5), 1))
		response, service = append(response, point{nines, c.Response}), append(service, point{nines, c.Service})
	}
	return response, service
}

func percentiles(title string, lines []line) chart {
	var x axis
	last := max(math.Ceil(extent(lines).X-0.01), 1)
	for nines, label := range []string{"0%", "90%", "99%", "99.9%", "99.99%", "99.999%"}[:int(last)+1] {
		x.ticks = append(x.ticks, tick{float64(nines), label})
	}
	return plot(title, "percentile", x, times(lines), lines)
}

func (p *Phase) overTime() []chart {
	rates := []line{{Name: "achieved", Style: "c0"}, {Name: "errors", Style: "c3"}, {Name: "target", Style: "guide dashed"}}
	latencies := []line{{Name: "p50", Style: "c0"}, {Name: "p99", Style: "c1"}, {Name: "max", Style: "c4 dashed"}}
	var end float64
	hasTargets := slices.ContainsFunc(p.Timeline, func(i Interval) bool { return i.TargetRate > 0 })
	for _, i := range p.Timeline {
		end = i.Start + i.Seconds
		middle := i.Start + i.Seconds/2
		rates[0].add(middle, i.Rate)
		if hasTargets {
			rates[2].add(middle, i.TargetRate)
		}
		if p.Errors > p.Missed && i.Seconds > 0 {
			rates[1].add(middle, float64(i.Errors)/i.Seconds)
		}
		if i.Count > 0 {
			latencies[0].add(middle, i.Response.P50)
			latencies[1].add(middle, i.Response.P99)
			latencies[2].add(middle, i.Response.Max)
		}
	}
	if p.TargetRate > 0 && (!hasTargets || len(p.Timeline) == 1) { // One point makes no line.
		rates[2].data = []point{{0, p.TargetRate}, {end, p.TargetRate}}
	}
	x := linear(end, number)
	return []chart{
		plot("Throughput, in ops a second", "seconds", x, linear(1.05*extent(rates).Y, abbreviated), rates),
		plot("Response time", "seconds", x, times(latencies), latencies),
	}
}

func (l *line) add(x, y float64) { l.data = append(l.data, point{x, y}) }

// abbreviated writes a large number with k or M, for an axis.
func abbreviated(v float64) string {
	switch {
	case v >= 1e6:
		return number(v/1e6) + "M"
	case v >= 1e4:
		return number(v/1e3) + "k"
	}
	return number(v)
}

// sweeps has a section for each set of steps that differ in one coordinate alone.
func (r *Report) sweeps() (sections []section) {
	var titles []string
	steps := map[string][]*Phase{}
	for _, p := range r.Phases {
		if len(p.Coords) > 0 && p.Count > 0 && !p.SearchStep {
			axis := r.sweepAxis(p)
			rest := Phase{Name: p.Name, Coords: slices.Delete(slices.Clone(p.Coords), axis, axis+1)}
			title := rest.title() + " over " + p.Coords[axis].Name
			if steps[title] == nil {
				titles = append(titles, title)
			}
			steps[title] = append(steps[title], p)
		}
	}
	for _, title := range titles {
		if n := len(steps[title]); n > 1 {
			charts := gaugeCharts(steps[title], r.sweepAxis(steps[title][0]))
			sections = append(sections, section{title, plural(uint64(n), "step"), append(charts, sweepCharts(steps[title], 0)...)})
		}
	}
	return sections
}

// sweepAxis chooses the coordinate to chart a phase over, and gives its index. That is the one that equals the target
// rate in every execution of the phase or, if none does, the innermost.
func (r *Report) sweepAxis(p *Phase) int {
	for i, c := range p.Coords {
		if !slices.ContainsFunc(r.Phases, func(q *Phase) bool {
			return q.Name == p.Name && !slices.Contains(q.Coords, Coord{c.Name, fmt.Sprintf("%.0f", q.TargetRate)})
		}) {
			return i
		}
	}
	return len(p.Coords) - 1
}

// sweepCharts marks the rate that a search found, unless that is 0.
func sweepCharts(steps []*Phase, found float64) []chart {
	paced := !slices.ContainsFunc(steps, func(p *Phase) bool { return p.TargetRate == 0 })
	rate, label := func(p *Phase) float64 { return p.AchievedRate }, "achieved ops a second"
	if paced {
		rate, label = func(p *Phase) float64 { return p.TargetRate }, "target ops a second"
		slices.SortStableFunc(steps, func(a, b *Phase) int { return cmp.Compare(a.TargetRate, b.TargetRate) })
	}
	latencies := []line{{Name: "p50", Style: "c0"}, {Name: "p99", Style: "c1"}, {Name: "service p99", Style: "c2 dashed"}}
	rates := []line{{Name: "achieved", Style: "c0"}, {Name: "target", Style: "guide dashed"}}
	for _, p := range steps {
		latencies[0].add(rate(p), p.Response.P50)
		latencies[1].add(rate(p), p.Response.P99)
		latencies[2].add(rate(p), p.Service.P99)
		rates[0].add(p.TargetRate, p.AchievedRate)
		rates[1].add(p.TargetRate, p.TargetRate)
	}
	x, y := linear(extent(latencies).X, abbreviated), times(latencies)
	if found > 0 {
		upright := []point{{found, 0}, {found, math.Inf(1)}}
		latencies = append(latencies, line{Name: "found: " + perSecond(found), Style: "guide dashed", data: upright})
	}
	charts := []chart{plot("Response time against rate", label, x, y, latencies)}
	if paced {
		charts = append(charts, plot("Achieved rate against target", label, x, linear(extent(rates).Y, abbreviated), rates))
	}
	return charts
}
