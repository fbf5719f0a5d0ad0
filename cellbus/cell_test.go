package cellbus_test

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/pdrun/pdrun/cellbus"
	"github.com/pdrun/pdrun/cellbus/counters"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const rounds = 2000

// together runs each function rounds times, on a goroutine of its own.
func together(fs ...func()) {
	var wg sync.WaitGroup
	for _, f := range fs {
		wg.Go(func() {
			for range rounds {
				f()
			}
		})
	}
	wg.Wait()
}

func holds(t *testing.T, c *cellbus.Cell[int], value int, revision uint64) {
	t.Helper()
	v, r := c.Load()
	assert.Equal(t, value, v)
	assert.Equal(t, revision, r)
	assert.Equal(t, revision, c.Signal().Revision())
}

func increment(old int) (int, error) { return old + 1, nil }

func TestEveryWriteBumpsTheRevision(t *testing.T) {
	c := cellbus.New(cellbus.NewBus(), 7)
	holds(t, c, 7, 0)
	c.Store(7)
	holds(t, c, 7, 1)
	require.NoError(t, c.Update(increment))
	holds(t, c, 8, 2)
}

func TestAFailedWriteChangesNothingAndUnlocks(t *testing.T) {
	bus := cellbus.NewBus()
	a, b := cellbus.New(bus, 1), cellbus.New(bus, 2)
	group, refused := cellbus.NewGroup(b, a), errors.New("refused")

	require.ErrorIs(t, a.Update(func(int) (int, error) { return 9, refused }), refused)
	assert.Panics(t, func() { _ = a.Update(func(int) (int, error) { panic("crash") }) })
	require.ErrorIs(t, group.Commit(func(v []int) error { v[0] = 9; return refused }), refused)
	assert.Panics(t, func() { _ = group.Commit(func(v []int) error { v[0] = 9; panic("crash") }) })
	holds(t, a, 1, 0)
	holds(t, b, 2, 0)

	require.NoError(t, group.Commit(func(v []int) error { v[0], v[1] = 20, 10; return nil }))
	holds(t, a, 10, 1)
	holds(t, b, 20, 1)
}

func TestUpdatesAndOpposedGroupsLoseNothing(t *testing.T) {
	outer := cellbus.NewBus()
	a, b, c := cellbus.New(outer, 0), cellbus.New(outer, 0), cellbus.New(outer.Child("inner"), 0)
	commit := func(cells ...*cellbus.Cell[int]) func() {
		group := cellbus.NewGroup(cells...)
		return func() {
			assert.NoError(t, group.Commit(func(values []int) error {
				for i, cell := range cells {
					values[i], _ = cell.Load()
					values[i]++
				}
				return nil
			}))
		}
	}
	together(commit(a, b, c), commit(c, b, a), commit(c, a),
		func() { assert.NoError(t, b.Update(increment)) },
		func() { assert.Panics(t, func() { _ = a.Update(func(int) (int, error) { panic("crash") }) }) })
	for _, cell := range []*cellbus.Cell[int]{a, b, c} {
		holds(t, cell, 3*rounds, 3*rounds)
	}
}

func TestALaterReaderNeverSeesAnOlderValue(t *testing.T) {
	c := cellbus.New(cellbus.NewBus(), 0)
	var seen atomic.Int64
	watch := cellbus.NewWatch(c.Signal())
	poll, cached := cellbus.NewPoll(watch), 0
	together(
		func() { assert.NoError(t, c.Update(increment)) },
		func() {
			v, revision := c.Load()
			assert.Equal(t, uint64(v), revision)
			seen.Store(int64(v))
		},
		func() {
			floor := int(seen.Load())
			if poll.Moved() {
				watch.Look()
				cached, _ = c.Load()
				watch.Accept()
			}
			assert.GreaterOrEqual(t, cached, floor)
		})
}

func TestCellsAreCountedUntilTheirBusCloses(t *testing.T) {
	root := cellbus.NewBus()
	child := root.Child("inner")
	cellbus.New(root, 0)
	together(func() { cellbus.New(child, 0) }, func() { cellbus.New(child, "") })
	assert.Equal(t, 1+2*rounds, root.Counters().LiveCells())
	assert.Zero(t, cellbus.NewBus().Counters().LiveCells())
	child.Close()
	assert.Equal(t, 1, root.Counters().LiveCells())
	root.Close()
	assert.Zero(t, child.Counters().LiveCells())
}

func TestLanesAreDistinctAndReused(t *testing.T) {
	root := cellbus.NewBus()
	var taken [3]atomic.Bool
	borrow := func(b *cellbus.Bus) func() {
		return func() {
			lane := b.Counters().TakeLane()
			if assert.Contains(t, []counters.Lane{1, 2}, lane) {
				assert.False(t, taken[lane].Swap(true))
				taken[lane].Store(false)
			}
			b.Counters().ReturnLane(lane)
		}
	}
	together(borrow(root), borrow(root.Child("inner")))
	assert.ElementsMatch(t, []counters.Lane{1, 2, 3}, []counters.Lane{root.Counters().TakeLane(), root.Counters().TakeLane(), root.Counters().TakeLane()})
	assert.Equal(t, counters.Lane(1), cellbus.NewBus().Counters().TakeLane())
}

func TestNotifyWakesEachSubscriberUntilItStops(t *testing.T) {
	c := cellbus.New(cellbus.NewBus(), 0)
	first, second := make(chan struct{}, 1), make(chan struct{}, 1)
	stopFirst, stopSecond, stopAgain := c.Notify(first), c.Notify(second), c.Notify(second)
	defer stopSecond()
	require.Error(t, c.Update(func(int) (int, error) { return 0, errors.New("refused") }))
	assert.Empty(t, first, "nothing was written")

	c.Store(1)
	c.Store(2) // The channels are full, and the writer goes on.
	require.Len(t, first, 1)
	require.Len(t, second, 1)
	<-first
	<-second

	stopFirst()
	stopAgain()
	stopAgain()
	require.NoError(t, cellbus.NewGroup(c).Commit(func([]int) error { return nil }))
	assert.Empty(t, first)
	assert.Len(t, second, 1, "the channel's other subscription holds")
}

// A lost wake-up would leave the reader waiting for ever.
func TestNotifyLosesNoWakeUp(t *testing.T) {
	c := cellbus.New(cellbus.NewBus(), 0)
	for want := 1; want <= rounds; want++ {
		var writer sync.WaitGroup
		writer.Go(func() { c.Store(want) })
		woken := make(chan struct{}, 1)
		stop := c.Notify(woken)
		for got, _ := c.Load(); got != want; got, _ = c.Load() {
			<-woken
		}
		stop()
		writer.Wait()
	}
	holds(t, c, rounds, rounds)
}
