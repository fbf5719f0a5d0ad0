package counters_test

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/cellbus"
	"github.com/pdrun/pdrun/cellbus/counters"
)

// The stated caps on the totals under one root.
const maxScopes, maxCells = 1_000, 10_000

func trackedCell(b *cellbus.Bus, name, kind string) *cellbus.Cell[int] {
	c := cellbus.New(b, 0)
	b.Counters().Track(c.Signal(), name, kind)
	return c
}

func firstCell(b *cellbus.Bus) counters.CellTotal {
	_, cells := b.Counters().Totals()
	return cells[0]
}

func TestCounterAddsUpItsLanes(t *testing.T) {
	root := cellbus.NewBus()
	c := root.Counters().Cycles()
	var adding sync.WaitGroup
	for i := range 8 {
		adding.Go(func() {
			for range 1000 {
				c.In(counters.Lane(i / 2)).Add(2)
			}
		})
	}
	adding.Wait()
	scopes, _ := root.Counters().Totals()
	assert.Equal(t, []counters.ScopeTotal{{Path: "/", Cycles: 16_000}}, scopes)
	assert.NotSame(t, c.In(1), c.In(2))
}

func TestATotalAddsUpOpenAndClosedCells(t *testing.T) {
	root := cellbus.NewBus()
	trackedCell(root.Child("s"), "n", "shared")
	buses, cells := make([]*cellbus.Bus, 100), make([]*cellbus.Cell[int], 100)
	for i := range buses {
		buses[i] = root.Child("s")
		cells[i] = trackedCell(buses[i], "n", "shared")
	}
	for i, b := range buses {
		cells[i].Store(1)
		b.Close()
		cells[i].Store(0) // as a scope clears its cells when it has ended
		require.Equal(t, uint64(i+1), firstCell(root).Revisions)
	}
}

func TestRevisionsNeverFallWhenAWriteRacesWithClose(t *testing.T) {
	root := cellbus.NewBus()
	first := trackedCell(root.Child("s"), "n", "shared")
	var current atomic.Pointer[cellbus.Cell[int]]
	current.Store(first)
	var done atomic.Bool
	var busy sync.WaitGroup
	busy.Go(func() {
		for !done.Load() {
			current.Load().Store(1)
		}
	})
	busy.Go(func() {
		defer done.Store(true)
		for range 30_000 {
			b := root.Child("s")
			c := trackedCell(b, "n", "shared")
			current.Store(c)
			b.Close()
		}
	})
	falls := 0
	for last := uint64(0); !done.Load(); {
		now := firstCell(root).Revisions
		if now < last {
			falls++
		}
		last = now
	}
	busy.Wait()
	assert.Zero(t, falls)
}

func TestCellsPastTheCapShareATotalPerKind(t *testing.T) {
	root := cellbus.NewBus()
	b := root.Child("s")
	for i := range maxCells + 5 {
		c := trackedCell(b, fmt.Sprint("c", i), "shared")
		c.Store(1)
	}
	trackedCell(b, "late", "extern")
	trackedCell(root.Child("s"), "c0", "shared").Store(1)
	assert.Equal(t, counters.CellTotal{Scope: "/s", Name: "c0", Kind: "shared", Revisions: 2}, firstCell(root))

	_, cells := root.Counters().Totals()
	var past []string
	for _, a := range cells[maxCells:] {
		past = append(past, fmt.Sprintf("%s %s %s %d", a.Scope, a.Name, a.Kind, a.Revisions))
	}
	assert.Equal(t, []string{"(other) (other) shared 5", "(other) (other) extern 0"}, past)
}

func TestScopesPastTheCapShareATotal(t *testing.T) {
	root := cellbus.NewBus()
	var spawning sync.WaitGroup
	for range 4 {
		spawning.Go(func() {
			for i := range maxScopes + 5 {
				root.Child(fmt.Sprint(i)).Counters().Cycles().In(0).Add(1)
			}
		})
	}
	spawning.Wait()
	root.Child("late").Child("0").Counters().Cycles().In(0).Add(1)

	scopes, _ := root.Counters().Totals()
	require.Len(t, scopes, maxScopes+1)
	for _, a := range scopes[1:maxScopes] {
		assert.Equal(t, uint64(4), a.Cycles, a.Path)
	}
	assert.Equal(t, counters.ScopeTotal{Path: "(other)", Cycles: 4*6 + 1}, scopes[maxScopes])
}

// The cost of a scope's cell must not grow with the number of others of its name.
func BenchmarkTrackAndClose(b *testing.B) {
	for _, open := range []int{1, 10_000} {
		b.Run(fmt.Sprint(open), func(b *testing.B) {
			root := cellbus.NewBus()
			for range open {
				trackedCell(root.Child("s"), "n", "shared")
			}
			for b.Loop() {
				bus := root.Child("s")
				trackedCell(bus, "n", "shared")
				bus.Close()
			}
		})
	}
}
