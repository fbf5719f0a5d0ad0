package report_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pdrun/pdrun/fiber/report"
)

func TestTheVerdictComesFirst(t *testing.T) {
	type run = *report.Report
	for want, change := range map[string]func(run){
		"PASSED\n":                 func(run) {},
		"INTERRUPTED\n":            func(r run) { r.Interrupted, r.Phases[0].Complete = true, false },
		"FAILED\n  no route\n":     func(r run) { r.Error = "no route" },
		"FAILED\n  no phase ran\n": func(r run) { r.Phases = nil },
		"FAILED\n  a: it was cut short by an error\n":          func(r run) { r.Phases[0].Complete = false },
		"FAILED\n  a: missed max < 1s (no samples)\n":          func(r run) { r.Phases[0].Thresholds = []report.Verdict{{Rule: "max < 1s"}} },
		"FAILED\n  find: the search found no rate that held\n": func(r run) { r.Searches[0].Rate = 0 },
	} {
		r := baseline()
		change(r)
		assert.Equal(t, "verdict:  "+want, written(t, r.WriteOverview))
		word := strings.Fields(want)[0]
		assert.Contains(t, written(t, r.WriteHTML), "<body>\n<header class=\""+word+"\">\n<h1>"+word)
	}
}

func TestASearchHasOneLineAndOneMark(t *testing.T) {
	r := baseline()
	summary, page := written(t, r.WriteSummary), written(t, r.WriteHTML)
	assert.Contains(t, summary, "search: find: 100 ops/s is the highest rate that held; at 104: missed p99 < 2ms (measured 3ms)\n")
	assert.Contains(t, summary, "find [rate=104] missed")
	assert.NotRegexp(t, "FAILED|MISSED|arning|Timeout|NaN|Inf", summary+page)
	assert.Equal(t, 1, strings.Count(page, "found: 100/s"))

	r.Searches[0].MissedRate = 0
	assert.Contains(t, written(t, r.WriteSummary), "100 ops/s held, which is the top of the range")
	r.Searches[0].Rate, r.Searches[0].MissedRate = 0, 104
	assert.Regexp(t, "(?s)4 Timeout.*no rate held", written(t, r.WriteSummary))
}

func TestAPhaseThatAnotherStoppedDidNotFail(t *testing.T) {
	a, b := phase("a"), phase("b")
	a.Complete, a.Stopped, a.Faults = false, "errors > 5%", []string{"stopped: errors > 5%"}
	b.Complete, b.Stopped, b.Warnings = false, "the run was stopped", []string{"-1 is no rate"}
	r := &report.Report{Phases: []*report.Phase{a, b}}
	assert.Contains(t, written(t, r.WriteSummary), `
stopped: b: the run was stopped
warning: b: -1 is no rate
FAILED: a: stopped: errors > 5%
phases:  0 completed, 1 failed, 1 stopped, 0 not run (of 2 total)
`)
	assert.Equal(t, "verdict:  FAILED\n  a: stopped: errors > 5%\n", written(t, r.WriteOverview))
}
