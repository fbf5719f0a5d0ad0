package actors_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// echo is an embedder's driver: it keeps each op's stmt, and replies with what answer makes of it.
type echo struct {
	answer func(ctx context.Context, stmt string) (string, error)

	mu   sync.Mutex
	sent []string
}

type echoSession struct {
	*echo
	ops []*workload.Op
}

func (e *echo) Open(_ context.Context, ops []*workload.Op) (driver.Session, error) {
	return echoSession{e, ops}, nil
}

func (echoSession) Close() error { return nil }

func (s echoSession) Do(ctx context.Context, op int, args []kernel.Value) (driver.Reply, error) {
	stmt, _ := driver.Field(s.ops[op], "stmt")
	text, err := driver.AppendText(nil, stmt.Template, args)
	if err != nil {
		return driver.Reply{}, err
	}
	s.mu.Lock()
	s.sent = append(s.sent, string(text))
	s.mu.Unlock()
	if s.answer == nil {
		return driver.Reply{Body: text}, nil
	}
	body, err := s.answer(ctx, string(text))
	return driver.Reply{Body: []byte(body)}, err
}

// figures are the fields of the JSON report that these tests read.
type figures struct {
	Interrupted bool
	Phases      []struct {
		Missed     uint64
		Thresholds []struct{ Held bool }
		Ops        []struct {
			Count, Errors uint64
			ByName        map[string]uint64  `json:"errors_by_name"`
			Response      map[string]float64 `json:"response_ms"`
			Service       map[string]float64 `json:"service_ms"`
		}
	}
}

func runLoad(t *testing.T, d driver.Driver, src string, l actors.Load, overrides ...string) (f figures, err error) {
	t.Helper()
	opts := workload.Options{Overrides: map[string]string{"adapter": "test"}, Adapters: map[string][]string{"test": nil, "stdout": nil}}
	if checker, ok := d.(driver.Checker); ok {
		opts.Adapters["test"] = checker.Settings()
	}
	for pair := range slices.Chunk(overrides, 2) {
		opts.Overrides[pair[0]] = pair[1]
	}
	l.Workload, err = workload.Load("w.yaml", []byte(strings.ReplaceAll(src, "\t", "  ")), opts)
	require.NoError(t, err)
	l.Drivers = map[string]driver.Driver{"test": d}
	report, err := start(t, nil).RunWorkload(t.Context(), l)
	if report != nil {
		var text bytes.Buffer
		require.NoError(t, report.WriteJSON(&text))
		require.NoError(t, json.Unmarshal(text.Bytes(), &f))
	}
	return f, err
}

func TestATopLevelBindingFollowsEachOpsCycle(t *testing.T) {
	d := &echo{}
	_, err := runLoad(t, d, `
params: {size: 1000000}
bindings: "id := hash(cycle) % size"
scenarios:
	default:
		- set: {size: 5}
		  phases: [p]
phases:
	p:
		cycles: 2
		ops: {a: "a {id} {size}", b: "b {id}"}`, actors.Load{})
	require.NoError(t, err)
	assert.Equal(t, []string{"a 607535 5", "b 822465", "a 348110 5", "b 139053"}, d.sent)
}

func TestWritesCommitOncePerSuccess(t *testing.T) {
	var tries atomic.Int64
	d := &echo{answer: func(_ context.Context, stmt string) (string, error) {
		switch {
		case stmt == "fail":
			return "", &driver.Error{Name: "Refused", Err: errors.New("no")}
		case stmt == "flaky" && tries.Add(1) == 1:
			return "", &driver.Error{Name: "Busy", Retryable: true, Err: errors.New("later")}
		case stmt == "flaky" && tries.Load() == 20:
			panic("a fiber restarts")
		}
		return "[1,2,3]", nil
	}}
	f, err := runLoad(t, d, `
bindings: "shared ops := 0\nshared rows := 0\nshared entries := 0"
scenarios:
	default:
		- bindings: "entries := entries + 1"
		  phases: [work, show]
phases:
	work:
		cycles: 50
		concurrency: 8
		errors: "Busy:retry;.*:counter"
		bindings: "ops := ops + 1"
		ops:
			good: {stmt: good, result: "rows := rows + count"}
			flaky: flaky
			bad: fail
			skipped: {stmt: never, if: "cycle > 1000"}
			wrong: {stmt: wrong, verify: "count == 2"}
	show:
		ops: {total: "{ops} {rows} {entries}"}`, actors.Load{})
	require.NoError(t, err)
	assert.Equal(t, "99 150 1", d.sent[len(d.sent)-1], "the op that panicked is no success")
	assert.Equal(t, map[string]uint64{"Panic": 1}, f.Phases[0].Ops[1].ByName)
	assert.Equal(t, map[string]uint64{"Refused": 50}, f.Phases[0].Ops[2].ByName)
	assert.Equal(t, map[string]uint64{"VerifyFailed": 50}, f.Phases[0].Ops[4].ByName)
}

const createThenFetch = `
scenarios:
	default:
		- for_each: "size in 1,2"
		  phases: [other, p]
phases:
	other:
		ops: {x: "0"}
	p:
		cycles: 200
		concurrency: 16
		ops:
			create: {stmt: '{"id": -{9000000000000000000 + cycle}}', capture: {id: /id}}
			idle: "0"
			fetch:
				stmt: '{"got": {id}, "size": {size}}'
				capture: {got: /got}
				verify: 'got == "-{9000000000000000000 + cycle - 2}"'`

func TestCapturesArePrivateToTheirStanzaAndExact(t *testing.T) {
	f, err := runLoad(t, &echo{}, createThenFetch, actors.Load{})
	require.NoError(t, err)
	assert.EqualValues(t, 200, f.Phases[1].Ops[2].Count)
	assert.Zero(t, f.Phases[1].Ops[2].Errors)
}

func TestReplayRunsOneOpAfterThoseThatFeedIt(t *testing.T) {
	d, cycle := &echo{}, uint64(32)
	_, err := runLoad(t, d, createThenFetch, actors.Load{Phases: []string{"p"}, OnlyCycle: &cycle}, "size", "2")
	require.NoError(t, err)
	assert.Equal(t, []string{`{"id": -9000000000000000030}`, `{"got": -9000000000000000030, "size": 2}`}, d.sent)
}

func TestAFailureNamesWhatReplaysIt(t *testing.T) {
	d := &echo{answer: func(_ context.Context, stmt string) (string, error) {
		if stmt == "2 7" {
			return "", errors.New("broken")
		}
		return "", nil
	}}
	f, err := runLoad(t, d, "phases:\n\tp:\n\t\tfor_each: 'k in 1,2,3'\n\t\tcycles: 20\n\t\tops: {o: '{k} {cycle}'}", actors.Load{})
	failure, ok := errors.AsType[*actors.OpError](err)
	require.True(t, ok, err)
	assert.Equal(t, "p o 7 k=2", fmt.Sprint(failure.Phase, " ", failure.Op, " ", failure.Cycle, " ", failure.Coordinates[0].Name, "=", failure.Coordinates[0].Value))
	assert.Len(t, f.Phases, 2)
}

func TestAFaultInALaterPhaseIsFoundBeforeAnyLoad(t *testing.T) {
	d := &echo{}
	_, err := runLoad(t, d, "phases:\n\tp:\n\t\tops: {o: x}\n\tq:\n\t\tbindings: |\n\t\t\ta := 1\n\t\t\tb := hsah(a)\n\t\tops: {o: '{b}'}", actors.Load{})
	require.ErrorContains(t, err, "w.yaml:7:12: unknown function: 'hsah'")
	assert.Empty(t, d.sent)
}

func TestAPacedPhaseSchedulesExactlyItsOpsAndLeavesOutTheWarmup(t *testing.T) {
	d := &echo{}
	f, err := runLoad(t, d, "phases:\n\tp: {rate: 1000, warmup: 50ms, duration: 200ms, concurrency: 4, ops: {o: '{cycle}'}}", actors.Load{})
	require.NoError(t, err)
	assert.Len(t, d.sent, 250)
	assert.EqualValues(t, 200, f.Phases[0].Ops[0].Count)
}

func TestAnOverloadedPhaseEndsAndCountsWhatItMissed(t *testing.T) {
	d := &echo{answer: func(ctx context.Context, stmt string) (string, error) {
		if stmt >= "3" {
			<-ctx.Done()
		}
		return "", ctx.Err()
	}}
	f, err := runLoad(t, d, `
phases:
	p: {rate: 1000, duration: 100ms, grace: 400ms, thresholds: ["errors < 1%"], ops: {o: '{cycle}'}}`, actors.Load{})
	require.NoError(t, err)
	assert.EqualValues(t, 96, f.Phases[0].Missed)
	assert.Equal(t, map[string]uint64{"Cancelled": 1, "Missed": 96}, f.Phases[0].Ops[0].ByName)
	assert.False(t, f.Phases[0].Thresholds[0].Held)
}

func TestDrainingFinishesTheOpInFlightAndKeepsTheReport(t *testing.T) {
	drain := make(chan struct{})
	d := &echo{answer: func(ctx context.Context, stmt string) (string, error) {
		if stmt == "4" {
			close(drain)
			time.Sleep(10 * time.Millisecond)
		}
		return "", ctx.Err()
	}}
	f, err := runLoad(t, d, "phases:\n\tp: {cycles: 1M, ops: {o: '{cycle}'}}\n\tq: {ops: {o: x}}", actors.Load{Drain: drain})
	require.NoError(t, err)
	assert.True(t, f.Interrupted)
	require.Len(t, f.Phases, 1)
	assert.EqualValues(t, 5, f.Phases[0].Ops[0].Count)
	assert.Zero(t, f.Phases[0].Ops[0].Errors)
}
