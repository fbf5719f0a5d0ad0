package actors_test

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/scopetree/workload"
)

func valuesOf(gauges []report.Gauge) map[string]float64 {
	values := map[string]float64{}
	for _, g := range gauges {
		if g.Count > 0 {
			values[g.Name] = g.Value()
		}
	}
	return values
}

func TestMetricsOfOpsAndPhases(t *testing.T) {
	figures, err := runOnFakeClock(t, obedient(), `
params: {scale: 3}
phases:
  p:
    cycles: 100
    concurrency: 4
    bindings: |
      turn := cycle / 4
      volatile now := current_epoch_millis()
    dimensions: {size: str}
    metrics: {took: {value: now - phase_start, unit: ms}, ran: {value: cycles_total, cell: {size: scale}}}
    thresholds:
      - turn >= 49.5
      - full.turn.max <= 99
      - spread.p90 <= 89
      - spread.p90 < 89
      - rows >= 200
      - turn.last >= 99
      - took <= 100ms
      - never < 1
      - never.count < 1
      - full.max < 2ms
    ops:
      full:
        stmt: '[{"n": "{turn}"}, 2]'
        capture: {n: /0/n, absent: /9}
        metrics:
          turn: {value: n}
          spread: {value: turn, kind: histogram}
          rows: {value: count, kind: counter}
          x: {value: 1.0 / scale, format: "#.##", family: third}
          never: absent
      listed: {stmt: "{twice}", metrics: [turn, "twice := turn * 2", "got := body + 1"]}
      bare: {stmt: "1", metrics: scale}
      failing: {stmt: "1", verify: turn < 10, errors: count, metrics: {kept: turn}}
`)
	require.NoError(t, err)
	p := figures.Phases[0]
	assert.Equal(t, map[string]float64{"took": 100, "ran": 400}, valuesOf(p.Gauges))
	assert.Equal(t, map[string]float64{"turn": 49.5, "spread": 49.5, "rows": 200, "third": 0.33}, valuesOf(p.Ops[0].Gauges))
	assert.Equal(t, map[string]float64{"turn": 49.5, "twice": 99, "got": 100}, valuesOf(p.Ops[1].Gauges))
	assert.Equal(t, map[string]float64{"scale": 3}, valuesOf(p.Ops[2].Gauges))
	assert.Equal(t, map[string]float64{"kept": 4.5}, valuesOf(p.Ops[3].Gauges))
	var missed []string
	for _, v := range p.Thresholds {
		if !v.Held {
			missed = append(missed, v.Rule+": "+v.Measurement())
		}
	}
	assert.Equal(t, []string{"spread.p90 < 89: measured 89", "never < 1: no samples", "never.count < 1: no samples"}, missed)

	again, err := report.ReadJSON(strings.NewReader(text(t, figures.WriteJSON)))
	require.NoError(t, err)
	assert.Equal(t, p.Ops[0].Gauges, again.Phases[0].Ops[0].Gauges)
	assert.Regexp(t, `p: full.spread +100 +49.5 +0 +49 +98 +99 +- +-\n`, text(t, again.WriteSummary))
	assert.Contains(t, text(t, again.WriteSummary), "p: ran [size=3] ")
	assert.Contains(t, text(t, again.WriteHTML), "<td>p: took (ms)</td><td>1</td><td>100</td>")
}

func TestRelevancy(t *testing.T) {
	const all = ", functions: [recall, precision, f1, mrr, ap, ndcg]"
	ideal := 1 + 1/math.Log2(3) + 0.5
	for name, c := range map[string]struct {
		reply, keys, failure string
		want                 []float64
	}{
		"perfect":             {reply: `[{"id":1},{"id":2},{"id":3}]`, keys: all, want: []float64{1, 1, 1, 1, 1, 1}},
		"repeats count once":  {reply: `[{"id":9},{"id":2},{"id":2}]`, keys: all, want: []float64{1. / 3, 1. / 3, 1. / 3, .5, 1. / 6, 1 / math.Log2(3) / ideal}},
		"fewer rows than k":   {reply: `[{"id":3}]`, keys: all, want: []float64{1. / 3, 1, .5, 1, 1. / 3, 1 / ideal}},
		"no rows":             {reply: `[]`, keys: all, want: []float64{0, 0, 0, 0, 0, 0}},
		"rows past k":         {reply: `[{"id":7},{"id":8},{"id":9},{"id":1}]`, keys: all, want: []float64{0, 0, 0, 0, 0, 0}},
		"truth past k":        {reply: `[{"id":4},{"id":1},{"id":2}]`, want: []float64{2. / 3}},
		"rows up to r":        {reply: `[{"id":7},{"id":8},{"id":9},{"id":1}]`, keys: ", r: 4", want: []float64{1. / 3}},
		"short of r":          {reply: `[{"id":1}]`, keys: ", r: 3", want: []float64{1. / 3}, failure: "has 1 ids, and 'r' says 3"},
		"ids as text":         {reply: `{"rows":[{"id":"1"},{"id":"002"},{"id":3.0}]}`, want: []float64{1}},
		"ids past a float":    {reply: `[{"id":9007199254740993}]`, keys: `, expected: "'9007199254740992'", k: 1`, want: []float64{0}},
		"names":               {reply: `[{"id":"b"},{"id":"x"}]`, keys: `, expected: "'a, b'", k: 2`, want: []float64{.5}},
		"a path":              {reply: `{"hits":[{"doc":{"id":1}}]}`, keys: ", actual: 'hits[*].doc.id'", want: []float64{1. / 3}},
		"null for no hits":    {reply: `{"hits":null}`, keys: ", actual: 'hits[*].doc.id'", want: []float64{0}},
		"null above the hits": {reply: `{"data":null}`, keys: ", actual: 'data.hits[*].id'", failure: "has no 'hits'"},
		"a capture":           {reply: `{"found":[{"id":1},{"id":2}]}`, keys: ", actual: keys", want: []float64{2. / 3}},
		"a bare list":         {reply: `["1","2"]`, keys: ", actual: $", want: []float64{2. / 3}},
		"padded truth":        {reply: `[{"id":1},{"id":-1}]`, keys: `, expected: "'1 2 -1'"`, want: []float64{.5}},
		"nothing to find":     {reply: `[]`, keys: `, expected: "'-1 -1 -1'"`},
		"short truth":         {reply: `[{"id":1}]`, keys: ", k: 5", failure: "it has 4 ids, so the 5 nearest are not known"},
		"repeats in truth":    {reply: `[{"id":1}]`, keys: `, expected: "'1 1 2'"`, failure: "place 2 repeats"},
		"missing column":      {reply: `[{"key":1}]`, failure: "has no 'id'"},
		"missing in capture":  {reply: `{"found":[{"key":1}]}`, keys: ", actual: keys", failure: "has no 'id'"},
		"null id":             {reply: `[{"id":null}]`, failure: "an id is null"},
		"ids of another kind": {reply: `[{"id":"doc:1"}]`, failure: "could never match"},
		"no JSON":             {reply: `oops`, failure: "not JSON"},
		"k of 0":              {reply: `[]`, keys: ", k: cycle", failure: "'k' must be a whole number of at least 1"},
	} {
		t.Run(name, func(t *testing.T) {
			for key, value := range map[string]string{"actual": "id", "expected": "truth", "k": "3"} {
				if !strings.Contains(c.keys, " "+key+":") {
					c.keys += ", " + key + ": " + value
				}
			}
			d := &echo{answer: func(context.Context, string) (string, error) { return c.reply, nil }}
			figures, err := runOnFakeClock(t, d, `phases: {p: {cycles: 1, bindings: 'truth := "[1, 2, 3, 4]"',
  ops: {o: {stmt: x, result: {keys: 'found[*].id'}, evaluations: {relevancy: {`+c.keys[2:]+`}}}}}}`)
			if c.failure == "" {
				require.NoError(t, err)
			} else {
				require.ErrorContains(t, err, c.failure)
			}
			gauges := figures.Phases[0].Ops[0].Gauges
			require.Len(t, valuesOf(gauges), len(c.want))
			for i, want := range c.want {
				assert.InDelta(t, want, gauges[i].Mean(), 1e-12, gauges[i].Name)
			}
		})
	}
}

func TestEachReplyIsScoredOnce(t *testing.T) {
	calls := map[string]int{}
	d := &echo{answer: func(_ context.Context, stmt string) (string, error) {
		switch calls[stmt]++; {
		case stmt == "0", calls[stmt] == 1:
			return "", &driver.Error{Name: "Busy", Retryable: true, Err: errors.New("no")}
		case stmt == "1":
			return "[1]", nil
		}
		return "[1, 2]", nil
	}}
	figures, err := runOnFakeClock(t, d, `phases: {p: {cycles: 5, errors: count, tries: 2,
  ops: {o: {stmt: "{cycle}", verify: count == 2, relevancy: {actual: $, expected: "'1,2'", k: 2}}}}}`)
	require.NoError(t, err)
	op := figures.Phases[0].Ops[0]
	assert.Equal(t, map[string]uint64{"Busy": 1, "VerifyFailed": 1}, op.ErrorsByName)
	assert.EqualValues(t, 5, op.Retries)
	assert.EqualValues(t, 4, op.Gauges[0].Count)
	assert.InDelta(t, 3.5, op.Gauges[0].Sum, 0)
}

func TestGaugeStopsAPhaseAndLeavesOutItsWarmUp(t *testing.T) {
	for _, rule := range []string{"recall < 60%", "{when: o.recall.min < 0.6}"} {
		figures, _ := runOnFakeClock(t, obedient(), `phases: {p: {rate: 10, warmup: 1s, duration: 1m, stop_when: [`+rule+`],
  ops: {o: {stmt: "[1]", metrics: {at: cycle}, relevancy: {actual: $, expected: "'1,2'", k: 2}}}}}`)
		p := figures.Phases[0]
		assert.Contains(t, p.Stopped, "(measured 0.5)")
		assert.InDelta(t, 10, p.Ops[0].Gauges[1].Min, 0)
	}
}

func TestFaultsOfGauges(t *testing.T) {
	for _, c := range [][3]string{
		{"", "metrics: {a: {value: 1, kind: timer}}", "gauge, counter or histogram, not 'timer'"},
		{"", "metrics: {a: {value: 1, format: '%.3f'}}", "the decimals to round to"},
		{"", "metrics: {a: {unit: ms}}", "needs a 'value'"},
		{"", "metrics: {a: 1, b: {value: 2, family: a}}", "two metrics called 'a'"},
		{"", "metrics: {a: {value: 1, cell: {b: 1}}}", "'cell' is not supported"},
		{"metrics: {a: {value: 1, cell: {b: 1}}},", "", "do not have 'b'"},
		{"", "metrics: {rate: 1}", "cannot be called 'rate'"},
		{"", "metrics: cycle + 1", "letters, digits and underscores"},
		{"", "metrics: {a: nothing}", "unknown wire: 'nothing'"},
		{"", "metrics: {a: \"'x'\"}", "metric 'a': its value, of type str, is not a number"},
		{"", "metrics: {a: {value: -1.0, kind: counter}}", "a counter cannot fall"},
		{"", "metrics: {a: \"'NaN'\"}", "cannot be added up"},
		{"", "evaluations: {other: 1}", "'other'"},
		{"", "relevancy: {actual: id, k: 1}", "needs 'expected'"},
		{"", "relevancy: {actual: id, expected: cycle, k: 2, r: 1}", "so it cannot be 1"},
		{"", "relevancy: {actual: id, expected: cycle, k: 1, functions: [recal]}", "unknown function 'recal'"},
		{"thresholds: [recall > 90],", "relevancy: {actual: id, expected: cycle, k: 1}", "runs from 0 to 1"},
		{"thresholds: [ndcg > 0.9],", "relevancy: {actual: id, expected: cycle, k: 1}", "rate; o.recall, alone or"},
		{"thresholds: [a.p50 > 1],", "metrics: {a: 1}", "has no percentiles"},
		{"metrics: {a: cycle},", "", "'cycle' belongs to an op"},
		{"bindings: 'n := cycle', metrics: n,", "", "each op has its own 'n'"},
		{"metrics: {a: 1}, stop_when: [a > 1],", "", "at its end"},
		{"metrics: {a: \"'x'\"},", "", "phase 'p': metric 'a'"},
	} {
		src := "phases: {p: {" + c[0] + " ops: {o: {stmt: x, " + c[1] + "}}}}"
		_, err := workload.Load("w.yaml", []byte(src), workload.Options{})
		if err == nil {
			_, err = runOnFakeClock(t, obedient(), src)
		}
		assert.ErrorContains(t, err, c[2], src)
	}
}
