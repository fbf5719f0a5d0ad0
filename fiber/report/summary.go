package report

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// stanzaTitle stands for the stanzas of an ordered phase, among the names of its ops.
const stanzaTitle = "(stanza)"

// summary is the report in words, as both the terminal and the page show it.
type summary struct {
	Header                                                         []string
	Rows                                                           []row
	Traffic, Errors, Thresholds, Searches, Stops, Warnings, Faults []note
	Gauges                                                         table
	Shards, Outcome                                                string
}

// row is a phase, or one of its ops if Nested.
type row struct {
	Name   string
	Nested bool
	Cells  []string
}

type note struct {
	Text string
	Bad  bool
}

// WriteSummary writes a table of the phases and their ops, then gauges, traffic, errors, thresholds, what searches found,
// stops, warnings, faults and a count of phases.
func (r *Report) WriteSummary(w io.Writer) error {
	s := r.summary()
	var out strings.Builder
	if len(s.Rows) > 0 {
		writeTable(&out, append([]string{"phase"}, s.Header...), s.Rows)
	}
	if len(s.Gauges.Rows) > 0 {
		writeTable(&out, append([]string{"gauge"}, s.Gauges.Header...), s.Gauges.Rows)
	}
	for _, part := range []struct {
		heading, prefix string
		notes           []note
	}{
		{"traffic:\n", "  ", s.Traffic}, {"errors:\n", "  ", s.Errors}, {"thresholds:\n", "  ", s.Thresholds}, {"", "search: ", s.Searches},
		{"", "stopped: ", s.Stops}, {"", "warning: ", s.Warnings}, {"", "FAILED: ", s.Faults},
	} {
		if len(part.notes) > 0 {
			out.WriteString(part.heading)
		}
		for _, n := range part.notes {
			out.WriteString(part.prefix + plain(n.Text) + "\n")
		}
	}
	if s.Shards != "" {
		out.WriteString("shards:  " + s.Shards + "\n")
	}
	_, err := io.WriteString(w, out.String()+"phases:  "+s.Outcome+"\n")
	return err
}

// writeTable sets names to the left and figures to the right, which text/tabwriter cannot mix.
func writeTable(out *strings.Builder, header []string, rows []row) {
	lines := [][]string{header}
	for _, r := range rows {
		if r.Nested {
			r.Name = "  " + r.Name
		}
		lines = append(lines, append([]string{plain(r.Name)}, r.Cells...))
	}
	widths := make([]int, len(lines[0]))
	for _, line := range lines {
		for i, cell := range line {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	for _, line := range lines {
		text := fmt.Appendf(nil, "%-*s", widths[0], line[0])
		for i, cell := range line[1:] {
			text = fmt.Appendf(text, "  %*s", widths[i+1], cell)
		}
		out.WriteString(strings.TrimRight(string(text), " ") + "\n")
	}
}

type column struct {
	name string
	cell func(f Figures, target float64) string
}

// columns leaves out those that no phase needs.
func (r *Report) columns() (columns []column) {
	count := func(name string, of func(Figures) uint64, needed func(Figures) bool) {
		if needed == nil || slices.ContainsFunc(r.Phases, func(p *Phase) bool { return needed(p.Figures) }) {
			columns = append(columns, column{name, func(f Figures, _ float64) string { return strconv.FormatUint(of(f), 10) }})
		}
	}
	figure := func(name string, format func(float64) string, of func(f Figures, target float64) float64) {
		columns = append(columns, column{name, func(f Figures, target float64) string {
			if v := of(f, target); v > 0 {
				return format(v)
			}
			return "-"
		}})
	}
	count("ops", func(f Figures) uint64 { return f.Count }, nil)
	count("rows", func(f Figures) uint64 { return f.Rows }, func(f Figures) bool { return f.Rows+f.Errors > f.Count+f.Missed })
	count("skipped", func(f Figures) uint64 { return f.Skipped }, func(f Figures) bool { return f.Skipped > 0 })
	count("retries", func(f Figures) uint64 { return f.Retries }, func(f Figures) bool { return f.Retries > 0 })
	count("polls", func(f Figures) uint64 { return f.Polls }, func(f Figures) bool { return f.Polls > 0 })
	count("errors", func(f Figures) uint64 { return f.Errors }, nil)
	if slices.ContainsFunc(r.Phases, func(p *Phase) bool { return p.TargetRate > 0 }) {
		figure("target/s", number, func(_ Figures, target float64) float64 { return target })
	}
	figure("rate/s", number, func(f Figures, _ float64) float64 { return f.AchievedRate })
	figure("p50", duration, func(f Figures, _ float64) float64 { return f.Response.P50 })
	figure("p90", duration, func(f Figures, _ float64) float64 { return f.Response.P90 })
	figure("p99", duration, func(f Figures, _ float64) float64 { return f.Response.P99 })
	figure("p999", duration, func(f Figures, _ float64) float64 { return f.Response.P999 })
	figure("max", duration, func(f Figures, _ float64) float64 { return f.Response.Max })
	figure("service p99", duration, func(f Figures, _ float64) float64 { return f.Service.P99 })
	return columns
}

func (r *Report) summary() (s summary) {
	columns := r.columns()
	for _, c := range columns {
		s.Header = append(s.Header, c.name)
	}
	spread := slices.ContainsFunc(r.Phases, func(p *Phase) bool { return p.Workers > 0 })
	if spread {
		s.Header = append(s.Header, "workers")
	}
	add := func(name string, nested bool, f Figures, target float64, workers int) {
		next := row{Name: name, Nested: nested}
		for _, c := range columns {
			next.Cells = append(next.Cells, c.cell(f, target))
		}
		if workers > 0 {
			next.Cells = append(next.Cells, strconv.Itoa(workers))
		} else if spread {
			next.Cells = append(next.Cells, "-")
		}
		s.Rows = append(s.Rows, next)
	}
	for _, p := range r.Phases {
		add(p.title()+p.stepOutcome(), false, p.Figures, p.TargetRate, p.Workers)
		if len(p.Ops) > 1 && !p.SearchStep {
			for _, op := range p.Ops {
				add(op.Name, true, op.Figures, 0, 0)
			}
		}
		if p.Stanza != nil && !p.SearchStep {
			add(stanzaTitle, true, *p.Stanza, 0, 0)
		}
		s.addNotes(p)
	}
	for _, run := range r.searchRuns() {
		failed := run.Complete && run.Rate == 0
		s.Searches = append(s.Searches, note{run.title() + ": " + run.result(), failed})
		if lowest := run.stepAt(run.MissedRate); failed && lowest != nil {
			s.addErrors(lowest)
		}
	}
	if r.Interrupted {
		s.Warnings = append(s.Warnings, note{"the run was interrupted", true})
	}
	if late := r.lateness(); late != "" {
		s.Warnings = append(s.Warnings, note{late, true})
	}
	s.Gauges, s.Shards, s.Outcome = r.gaugeTable(), r.shardNote(), r.outcome()
	return s
}

// stepOutcome follows the title of a search's step.
func (p *Phase) stepOutcome() string {
	switch {
	case !p.SearchStep || !p.Complete:
		return ""
	case p.Held():
		return " held"
	}
	return " missed"
}

func (s *summary) addErrors(p *Phase) {
	for _, op := range p.Ops {
		for _, name := range slices.Sorted(maps.Keys(op.ErrorsByName)) {
			s.Errors = append(s.Errors, note{Text: p.title() + ", " + op.describe(name)})
		}
	}
}

// addNotes says what a phase's row does not. A search overloads some of its steps on purpose, so their misses are no news.
func (s *summary) addNotes(p *Phase) {
	warn := func(text string) { s.Warnings = append(s.Warnings, note{p.title() + ": " + text, true}) }
	if !p.SearchStep || !p.Complete {
		s.addErrors(p)
	}
	if !p.SearchStep {
		if p.Traffic != (Traffic{}) {
			s.Traffic = append(s.Traffic, note{Text: p.title() + ": " + p.Traffic.describe()})
		}
		for _, v := range p.Thresholds {
			s.Thresholds = append(s.Thresholds, v.describe(p))
		}
		for _, why := range p.Faults {
			s.Faults = append(s.Faults, note{p.title() + ": " + why, true})
		}
		if p.Stopped != "" && !slices.Contains(p.Faults, "stopped: "+p.Stopped) {
			s.Stops = append(s.Stops, note{Text: p.title() + ": " + p.Stopped})
		}
		if p.Behind {
			warn(p.shortfall())
		}
	}
	for _, text := range p.Warnings {
		warn(text)
	}
	if p.Restarts > 0 {
		warn(plural(p.Restarts, "fiber restart") + " after a panic")
	}
	if p.MayHaveRunTwice > 0 {
		warn("a worker was lost, so " + plural(p.MayHaveRunTwice, "op") + " may have run twice")
	}
}

// outcome counts the phases by how they ended.
func (r *Report) outcome() string {
	var completed, failed, stopped int
	for _, p := range r.Phases {
		switch {
		case p.Complete:
			completed++
		case p.isBystander(), r.Interrupted && r.Error == "" && len(p.Faults) == 0:
			stopped++
		default:
			failed++
		}
	}
	text := fmt.Sprintf("%d completed, %d failed, ", completed, failed)
	if stopped > 0 {
		text += fmt.Sprintf("%d stopped, ", stopped)
	}
	return text + fmt.Sprintf("%d not run (of %d total)", r.NotRun, len(r.Phases)+r.NotRun)
}

func (op Op) describe(name string) string {
	text := fmt.Sprintf("op %s: %d %s", op.Name, op.ErrorsByName[name], name)
	if i := slices.IndexFunc(op.Failures, func(f Failure) bool { return f.Name == name }); i >= 0 {
		text += fmt.Sprintf(", first at cycle %d: %s", op.Failures[i].Cycle, op.Failures[i].Message)
	}
	return text
}

func (v Verdict) describe(p *Phase) note {
	outcome := "MISSED"
	if v.Held {
		outcome = "held  "
	}
	return note{fmt.Sprintf("%s  %s: %s (%s)", outcome, p.title(), v.Rule, v.Measurement()), !v.Held}
}

// Measurement says what was measured, in words.
func (v Verdict) Measurement() string {
	measured := "no samples"
	switch {
	case v.Measured == nil:
	case v.Unit == "ms":
		measured = "measured " + duration(*v.Measured)
	case v.Unit == GaugeUnit:
		measured = "measured " + exact(*v.Measured)
	case v.Unit == "%":
		measured = "measured " + number(*v.Measured) + "%"
	default:
		measured = "measured " + number(*v.Measured)
	}
	if v.Op != "" {
		measured += " for " + v.Op
	}
	return measured
}

func (p *Phase) shortfall() string {
	text := fmt.Sprintf("the rate was not reached: %s of %s ops/s", number(p.AchievedRate), number(p.TargetRate))
	if p.Missed > 0 {
		text += ", " + plural(p.Missed, "op") + " never sent"
	}
	text += fmt.Sprintf("; the server, this machine or the concurrency (%d) is the limit", p.Concurrency)
	if p.Thinks {
		text += ", and a fiber sends nothing during a delay"
	}
	return text
}
