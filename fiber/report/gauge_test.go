package report_test

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/fiber/report"
)

func TestUnevenPartsOfAGaugeMergeIntoTheWhole(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var whole, merged report.Gauge
	var parts [4]report.Gauge
	for cycle := range uint64(10_000) {
		part := random.IntN(10) / 4 // The last stays empty.
		value := float64(random.IntN(100)-200*part) / 10
		whole.Record(value, cycle, true)
		parts[part].Record(value, cycle, true)
	}
	for _, part := range parts {
		data, err := json.Marshal(part)
		require.NoError(t, err)
		var sent report.Gauge
		require.NoError(t, json.Unmarshal(data, &sent))
		merged.Merge(sent)
	}
	assert.InEpsilon(t, whole.Mean(), merged.Mean(), 1e-14)
	assert.Equal(t,
		[]any{whole.Count, whole.Min, whole.Max, whole.Last, whole.Bins}, []any{merged.Count, merged.Min, merged.Max, merged.Last, merged.Bins})
}

func TestRoundingCannotMissALimit(t *testing.T) {
	var g report.Gauge
	for cycle := range uint64(200_000) {
		g.Record([]float64{0.7, 0.1}[cycle%2], cycle, false)
	}
	assert.InDelta(t, 0.4, g.Mean(), 0)
}

func scored(ef string, rate float64, recalls ...float64) *report.Phase {
	g := report.Gauge{Name: "recall", Kind: "score"}
	for _, value := range recalls {
		g.Record(value, 0, true)
	}
	f := report.Figures{Count: 1, AchievedRate: rate}
	return &report.Phase{
		Name: "p", Complete: true, Coords: report.Coords{{Name: "ef", Value: ef}}, Figures: f,
		Ops: []report.Op{{Name: "o", Figures: f, Gauges: []report.Gauge{g}}},
	}
}

func TestAScoreThatFallsIsARegression(t *testing.T) {
	run := func(recalls ...float64) *report.Report {
		return &report.Report{Phases: []*report.Phase{scored("1", 10, recalls...)}}
	}
	assert.Empty(t, report.Compare(run(0.5), run(0.9), 0.1).Regressions)
	assert.Equal(t, []string{"p [ef=1], op o: recall went from 0.9 to 0.5"}, report.Compare(run(0.9), run(0.5), 0.1).Regressions)
	assert.Equal(t, []string{"p [ef=1], op o: no recall in the new run"}, report.Compare(run(0.9), run(), 0.1).Regressions)
}

func TestASweepChartsItsGaugesAgainstTheRate(t *testing.T) {
	r := report.Report{Phases: []*report.Phase{scored("10", 900, 0.5), scored("<b>", 400, 0.99996), scored("30", 100)}}
	var page strings.Builder
	require.NoError(t, r.WriteHTML(&page))
	for _, part := range []string{"<b>recall against rate</b>", `points="452.6,212 235.6,12 "`, ">&lt;b&gt;</text>", "<td>0.99996</td>"} {
		assert.Contains(t, page.String(), part)
	}
}
