package actors_test

import (
	"bytes"
	"context"
	"errors"
	"math"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/kernel"
)

// endless is more cycles than any test finishes.
const endless = 1 << 60

type state = kernel.PolydatState

// read pulls a number from a scope or a state. It does not stop the test, so fibers may call it.
func read(t testing.TB, from interface {
	Pull(name string) (kernel.Value, error)
}, name string,
) uint64 {
	t.Helper()
	v, err := from.Pull(name)
	if !assert.NoError(t, err) {
		return 0
	}
	n, err := kernel.As[uint64](v)
	assert.NoError(t, err)
	return n
}

// counting makes a scope that writes the number and the sum of its cycles through to its parent.
func counting(t testing.TB) (outer, inner *actors.Scope) {
	t.Helper()
	outer = child(t, start(t, nil).Root(), "outer", "shared count := 0\nshared sum := 0")
	return outer, child(t, outer, "inner", "id := cycle\ncount := count + 1\nsum := sum + cycle")
}

// assertCommitted checks that the cycles below n were committed, each once.
func assertCommitted(t testing.TB, outer *actors.Scope, n uint64) {
	t.Helper()
	assert.Equal(t, n, read(t, outer, "count"))
	assert.Equal(t, n*(n-1)/2, read(t, outer, "sum"))
}

func TestEachCycleRunsAndCommitsOnce(t *testing.T) {
	for _, fibers := range []int{0, 1, 7, 300} {
		outer, inner := counting(t)
		var calls [3001]atomic.Int32
		report, err := inner.Run(t.Context(), actors.Job{
			Cycles: uint64(len(calls)), Fibers: fibers, Each: func(_ context.Context, cycle uint64, _ *state) error {
				calls[cycle].Add(1)
				return nil
			},
		})
		require.NoError(t, err)
		assert.Equal(t, actors.Report{Cycles: uint64(len(calls))}, report)
		for cycle := range calls {
			require.EqualValues(t, 1, calls[cycle].Load(), "cycle %d of %d fibers", cycle, fibers)
		}
		assertCommitted(t, outer, report.Cycles)
	}
}

func TestFibersHaveTheirOwnCoordinates(t *testing.T) {
	s := child(t, start(t, nil).Root(), "s", "n := cycle * 2")
	require.NoError(t, s.SetInputs(5))
	_, err := s.Run(t.Context(), actors.Job{Start: 100, Cycles: 500, Fibers: 4, Each: func(_ context.Context, cycle uint64, st *state) error {
		assert.Equal(t, cycle*2, read(t, st, "n"))
		assert.EqualValues(t, 10, read(t, s, "n"))
		return nil
	}})
	require.NoError(t, err)
	assert.EqualValues(t, 10, read(t, s, "n"))
}

func TestSetWireReachesRunningFibers(t *testing.T) {
	outer := child(t, start(t, nil).Root(), "outer", "extern a: u64 = 1\nshared b := 1\ntenfold := a * 10")
	inner := child(t, outer, "inner", "extern c: u64 = 1\nn := tenfold + b + c")
	const fibers = 4
	var arrived, written sync.WaitGroup
	arrived.Add(fibers)
	written.Go(func() {
		arrived.Wait()
		assert.NoError(t, errors.Join(outer.SetWire("a", 2), outer.SetWire("b", 3), inner.SetWire("c", 4)))
	})
	_, err := inner.Run(t.Context(), actors.Job{Cycles: fibers, Fibers: fibers, Each: func(_ context.Context, _ uint64, st *state) error {
		assert.EqualValues(t, 12, read(t, st, "n"))
		arrived.Done()
		written.Wait()
		assert.EqualValues(t, 27, read(t, st, "n"))
		return nil
	}})
	require.NoError(t, err)
}

func TestAnErrorFromEachEndsTheRun(t *testing.T) {
	outer, inner := counting(t)
	bad := errors.New("bad")
	for _, job := range []actors.Job{{Cycles: 501, Fibers: 1}, {Cycles: endless, Fibers: 8}} {
		require.NoError(t, outer.SetWire("count", 0))
		job.Each = func(_ context.Context, cycle uint64, _ *state) error {
			if cycle == 500 {
				return bad
			}
			return nil
		}
		report, err := inner.Run(t.Context(), job)
		require.ErrorIs(t, err, bad)
		require.EqualError(t, err, "cycle 500: bad")
		assert.Equal(t, actors.Report{Cycles: read(t, outer, "count")}, report)
	}
}

func TestCancellingStopsAtTheNextCycle(t *testing.T) {
	outer, inner := counting(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	const fibers = 8
	var late atomic.Int32
	job := actors.Job{Cycles: endless, Fibers: fibers, Each: func(ctx context.Context, cycle uint64, _ *state) error {
		if ctx.Err() != nil {
			late.Add(1)
		}
		if cycle == 1000 {
			cancel()
		}
		return nil
	}}
	report, err := inner.Run(ctx, job)
	require.ErrorIs(t, err, context.Canceled)
	assert.Less(t, late.Load(), int32(fibers))
	assert.Equal(t, read(t, outer, "count"), report.Cycles)

	report, err = inner.Run(ctx, job)
	require.ErrorIs(t, err, context.Canceled)
	assert.Zero(t, report)
}

func TestADeadlineReachesAWaitingEach(t *testing.T) {
	_, inner := counting(t)
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Millisecond)
	defer cancel()
	report, err := inner.Run(ctx, actors.Job{Cycles: endless, Fibers: 50, Each: func(ctx context.Context, _ uint64, _ *state) error {
		<-ctx.Done()
		return ctx.Err()
	}})
	require.ErrorIs(t, err, context.DeadlineExceeded)
	assert.Zero(t, report)
}

func TestFiberLimits(t *testing.T) {
	_, inner := counting(t)
	for _, fibers := range []int{-1, actors.MaxFibers + 1} {
		_, err := inner.Run(t.Context(), actors.Job{Cycles: 1, Fibers: fibers})
		require.ErrorContains(t, err, "a run takes 0 to 100000")
	}
}

func TestCyclesWrapAfterTheLast(t *testing.T) {
	s := child(t, start(t, nil).Root(), "s", "n := cycle")
	var seen []uint64
	_, err := s.Run(t.Context(), actors.Job{Start: math.MaxUint64 - 1, Cycles: 3, Fibers: 1, Each: func(_ context.Context, cycle uint64, st *state) error {
		seen = append(seen, cycle, read(t, st, "n"))
		return nil
	}})
	require.NoError(t, err)
	assert.Equal(t, []uint64{math.MaxUint64 - 1, math.MaxUint64 - 1, math.MaxUint64, math.MaxUint64, 0, 0}, seen)

	for _, chunk := range []int{0, 1, 2} {
		var out bytes.Buffer
		_, err = s.Write(t.Context(), &out, actors.Rows{Start: math.MaxUint64 - 1, Cycles: 3, Chunk: chunk})
		require.NoError(t, err)
		assert.Equal(t, "n\n18446744073709551614\n18446744073709551615\n0\n", out.String())
	}
}
