package meter

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/fiber/report"
)

func TestALongTimelineIsBounded(t *testing.T) {
	const seconds = 20_000
	line := newTimeline(false)
	for i := range seconds {
		d := delta{Counts: Counts{Rows: 3}}
		if i == 1 {
			d.Response = samples{Micros: []int64{2000}, Counts: []int64{1}, Max: 2 * time.Millisecond}
		}
		line.add(d)
		line.tick(time.Duration(i+1) * time.Second)
	}
	intervals := line.finish(seconds)
	assert.LessOrEqual(t, len(intervals), maxIntervals)
	var end float64
	for _, i := range intervals {
		require.Equal(t, []float64{end, 3}, []float64{i.Start, i.Rate})
		end += i.Seconds
	}
	assert.EqualValues(t, seconds, end)
	assert.Equal(t, report.Interval{Seconds: 16, Count: 1, Rate: 3, Response: report.Latency{P50: 2, P90: 2, P99: 2, P999: 2, Max: 2}}, intervals[0].Interval)
}

func TestTotalsAreCapped(t *testing.T) {
	d := delta{Response: samples{Micros: []int64{1}, Counts: []int64{5}}}
	for name := range 5 {
		d.Errors = append(d.Errors, errorCount{1, report.Failure{Name: fmt.Sprint("E", name)}})
	}
	var totals Totals
	for i := range 503 {
		totals.add("w", "p", fmt.Sprint("op", i), d)
	}
	ops := map[string]report.Total{}
	for _, total := range totals.Read() {
		ops[total.Phase+" "+total.Op] = total
	}
	assert.Len(t, ops, 501)
	assert.EqualValues(t, 15, ops["(other) (other)"].Count)
	assert.Len(t, ops["p op399"].Errors, 5)
	assert.Equal(t, map[string]uint64{"(other)": 5}, ops["p op400"].Errors)
}
