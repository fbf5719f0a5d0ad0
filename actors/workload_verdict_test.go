package actors_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// obedient does what each op's stmt says. Any other stmt is its own reply.
func obedient() *echo {
	return &echo{answer: func(ctx context.Context, stmt string) (string, error) {
		switch stmt {
		case "hang":
			<-ctx.Done()
			return "", ctx.Err()
		case "refuse", "busy":
			return "", &driver.Error{Name: stmt, Retryable: true, Err: errors.New("no")}
		case "slow":
			time.Sleep(499 * time.Millisecond)
		}
		time.Sleep(time.Millisecond)
		return stmt, nil
	}}
}

// runOnFakeClock runs a workload whose ops all go to one driver.
func runOnFakeClock(t *testing.T, d driver.Driver, src string) (figures *report.Report, runErr error) {
	t.Helper()
	w, err := workload.Load("w.yaml", []byte(src), workload.Options{})
	require.NoError(t, err)
	synctest.Test(t, func(t *testing.T) {
		r, err := actors.Start(nil)
		require.NoError(t, err)
		defer r.Close()
		figures, runErr = r.RunWorkload(t.Context(), actors.Load{Workload: w, Drivers: map[string]driver.Driver{"stdout": d}})
	})
	return figures, runErr
}

func text(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, write(&out))
	return out.String()
}

func TestOnlyWhatTheUserWroteLetsALostOpPass(t *testing.T) {
	const hangs = `rate: 10, duration: 1s, ops: {a: x, b: '{{if(cycle < 4, "x", "hang")}}'}`
	const overran, nothing = "1 Cancelled and 4 Missed", "no op succeeded"
	for phase, want := range map[string]string{
		hangs:                                             overran,
		hangs + ", errors: stop":                          overran,
		hangs + ", errors: 'Timeout:counter'":             overran,
		hangs + ", thresholds: [p50 < 1h]":                overran,
		hangs + ", errors: 'Missed:counter'":              "1 Cancelled and 0 Missed",
		hangs + ", thresholds: [b.errors < 90%]":          "0 Cancelled and 2 Missed",
		hangs + ", errors: counter":                       "",
		hangs + ", errors: 'Missed,Cancelled:warn'":       "",
		hangs + ", thresholds: [errors < 90%]":            "",
		"duration: 1s, ops: hang":                         "1 Cancelled and 0 Missed",
		"duration: 1s, warmup: 1s, ops: hang":             "1 Cancelled and 0 Missed",
		"duration: 1s, errors: counter, ops: hang":        nothing,
		"errors: counter, ops: refuse":                    nothing,
		"thresholds: [errors < 5], ops: refuse":           nothing,
		"errors: 'busy:ignore;warn', ops: [busy, refuse]": nothing,
		"errors: ignore, ops: refuse":                     "",
		"errors: counter, ops: [refuse, x]":               "",
		"ops: {a: {stmt: x, if: cycle > 5}}":              "",
		"cycles: 0, ops: x":                               "",
	} {
		r, err := runOnFakeClock(t, obedient(), "phases: {p: {"+phase+"}, next: {ops: x}}")
		require.NoError(t, err, phase)
		require.Len(t, r.Phases, 2, phase)
		assert.Equal(t, want == "", r.Held(), phase)
		for _, write := range []func(io.Writer) error{r.WriteSummary, r.WriteJSON, r.WriteHTML} {
			assert.Contains(t, text(t, write), want, phase)
		}
		saved, err := report.ReadJSON(strings.NewReader(text(t, r.WriteJSON)))
		require.NoError(t, err)
		assert.Equal(t, r.Held(), saved.Held(), phase)
	}
}

func TestAThresholdOnOneOpLeavesTheOthersStopping(t *testing.T) {
	_, err := runOnFakeClock(t, obedient(), "phases: {p: {thresholds: [a.errors < 1%], ops: {a: busy, b: refuse}}}")
	assert.ErrorContains(t, err, "op 'b', cycle 1: refuse")
}

func TestARetryVerbCoversOnlyTheErrorsOfItsRule(t *testing.T) {
	for tries, want := range map[string][]uint64{"": {2, 0}, "tries: 3,": {2, 2}, "tries: 1,": {0, 0}} {
		r, err := runOnFakeClock(t, obedient(), "phases: {p: {"+tries+" errors: 'busy:retry(2),counter;counter', ops: {a: busy, b: refuse}}}")
		require.NoError(t, err)
		assert.Equal(t, want, []uint64{r.Phases[0].Ops[0].Retries, r.Phases[0].Ops[1].Retries}, tries)
	}
}

func TestOpsThatWereNeverSentMeetNoThreshold(t *testing.T) {
	r, err := runOnFakeClock(t, obedient(), `phases: {p: {cycles: 100, ordered: true, errors: counter,
  thresholds: [p50 < 100ms, stanza.p50 < 100ms, p50 < 1h], ops: '{{if(cycle - 90 < 9, "slow", "x")}}'}}`)
	require.NoError(t, err)
	p := r.Phases[0]
	require.EqualValues(t, 90, p.Ops[0].ErrorsByName["BindError"])
	assert.Equal(t, []bool{false, false, true}, []bool{p.Thresholds[0].Held, p.Thresholds[1].Held, p.Thresholds[2].Held})
}

func TestRanksRoundUp(t *testing.T) {
	r, err := runOnFakeClock(t, obedient(), `phases: {p: {cycles: 160, thresholds: [p99 < 100ms, p98.75 < 100ms],
  ops: '{{if(cycle < 2, "slow", "x")}}'}}`)
	require.NoError(t, err)
	p := r.Phases[0]
	assert.Equal(t, []bool{false, true}, []bool{p.Thresholds[0].Held, p.Thresholds[1].Held})
	assert.Equal(t, []float64{500, 500, 500}, []float64{p.Response.P99, p.Service.P99, p.Timeline[0].Response.P99})
	assert.Contains(t, p.Curve, report.Percentile{Percent: 99, Response: 500, Service: 500})
}

func TestRateTimesDurationRoundsUp(t *testing.T) {
	for schedule, want := range map[string]uint64{
		"rate: 0.1, duration: 4s":             1,
		"rate: 0.1, duration: 4s, warmup: 1s": 1,
		"rate: 0.07, duration: 100s":          7,
		"rate: 100, duration: 70ms":           7,
		"rate: 2, duration: 1.1s":             3,
		"rate: '{{5.0 / 3.0}}', duration: 3s": 5,
	} {
		r, err := runOnFakeClock(t, obedient(), "phases: {p: {"+schedule+", ops: x}}")
		require.NoError(t, err, schedule)
		p := r.Phases[0]
		assert.Equal(t, []uint64{want, 0}, []uint64{p.Count, p.Errors}, schedule)
		assert.InEpsilon(t, p.TargetRate, p.AchievedRate, 1e-9, schedule)
	}
}

func TestAPhaseThatMeasuresNothingIsAnError(t *testing.T) {
	for phase, want := range map[string]string{
		"cycles: 50, warmup: 1s, rate: 50, ops: x":           "w.yaml:1:10: phase 'p': nothing would be measured",
		"cycles: 50, warmup: 1s, ops: x":                     "phase 'p': nothing was measured, since no op started after the warm-up of 1s",
		"for_each: 'k in 1,2', where: '{k} > 2', ops: '{k}'": "no phase ran, since this sweep has no steps",
		"duration: 100ms, warmup: 100ms, ops: slow":          "no op started after the warm-up",
		"duration: 1s, ops: {a: {stmt: x, delay: 2s}}":       "no op started within the duration",
	} {
		r, err := runOnFakeClock(t, obedient(), "phases: {p: {"+phase+"}}")
		require.ErrorContains(t, err, want, phase)
		assert.True(t, r == nil || len(r.Phases) == 0 || !r.Phases[0].Complete, phase)
	}
}

func TestRetriesAreCounted(t *testing.T) {
	attempts := 0
	d := &echo{answer: func(_ context.Context, stmt string) (string, error) {
		if attempts++; stmt == "never" || attempts%2 == 1 {
			return "", &driver.Error{Name: "HttpStatus503", Retryable: true, Err: errors.New("later")}
		}
		return "", nil
	}}
	r, err := runOnFakeClock(t, d, "phases: {p: {cycles: 10, tries: 3, ops: x}, q: {tries: 3, errors: ignore, ops: never}}")
	require.NoError(t, err)
	p := r.Phases[0]
	assert.Equal(t, []uint64{10, 0, 10, 10, 2}, []uint64{p.Count, p.Errors, p.Retries, p.Ops[0].Retries, r.Phases[1].Retries})
	assert.Regexp(t, `ops +retries +errors.*\np +10 +10 +0 `, text(t, r.WriteSummary))
	assert.Contains(t, text(t, r.WriteJSON), `"retries": 10`)
}

// loader stores a batch's rows but for the value 7, as a trigger might, and refuses a batch that has the value 13.
type loader struct{ stored uint64 }

func (l *loader) Open(context.Context, []*workload.Op) (driver.Session, error) { return l, nil }
func (*loader) Close() error                                                   { return nil }

func (l *loader) Do(_ context.Context, _ int, args []kernel.Value) (driver.Reply, error) {
	reply := driver.Reply{Counted: true}
	for _, v := range args {
		if v.String() == "13" {
			return reply, errors.New("refused")
		}
		if v.String() != "7" {
			reply.Count++
		}
	}
	l.stored += reply.Count
	return reply, nil
}

func TestACopyCountsTheRowsStored(t *testing.T) {
	d := &loader{}
	r, err := runOnFakeClock(t, d, `phases: {p: {cycles: 40, rate: 10, errors: counter,
  ops: {a: {copy: t, columns: [cycle], batch: 10, if: cycle % 2 == 1 && cycle < 30}}}}`)
	require.NoError(t, err)
	p := r.Phases[0]
	assert.Equal(t, []uint64{9, 9, 25, 3, 1}, []uint64{d.stored, p.Rows, p.Skipped, p.Count, p.Errors})
	assert.False(t, p.Behind)
	assert.Equal(t, 4.0, p.Seconds)
}

func TestABatchThatOutlastsTheWarmUpLeavesTheRateReached(t *testing.T) {
	r, err := runOnFakeClock(t, &loader{}, `phases: {p: {start: 100, rate: 100, warmup: 450ms, duration: 1s, metrics: {n: cycles_total},
  ops: {a: {copy: t, columns: [cycle], batch: 30}}}}`)
	require.NoError(t, err)
	p := r.Phases[0]
	assert.False(t, p.Behind)
	assert.InDelta(t, 100, p.AchievedRate, 1e-6)
	assert.Equal(t, []float64{85, 3}, []float64{float64(p.Rows), p.Gauges[0].Sum})
}

func TestWhatFollowsTheReplyToABatchCannotDifferByRow(t *testing.T) {
	run := func(key string) error {
		_, err := runOnFakeClock(t, &loader{}, `bindings: "shared total := 0"
phases: {p: {cycles: 4, bindings: "c := cycle", ops: {a: {copy: t, columns: [c], `+key+`}}}}`)
		return err
	}
	for _, key := range []string{"verify: c == 3", "metrics: {g: c}", `result: "total := total + c"`, `bindings: "total := c"`} {
		assert.ErrorContains(t, run(key), "a batch has one reply", key)
	}
	for _, key := range []string{"verify: count == 4", `result: "total := total + count"`, "verify: c < 4, batch: 1"} {
		assert.NoError(t, run(key), key)
	}
}

func TestAWriteThroughOfNoneFailsItsOp(t *testing.T) {
	const source = `bindings: "shared total := 0\nshared ops := 0"
phases:
  p:
    cycles: 3
    errors: %s
    ops:
      add:
        stmt: '{{if(cycle == 2, "null", "[5]")}}'
        capture: {n: /0}
        result: "total := total + n\nops := ops + 1\nseen := 1"
      after: {stmt: seen, if: seen}
  show: {ops: '{total} {ops}'}`
	d := obedient()
	r, err := runOnFakeClock(t, d, fmt.Sprintf(source, "counter"))
	require.NoError(t, err)
	assert.Equal(t, []string{"[5]", "seen", "null", "[5]", "seen", "10 2"}, d.sent)
	assert.Equal(t, map[string]uint64{"CaptureError": 1}, r.Phases[0].Ops[0].ErrorsByName)

	_, err = runOnFakeClock(t, d, fmt.Sprintf(source, "stop"))
	require.ErrorContains(t, err, "cycle 2: CaptureError: shared 'total' keeps its value")
	assert.ErrorContains(t, err, "(the reply has no n)")
}
