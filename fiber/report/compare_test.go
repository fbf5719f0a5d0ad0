package report_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pdrun/pdrun/fiber/report"
)

func phase(name string, coords ...report.Coord) *report.Phase {
	f := report.Figures{Count: 1000, AchievedRate: 100, Response: report.Latency{P50: 1, P99: 3, Max: 9}}
	return &report.Phase{Name: name, Coords: coords, Complete: true, Figures: f, Ops: []report.Op{{Name: "get", Figures: f}}}
}

func step(rate string, held bool) *report.Phase {
	p := phase("find", report.Coord{Name: "rate", Value: rate})
	p.SearchStep, p.TargetRate, p.Behind = true, 100, !held
	p.Thresholds = []report.Verdict{{Rule: "p99 < 2ms", Held: held, Measured: new(3.0), Unit: "ms"}}
	if !held {
		p.Stopped, p.Faults = "p99 < 2ms could no longer hold", []string{"stopped: p99 < 2ms could no longer hold"}
		p.Ops[0].ErrorsByName = map[string]uint64{"Timeout": 4}
	}
	return p
}

// baseline has a phase that repeats, a step of a sweep, and a search.
func baseline() *report.Report {
	r := &report.Report{
		Phases: []*report.Phase{
			phase("a"), phase("a"), phase("b", report.Coord{Name: "x", Value: "1"}, report.Coord{Name: "y", Value: "2"}),
			step("100", true), step("104", false),
		},
		Searches: []report.Search{{Phase: "find", Rate: 100, MissedRate: 104, Complete: true}},
	}
	r.Phases[1].Ops[0].Errors = 10
	return r
}

func TestCompare(t *testing.T) {
	type run = *report.Report
	get := func(r run, i int) *report.Op { return &r.Phases[i].Ops[0] }
	for name, c := range map[string]struct {
		change func(older, newer run)
		want   string
	}{
		"same":               {func(_, _ run) {}, ""},
		"just the tolerance": {func(_, r run) { get(r, 0).Response.P50, get(r, 0).AchievedRate, get(r, 1).Errors = 1.1, 90, 11 }, ""},
		"better":             {func(_, r run) { get(r, 0).Response.P99, get(r, 0).AchievedRate, get(r, 1).Errors = 1, 900, 0 }, ""},
		"sorted coords":      {func(_, r run) { slices.Reverse(r.Phases[2].Coords) }, ""},
		"other steps":        {func(_, r run) { r.Phases[4] = step("103", false) }, ""},
		"a new phase":        {func(_, r run) { r.Phases = append(r.Phases, phase("c")) }, ""},
		"p50":                {func(_, r run) { get(r, 0).Response.P50 = 1.11 }, "a, op get: p50 went from 1ms to 1.11ms"},
		"p99 of a repeat":    {func(_, r run) { get(r, 1).Response.P99 = 4 }, "a #2, op get: p99 went from 3ms to 4ms"},
		"rate":               {func(_, r run) { get(r, 2).AchievedRate = 89 }, "b [x=1, y=2], op get: rate went from 100/s to 89/s"},
		"first errors":       {func(_, r run) { get(r, 0).Errors = 1 }, "a, op get: errors went from 0% to 0.1%"},
		"more errors":        {func(_, r run) { get(r, 1).Errors = 12 }, "a #2, op get: errors went from 1% to 1.2%"},
		"no samples":         {func(_, r run) { get(r, 0).Figures = report.Figures{} }, "a, op get: no samples in the new run"},
		"no op":              {func(_, r run) { get(r, 0).Name = "put" }, "a, op get: missing from the new run"},
		"fewer repeats":      {func(_, r run) { r.Phases = slices.Delete(r.Phases, 1, 2) }, "a #2: missing from the new run"},
		"another sweep":      {func(_, r run) { r.Phases[2].Coords[0].Value = "7" }, "b [x=1, y=2]: missing from the new run"},
		"capacity":           {func(_, r run) { r.Searches[0].Rate = 80 }, "search of find: rate went from 100/s to 80/s"},
		"no search":          {func(_, r run) { r.Searches = nil }, "search of find: missing from the new run"},
		"half a search":      {func(_, r run) { r.Searches[0].Complete = false }, "search of find: cut short in the new run"},
		"no rate held":       {func(o, r run) { o.Searches[0].Rate, r.Searches[0].Rate = 0, 0 }, "search of find: no rate held in the new run"},
		"a replay":           {func(_, r run) { r.Replay = true }, "the new run is not whole: it is a replay of one cycle"},
		"interrupted":        {func(_, r run) { r.Interrupted = true }, "the new run is not whole: it was interrupted"},
		"cut short":          {func(_, r run) { r.Phases[0].Complete = false }, "the new run is not whole: a was cut short"},
		"empty":              {func(o, n run) { *o, *n = report.Report{}, report.Report{} }, "nothing was compared: no op or search has figures in both runs"},
		"a further repeat": {func(_, r run) {
			r.Phases = append(r.Phases, phase("a"))
			get(r, 5).AchievedRate = 1
		}, "a #3, op get: rate went from 100/s to 1/s"},
		"half a baseline": {func(o, n run) {
			o.Interrupted, n.Phases = true, append(n.Phases, phase("c"))
		}, "c, op get: the old run ended without figures for it"},
	} {
		older, newer := baseline(), baseline()
		c.change(older, newer)
		assert.Equal(t, c.want, strings.Join(report.Compare(older, newer, 0.1).Regressions, "\n"), name)
	}
}

func TestAComparisonIsSetSideBySide(t *testing.T) {
	older, newer := &report.Report{Phases: []*report.Phase{phase("a")}}, &report.Report{Phases: []*report.Phase{phase("a")}}
	newer.Phases[0].Ops[0].Response.P99 = 6
	assert.Equal(t, `             old    new   change
a, op get
  p50        1ms    1ms    +0.0%
  p99        3ms    6ms  +100.0%  WORSE
  rate     100/s  100/s    +0.0%
  errors      0%     0%
FAILED: a, op get: p99 went from 3ms to 6ms
`, written(t, report.Compare(older, newer, 0.1).WriteSummary))
}
