package report

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
)

// Comparison sets a run beside an earlier one.
type Comparison struct {
	// Regressions lists the figures that are worse, and whatever keeps the newer run from showing that none is. The newer
	// run passes if there are none.
	Regressions []string

	tolerance float64
	// partial says that the older run was cut short, and compared counts the ops and searches that both runs measured.
	partial  bool
	compared int
	rows     []row
	notes    []string
}

// Compare holds the p50, p99, rate, share of errors and scores of each op and ordered stanza, and the rate that each
// search found, against those of an older run. The tolerance is a share of the older figure, such as 0.1.
func Compare(older, newer *Report, tolerance float64) *Comparison {
	c := &Comparison{tolerance: tolerance}
	if why := older.whyPartial(); why != "" {
		c.partial, c.notes = true, append(c.notes, "the old run is not whole: "+why)
	}
	if why := newer.whyPartial(); why != "" {
		c.regress("the new run is not whole", why)
	}
	if older.Workload != "" && newer.Workload != "" {
		if older.Workload != newer.Workload {
			c.notes = append(c.notes, fmt.Sprintf("the workload was %s, and is %s", older.Workload, newer.Workload))
		}
		if keyOf("", older.Params) != keyOf("", newer.Params) {
			c.notes = append(c.notes, fmt.Sprintf("the params were [%s], and are [%s]", older.Params, newer.Params))
		}
	}
	for _, p := range pairUp(older.plainPhases(), newer.plainPhases(), func(p *Phase) string { return keyOf(p.Name, p.Coords) }) {
		c.comparePhase(p)
	}
	for _, s := range pairUp(pointers(older.Searches), pointers(newer.Searches), func(s *Search) string { return keyOf(s.Phase, s.Coords) }) {
		c.compareSearch(s)
	}
	if c.compared == 0 {
		c.regress("nothing was compared", "no op or search has figures in both runs")
	}
	return c
}

// whyPartial is empty if the run was not cut short.
func (r *Report) whyPartial() string {
	switch i := slices.IndexFunc(r.Phases, func(p *Phase) bool { return !p.Complete && !p.isBystander() }); {
	case r.Interrupted:
		return "it was interrupted"
	case r.Error != "":
		return r.Error
	case r.Replay:
		return "it is a replay of one cycle"
	case r.Shard != nil:
		return fmt.Sprintf("it is shard %d/%d, and the parts must be merged first", r.Shard.Index, r.Shard.Count)
	case i >= 0:
		return r.Phases[i].title() + " was cut short"
	case slices.ContainsFunc(r.Phases, (*Phase).isBystander):
		return "it was stopped"
	}
	return ""
}

// plainPhases leaves out the steps of searches, whose rates differ from run to run.
func (r *Report) plainPhases() []*Phase {
	return slices.DeleteFunc(slices.Clone(r.Phases), func(p *Phase) bool { return p.SearchStep })
}

func (c *Comparison) regress(subject, why string) {
	c.Regressions = append(c.Regressions, subject+": "+why)
}

// lacksBaseline notes what only the newer run measured. If the older was cut short, that may be what has got worse.
func (c *Comparison) lacksBaseline(subject string) {
	if c.partial {
		c.regress(subject, "the old run ended without figures for it")
	} else {
		c.notes = append(c.notes, subject+": only the new run has figures for it")
	}
}

func (c *Comparison) comparePhase(p pair[Phase]) {
	title := p.either().title() + p.suffix()
	if p.newer == nil {
		c.regress(title, "missing from the new run")
		return
	}
	var before []*Op
	if p.older != nil {
		before = pointers(p.older.Ops)
	}
	for _, op := range pairUp(before, pointers(p.newer.Ops), func(op *Op) string { return op.Name }) {
		c.compareOp(title+", op "+op.either().Name+op.suffix(), op)
	}
	if p.older != nil && p.older.Stanza != nil && p.newer.Stanza != nil {
		c.compareOp(title+", stanza", pair[Op]{older: &Op{Figures: *p.older.Stanza}, newer: &Op{Figures: *p.newer.Stanza}})
	} else if p.older != nil && p.older.Stanza != p.newer.Stanza {
		c.notes = append(c.notes, title+": it is ordered in only one of the runs")
	}
}

func (c *Comparison) compareOp(subject string, op pair[Op]) {
	if op.newer == nil {
		c.regress(subject, "missing from the new run")
		return
	}
	was, is := Figures{}, op.newer.Figures
	if op.older != nil {
		was = op.older.Figures
	}
	switch {
	case was.Count > 0 && (is.Count == 0 || is.Response == Latency{} && was.Response != Latency{}):
		c.regress(subject, "no samples in the new run")
		return
	case was.Count == 0 && is.Count+is.Errors == 0:
		return
	}
	c.rows = append(c.rows, row{Name: subject})
	if was.Count == 0 {
		c.lacksBaseline(subject)
	} else {
		c.compared++
		c.compareFigure(subject, figure{"p50", duration, false}, was.Response.P50, is.Response.P50)
		c.compareFigure(subject, figure{"p99", duration, false}, was.Response.P99, is.Response.P99)
		c.compareFigure(subject, figure{"rate", perSecond, true}, was.AchievedRate, is.AchievedRate)
	}
	c.compareFigure(subject, figure{"errors", percent, false}, was.errorShare(), is.errorShare())
	if op.older != nil {
		c.compareScores(subject, op.older.Gauges, op.newer.Gauges)
	}
}

func (c *Comparison) compareScores(subject string, older, newer []Gauge) {
	for _, g := range pairUp(pointers(older), pointers(newer), func(g *Gauge) string { return g.Name }) {
		switch {
		case g.older == nil || g.older.Kind != scoreKind || g.older.Count == 0:
		case g.newer == nil || g.newer.Count == 0:
			c.regress(subject, "no "+g.older.Name+" in the new run")
		default:
			c.compareFigure(subject, figure{g.older.Name, reading, true}, g.older.Mean(), g.newer.Mean())
		}
	}
}

func (c *Comparison) compareSearch(s pair[Search]) {
	subject := "search of " + s.either().title() + s.suffix()
	switch {
	case s.newer == nil:
		c.regress(subject, "missing from the new run")
	case !s.newer.Complete:
		c.regress(subject, "cut short in the new run")
	case s.newer.Rate == 0:
		c.regress(subject, "no rate held in the new run")
	case s.older == nil || !s.older.Complete:
		c.lacksBaseline(subject)
	default:
		c.compared++
		c.rows = append(c.rows, row{Name: subject})
		c.compareFigure(subject, figure{"rate", perSecond, true}, s.older.Rate, s.newer.Rate)
		if s.older.MissedRate == 0 {
			c.notes = append(c.notes, subject+": the old rate is the top of its range, so the capacity may have been higher")
		}
	}
}

// figure is one of the things that are compared.
type figure struct {
	name           string
	format         func(float64) string
	higherIsBetter bool
}

func (c *Comparison) compareFigure(subject string, f figure, was, is float64) {
	worseBy, change, mark := is-was, "", ""
	if f.higherIsBetter {
		worseBy = was - is
	}
	if was > 0 {
		change = fmt.Sprintf("%+.1f%%", 100*(is-was)/was)
	}
	// A change of exactly the tolerance passes, however its floats round.
	if worseBy > (c.tolerance+1e-12)*math.Abs(was) {
		mark = "WORSE"
		c.regress(subject, fmt.Sprintf("%s went from %s to %s", f.name, f.format(was), f.format(is)))
	}
	c.rows = append(c.rows, row{Name: f.name, Nested: true, Cells: []string{f.format(was), f.format(is), change, mark}})
}

func (f Figures) errorShare() float64 { return float64(f.Errors) / float64(max(f.Count+f.Missed, 1)) }

// WriteSummary writes the figures side by side, then notes, regressions and the verdict.
func (c *Comparison) WriteSummary(w io.Writer) error {
	var out strings.Builder
	if len(c.rows) > 0 {
		writeTable(&out, []string{"", "old", "new", "change", ""}, c.rows)
	}
	for _, text := range c.notes {
		out.WriteString("note: " + plain(text) + "\n")
	}
	for _, text := range c.Regressions {
		out.WriteString("FAILED: " + plain(text) + "\n")
	}
	if len(c.Regressions) == 0 {
		out.WriteString("PASSED: nothing is worse by more than " + percent(c.tolerance) + "\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}
