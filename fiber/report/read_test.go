package report_test

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/fiber/report"
)

func written(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, write(&out))
	return out.String()
}

func TestVersionOneOpensAndIsSummarised(t *testing.T) {
	data, err := os.ReadFile("testdata/version1.json")
	require.NoError(t, err)
	r, err := report.ReadJSON(strings.NewReader("\ufeff" + string(data)))
	require.NoError(t, err)
	assert.False(t, r.Held())
	assert.Equal(t, `phase                                         ops  errors  target/s  rate/s    p50    p90    p99  p999    max  service p99
browse [zone=eu, key=18446744073709551615]  12000    3002       500     250  1.1ms  1.9ms  4.2ms   9ms  1.25s        900µs
  profile                                   12000    3002         -     250  1.1ms  1.9ms  4.2ms   9ms  1.25s        900µs
  idle                                          0       0         -       -      -      -      -     -      -            -
errors:
  browse [zone=eu, key=18446744073709551615], op profile: 3000 Missed
  browse [zone=eu, key=18446744073709551615], op profile: 2 Timeout, first at cycle 7: no reply
thresholds:
  held    browse [zone=eu, key=18446744073709551615]: p99 < 50ms (measured 4.2ms for profile)
  MISSED  browse [zone=eu, key=18446744073709551615]: idle.p99 < 1s (no samples)
warning: browse [zone=eu, key=18446744073709551615]: the rate was not reached: 250 of 500 ops/s, 3000 ops never sent; `+
		`the server, this machine or the concurrency (32) is the limit
phases:  1 completed, 0 failed, 1 not run (of 2 total)
`, written(t, r.WriteSummary))
	assert.Equal(t, 4, strings.Count(written(t, r.WriteHTML), "<svg"))
}

func TestReadJSONRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"\n<html>": "not a pdrun report: line 2", "{}": "no version", `{"version":2,"phases":7}`: "has version 2",
		`{"version":1,"phases":[null]}`: "a phase is null", `{"version":1,"phases":[{"coords":[1]}]}`: "must be an object",
	} {
		_, err := report.ReadJSON(strings.NewReader(text))
		assert.ErrorContains(t, err, want)
	}
}

func TestJSONIsWhatOneEncodingWouldGive(t *testing.T) {
	const lookalike = "\n      \"ops\": ["
	r := &report.Report{Phases: []*report.Phase{
		{Name: lookalike, Coords: report.Coords{{Name: "ops", Value: "["}}, Ops: []report.Op{{Name: "a"}, {Name: lookalike}}},
		{Name: "empty", Ops: []report.Op{}},
		{Name: "last", Ops: []report.Op{{Name: "c", ErrorsByName: map[string]uint64{"ops": 1}}}},
	}}
	want, err := json.MarshalIndent(struct {
		Version int `json:"version"`
		*report.Report
	}{1, r}, "", "  ")
	require.NoError(t, err)
	assert.Equal(t, string(want)+"\n", written(t, r.WriteJSON))
}

func TestRestartsAreShown(t *testing.T) {
	r := &report.Report{Phases: []*report.Phase{{Name: "browse", Restarts: 50}, {Name: "calm"}}}
	for _, text := range []string{written(t, r.WriteSummary), written(t, r.WriteHTML)} {
		assert.Contains(t, text, "arning: browse: 50 fiber restarts after a panic")
		assert.Equal(t, 1, strings.Count(text, "restart"))
	}
}

func TestAPageChartsTheSlowestOfManyOps(t *testing.T) {
	p := &report.Phase{Name: "browse", Figures: report.Figures{Count: 100}}
	for i := range 100 {
		ms := float64(i + 1)
		p.Ops = append(p.Ops, report.Op{Name: fmt.Sprint("op", i), Figures: report.Figures{
			Response: report.Latency{P99: ms}, Curve: []report.Percentile{{Percent: 99, Response: ms}},
		}})
	}
	page := written(t, (&report.Report{Phases: []*report.Phase{p}}).WriteHTML)
	assert.Contains(t, page, "the 16 ops with the highest p99, of 100")
	assert.Contains(t, page, "</i>op84</span>")
	assert.NotContains(t, page, "</i>op83</span>")
	assert.Contains(t, page, "<td>op0</td>", "the table has them all")
}
