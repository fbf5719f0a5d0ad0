package testkit_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/drivertest"
	"github.com/pdrun/pdrun/fiber/driver/internal/optest"
	"github.com/pdrun/pdrun/fiber/driver/testkit"
	"github.com/pdrun/pdrun/scopetree/workload"
)

func load(t *testing.T, fields string, settings ...string) *workload.Op {
	t.Helper()
	return optest.Op(t, "op: {stmt: hello, "+fields+"}", settings...)
}

func nameOf(err error) string {
	if failure, ok := errors.AsType[*driver.Error](err); ok {
		return failure.Name
	}
	return "ok"
}

func TestConformance(t *testing.T) {
	terminal, err := os.Create(filepath.Join(t.TempDir(), "terminal"))
	require.NoError(t, err)
	defer terminal.Close()
	require.NoError(t, drivertest.Check(t.Context(), drivertest.Config{
		Driver: testkit.New(terminal), Echoes: true,
		Op:        `{stmt: "{token}", result-latency: 50us, result-capacity: 2}`,
		SlowOp:    `{stmt: slow, result-latency: 1h}`,
		FailingOp: `{stmt: bad, result-error-rate: 1}`,
		Received: func() ([]string, error) {
			text, err := os.ReadFile(terminal.Name())
			return strings.Fields(string(text)), err
		},
	}))
}

func TestReplies(t *testing.T) {
	var out strings.Builder
	for fields, want := range map[string]string{
		`result-body: {rows: [{id: "{v}"}, 2]}`: `{"rows":[{"id":7},2]}`, `result-body: text`: `"text"`, `result-body: null`: "hello",
	} {
		body, err := optest.Do(t, testkit.New(&out), load(t, fields, "format=raw"), 7)
		require.NoError(t, err)
		assert.Equal(t, want, body)
	}
	assert.Equal(t, "hello\nhello\nhello\n", out.String())
}

func TestErrorsFollowTheCycle(t *testing.T) {
	op := load(t, "result-error-rate: 0.1, result-error-name: Busy, result-panic-rate: 0.5, result-throw-at: 3")
	run := func() (names []string, counts map[string]int) {
		s, counts := optest.Open(t, testkit.New(io.Discard), op), map[string]int{}
		starter, ok := s.(driver.CycleStarter)
		require.True(t, ok)
		for cycle := range uint64(10_000) {
			starter.StartCycle(cycle)
			_, err := s.Do(t.Context(), 0, nil)
			names = append(names, nameOf(err))
			counts[nameOf(err)]++
		}
		return names, counts
	}
	names, counts := run()
	again, _ := run()
	assert.Equal(t, names, again)
	assert.Equal(t, "ThrowAt", names[3])
	assert.Equal(t, 1, counts["ThrowAt"])
	assert.InDelta(t, 1000, counts["Busy"], 100)
	assert.InDelta(t, 4500, counts["Panic"], 200)
}

func TestQueue(t *testing.T) {
	for fields, want := range map[string][]string{
		"result-latency: 10":                                           {"10ms ok", "10ms ok", "10ms ok", "10ms ok"},
		`result-latency: "{v}ms", result-capacity: "{v}"`:              {"2ms ok", "2ms ok", "4ms ok", "4ms ok"},
		"result-latency: 10ms, result-capacity: 1, result-overload: 2": {"0s Overload", "0s Overload", "10ms ok", "20ms ok"},
		"result-latency: 20s, result-capacity: 3":                      {"20s ok", "20s ok", "20s ok", "30s Timeout"},
		`result-load: "{v}", result-overload: 1`:                       slices.Repeat([]string{"0s Overload"}, 4),
		`result-load: "{v}", result-overload: 2, result-latency: 5`:    slices.Repeat([]string{"5ms ok"}, 4),
	} {
		synctest.Test(t, func(t *testing.T) {
			d, op, got := testkit.New(io.Discard), load(t, fields, "stdout=silent"), make([]string, 4)
			var fibers sync.WaitGroup
			for i := range got {
				s, args, began := optest.Open(t, d, op), optest.Args(t, op, 2), time.Now()
				fibers.Go(func() {
					_, err := s.Do(t.Context(), 0, args)
					got[i] = time.Since(began).String() + " " + nameOf(err)
				})
			}
			fibers.Wait()
			assert.ElementsMatch(t, want, got, fields)
		})
	}
}

func TestBadValues(t *testing.T) {
	d := testkit.New(io.Discard)
	for fields, want := range map[string]string{
		"result-latency: soon":  "'result-latency' must be milliseconds",
		"result-latency: -1":    "from 0 to 24h, not '-1'",
		"result-error-rate: 5":  "from 0 to 1, not '5'",
		"result-capacity: [1]":  "one value",
		"result-capacity: 1.5":  "a whole number",
		"result-latncy: 1":      "result-latency",
		"result-error-name: ''": "a name",
	} {
		require.ErrorContains(t, driver.Check(d, load(t, fields)), want)
	}
	_, err := optest.Do(t, d, load(t, `result-latency: "{v}"`), "soon")
	require.Error(t, optest.Failure(t, err, "BindError").Err)
	_, err = optest.Do(t, d, load(t, "result-error-rate: 0", "result-error-rate=1"), nil)
	require.Error(t, optest.Failure(t, err, "ModelError").Err)
}
