package actors_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/scopetree/workload"
)

func TestControlGivesThePhasesValueNow(t *testing.T) {
	for name, c := range map[string]struct {
		phase string
		want  []string
	}{
		"level":   {"rate: 2.5, concurrency: 3, cycles: 1", []string{"2.5 3"}},
		"unpaced": {"cycles: 1", []string{"0.0 1"}},
		"stages":  {"rate: 1, stages: [{duration: 1s}, {duration: 0s, rate: 2}, {duration: 1s}]", []string{"1.0 1", "2.0 1", "2.0 1"}},
		"search":  {"search: {rate: 2..2}, duration: 500ms, thresholds: ['errors < 1']", []string{"2.0 64"}},
	} {
		onFakeClock(t, name, func(t *testing.T) {
			d := &echo{}
			runWhole(t, d, `phases: {p: {`+c.phase+`, bindings: 'r := control("rate")',
				ops: {o: {bindings: 'n := control_u64("concurrency")', stmt: "{r} {n}"}}}}`)
			assert.Equal(t, c.want, d.sent)
		})
	}
	onFakeClock(t, "a wire, a target, and the wire again", func(t *testing.T) {
		d := &echo{}
		run := startLoad(t, start(t, nil).Root(), "w", loadOf(t, d, `
bindings: "extern visits: f64 = 10"
phases: {p: {rate: "{visits}", duration: 4s, bindings: 'r := control_u64("rate")', ops: {o: "{r}"}}}`))
		last := func() string { sent := d.sentAfter(900 * time.Millisecond); return sent[len(sent)-1] }
		assert.Equal(t, "10", last())
		require.NoError(t, find(t, run.Scope(), "p").SetWire("target_rate", 30))
		require.NoError(t, run.Scope().SetWire("visits", 20))
		assert.Equal(t, "30", last())
		require.NoError(t, find(t, run.Scope(), "p").SetWire("target_rate", nil))
		assert.Equal(t, "20", last())
		_, err := run.Wait()
		require.NoError(t, err)
	})
}

func TestControlSet(t *testing.T) {
	const add = `'x := control_set("rate", control("rate") + 1)'`
	for name, c := range map[string]struct{ top, phase, op string }{
		"in a phase":                 {phase: "bindings: " + add + ", "},
		"in an op":                   {op: "bindings: " + add + ", "},
		"in a result":                {op: "result: " + add + ", "},
		"beside the file's own wire": {top: "params: {target_rate: 1}\n", op: `result: 'x := control_set("rate", control("rate") + target_rate)', `},
	} {
		onFakeClock(t, "no update is lost "+name, func(t *testing.T) {
			// Of 200 ops that overlap, the first fails. Those after them are skipped.
			d := &echo{answer: func(_ context.Context, stmt string) (string, error) {
				if time.Sleep(20 * time.Millisecond); stmt == "0" {
					return "", errors.New("refused")
				}
				return "", nil
			}}
			run := startLoad(t, start(t, nil).Root(), "w", loadOf(t, d, c.top+`phases: {p: {rate: 1000, concurrency: 16, duration: 1h, errors: counter,
				`+c.phase+`ops: {o: {`+c.op+`if: "cycle < 200", stmt: "{cycle}"}}}}`))
			require.Len(t, d.sentAfter(time.Second), 200)
			wire := "target_rate"
			if c.top != "" {
				wire = "__target_rate"
			}
			rate, err := find(t, run.Scope(), "p").Pull(wire)
			require.NoError(t, err)
			assert.Equal(t, "1199.0", rate.String())
			run.Drain()
			_, err = run.Wait()
			require.NoError(t, err)
		})
	}
	onFakeClock(t, "the phase follows it", func(t *testing.T) {
		figures := runWhole(t, taking(100*time.Millisecond), `
phases:
	paced: {rate: 1, concurrency: 8, duration: 2s, bindings: 'x := control_set("rate", 50)', ops: {o: x}}
	sized: {duration: 2s, ops: {o: {stmt: "{{1}}", result: 'x := control_set("concurrency", 3.6)'}}}`)
		assert.InDelta(t, 95, figures.Phases[0].Count, 2)
		assert.InDelta(t, 77, figures.Phases[1].Count, 2)
	})
	t.Run("a value that is no count fails the op", func(t *testing.T) {
		_, err := start(t, nil).RunWorkload(t.Context(), loadOf(t, &echo{},
			`phases: {p: {bindings: 'x := control_set("concurrency", control("concurrency") - 2)', ops: {o: x}}}`))
		assert.ErrorContains(t, err, "-1 is not a count")
	})
}

func TestMisplacedControlsAreRefused(t *testing.T) {
	const only = "works only in the bindings of a workload's phase or op"
	phase := func(keys string) string { return "phases: {p: {" + keys + ", ops: {o: x}}}" }
	for src, want := range map[string]string{
		`bindings: 'r := control("rate")'` + "\nops: {o: x}":                                                             only,
		`ops: {o: {if: 'control("rate") > 1', stmt: x}}`:                                                                 only,
		phase(`stop_when: [{when: 'control("rate") > 1'}]`):                                                              only,
		phase(`bindings: 'r := control("rat")'`):                                                                         "unknown control 'rat'",
		phase(`bindings: 'r := control("{cycle}")'`):                                                                     "must be a constant",
		phase(`bindings: 'r := control_set("rate")'`):                                                                    "it takes 2",
		phase(`bindings: 'r := control_set("rate", "fast")'`):                                                            "cannot connect str",
		phase(`bindings: 'r := if(cycle > 1, control_set("rate", 1), 0)'`):                                               "all of a plain binding",
		phase(`bindings: 'const r := control_set("rate", 1)'`):                                                           "all of a plain binding",
		phase(`bindings: 'const r := control("rate")'`):                                                                  "needed before the phase runs",
		phase(`rate: "{r}", bindings: 'r := control("rate") + 1'`):                                                       "needed before the phase runs",
		phase(`bindings: "a := control_set('rate', 1)\nb := control_set('rate', 2)"`):                                    "set twice",
		phase(`search: {rate: 1..2}, duration: 1s, thresholds: ["errors < 1"], bindings: 'r := control_set("rate", 1)'`): "searches for its rate",
	} {
		_, err := start(t, nil).Root().CheckWorkload(t.Context(), "w", loadOf(t, &echo{}, src))
		require.ErrorContains(t, err, want, src)
		assert.ErrorContains(t, err, "w.yaml:1:", src)
	}
}

func TestARunWarnsOfAnOverrideWithNoEffect(t *testing.T) {
	l := loadOf(t, &echo{}, "ops: {o: x}")
	assert.Empty(t, startLoad(t, start(t, nil).Root(), "plain", l).Warnings())

	var err error
	l.Workload, err = workload.Load("w.yaml", []byte("phases: {p: {adapter: test, rate: 1000, ops: {o: x}}}"),
		workload.Options{Overrides: map[string]string{"rate": "5"}, Adapters: map[string][]string{"test": nil}})
	require.NoError(t, err)
	run := startLoad(t, start(t, nil).Root(), "w", l)
	require.Len(t, run.Warnings(), 1)
	require.ErrorContains(t, run.Warnings()[0], "p.rate")
	figures, err := run.Wait()
	require.NoError(t, err)
	assert.Equal(t, 1000.0, figures.Phases[0].TargetRate)
}
