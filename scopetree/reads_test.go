package scopetree_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
)

func TestReadsAreCurrentThoughTheOwnerNeverPulls(t *testing.T) {
	onEngines(t, func(r *rig) {
		top := r.top("shared n := 0\nextern e: u64 = 0\nsum := cycle + n + e")
		leaf := r.nest(top, "twice := sum * 2", "a := 1", "x := twice + 1")
		st := r.state(leaf)
		r.reads("x", "1", st, leaf)
		require.NoError(r, top.SetInputs(1))
		r.reads("x", "3", st, leaf)
		r.set(top, "e", 10)
		r.reads("x", "23", st, leaf)
		r.set(r.state(top), "n", 100)
		r.reads("x", "223", st, leaf)
		r.reads("sum", "111", st, leaf)
	})
}

func TestClosestDeclarationWins(t *testing.T) {
	onEngines(t, func(r *rig) {
		top := r.top("a := 1\nb := 1\nshared n := 1")
		leaf := r.nest(top, "b := 2\nshared n := 2", `x := "{a}{b}{n}"`)
		r.set(leaf, "n", 3)
		r.reads("x", "123", leaf)
		r.reads("n", "1", top)
		_, err := leaf.Child("bad", "y := usres")
		assert.ErrorIs(r, err, kernel.ErrUnknownWire)
		assert.ErrorContains(r, err, "usres")
	})
}

func TestCycleIsTheScopesOwn(t *testing.T) {
	onEngines(t, func(r *rig) {
		top := r.top("outer := cycle")
		s := r.nest(top, `x := "{outer} {cycle}"`)
		st := r.state(s)
		require.NoError(r, top.SetInputs(1))
		require.NoError(r, s.SetInputs(2))
		st.SetInputs(3)
		r.reads("x", "1 2", s)
		r.reads("x", "1 3", st)
	})
}

func TestMovedCellInvalidatesExactlyItsDependents(t *testing.T) {
	onEngines(t, func(r *rig) {
		top := r.top("shared p := 1\nshared q := 2\nvia := spy('via', q)")
		st := r.state(r.nest(top, "a := spy('a', p)\nb := spy('b', via)\nc := spy('c', cycle)\nsum := spy('sum', a + b + c)"))
		r.reads("sum", "3", st, st)
		assert.Equal(r, map[string]int{"via": 1, "a": 1, "b": 1, "c": 1, "sum": 1}, r.calls)
		clear(r.calls)
		r.set(top, "p", 10)
		r.reads("a", "10", st) // Taking the signal here must leave sum stale.
		r.reads("sum", "12", st, st)
		assert.Equal(r, map[string]int{"a": 1, "sum": 1}, r.calls)
		clear(r.calls)
		r.set(top, "q", 20)
		assert.Empty(r, r.calls, "writers never evaluate")
		r.reads("sum", "30", st, st)
		assert.Equal(r, map[string]int{"via": 1, "b": 1, "sum": 1}, r.calls)
	})
}

func TestScopeHoldsMoreThan64Cells(t *testing.T) {
	const cells = 130
	var outer, inner strings.Builder
	for i := range cells {
		fmt.Fprintf(&outer, "shared c%d := 0\n", i)
		fmt.Fprintf(&inner, "x%d := spy('x', c%d)\n", i, i)
	}
	onEngines(t, func(r *rig) {
		top := r.top(outer.String())
		st := r.state(r.nest(top, inner.String()))
		assert.Equal(r, cells, r.cells())
		want := make([]uint64, cells)
		for _, written := range []int{129, 0, 63, 64, 127, 128} {
			want[written] = 7
			r.set(top, fmt.Sprint("c", written), 7)
			for i := range cells {
				assert.Equal(r, want[i], r.number(st, fmt.Sprint("x", i)))
			}
		}
		assert.Equal(r, cells+5, r.calls["x"], "each wire once, then one for each later write")
	})
}
