package actors_test

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/kernel"
)

// flaky panics on the first two tries at every fifth cycle.
type flaky [2000]atomic.Int32

func (f *flaky) try(cycle uint64) uint64 {
	if cycle%5 == 0 && f[cycle].Add(1) <= 2 {
		panic("flaky")
	}
	return cycle
}

func (f *flaky) run(t *testing.T, s *actors.Scope, each func(context.Context, uint64, *state) error) {
	t.Helper()
	report, err := s.Run(t.Context(), actors.Job{Cycles: uint64(len(f)), Fibers: 4, Each: each})
	require.NoError(t, err)
	assert.Equal(t, actors.Report{Cycles: 2000, Restarts: 800}, report)
}

func TestRestartsLoseAndRepeatNoCommit(t *testing.T) {
	outer, inner := counting(t)
	var f flaky
	f.run(t, inner, func(_ context.Context, cycle uint64, _ *state) error {
		f.try(cycle)
		return nil
	})
	assertCommitted(t, outer, 2000)
}

func TestAPanicInUpdateLeavesTheCellUsable(t *testing.T) {
	s := child(t, start(t, nil).Root(), "s", "shared sum := 0")
	var f flaky
	f.run(t, s, func(_ context.Context, cycle uint64, st *state) error {
		return st.Update("sum", func(old kernel.Value) any {
			sum, err := kernel.As[uint64](old)
			assert.NoError(t, err)
			return sum + f.try(cycle)
		})
	})
	assert.EqualValues(t, 2000*1999/2, read(t, s, "sum"))
}

func TestAPanicInCommitWritesNothing(t *testing.T) {
	for _, engine := range []kernel.Engine{kernel.Interpreter, kernel.Closure, kernel.Native} {
		var f flaky
		outer, _ := counting(t)
		f.run(t, child(t, outer, "flaky", "count := count + 1\nsum := sum + flaky(cycle)",
			kernel.WithFunc("flaky", f.try), kernel.WithEngine(engine)), nil)
		assertCommitted(t, outer, 2000)
	}
}

func TestAPanicInAnOuterWireLeavesItsOwnerUsable(t *testing.T) {
	var f flaky
	outer := child(t, start(t, nil).Root(), "outer", "n := flaky(cycle) + 1", kernel.WithFunc("flaky", f.try))
	inner := child(t, outer, "inner", "m := n + 1")
	report, err := inner.Run(t.Context(), actors.Job{Cycles: 10, Fibers: 1, Each: func(_ context.Context, _ uint64, st *state) error {
		assert.EqualValues(t, 2, read(t, st, "m"))
		return nil
	}})
	require.NoError(t, err)
	assert.Equal(t, actors.Report{Cycles: 10, Restarts: 2}, report)
	assert.EqualValues(t, 1, read(t, outer, "n"))
}

func TestTheThirdPanicNamesItsCycle(t *testing.T) {
	outer, inner := counting(t)
	broken := errors.New("broken")
	tries := 0
	report, err := inner.Run(t.Context(), actors.Job{Cycles: 43, Fibers: 1, Each: func(_ context.Context, cycle uint64, _ *state) error {
		if cycle == 42 {
			tries++
			panic(broken)
		}
		return nil
	}})
	require.ErrorIs(t, err, broken)
	require.ErrorContains(t, err, "cycle 42: 3 panics in a row")
	require.ErrorContains(t, err, "restart_test.go", "the stack")
	assert.Equal(t, 3, tries)
	assert.Equal(t, actors.Report{Cycles: 42, Restarts: 2}, report)
	assertCommitted(t, outer, 42)
}

func TestAPrivateWriteIsLostOnRestart(t *testing.T) {
	s := child(t, start(t, nil).Root(), "s", "extern x: u64 = 1")
	require.NoError(t, s.SetWire("x", 2))
	var seen []uint64
	_, err := s.Run(t.Context(), actors.Job{Cycles: 3, Fibers: 1, Each: func(_ context.Context, cycle uint64, st *state) error {
		if seen = append(seen, read(t, st, "x")); len(seen) == 2 {
			assert.EqualValues(t, 2, read(t, s, "x"))
			panic("once")
		}
		return st.SetWire("x", 10+cycle)
	}})
	require.NoError(t, err)
	assert.Equal(t, []uint64{2, 10, 2, 11}, seen)
	assert.EqualValues(t, 2, read(t, s, "x"))
}

func TestGoexitFailsTheRun(t *testing.T) {
	outer, inner := counting(t)
	report, err := inner.Run(t.Context(), actors.Job{Cycles: endless, Fibers: 4, Each: func(_ context.Context, cycle uint64, _ *state) error {
		if cycle == 300 {
			runtime.Goexit()
		}
		return nil
	}})
	require.ErrorContains(t, err, "cycle 300: the goroutine exited")
	assert.Equal(t, actors.Report{Cycles: read(t, outer, "count")}, report)
	_, err = inner.Run(t.Context(), actors.Job{Cycles: 10})
	require.NoError(t, err)
}
