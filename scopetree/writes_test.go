package scopetree_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
)

func TestOnlySharedCellsAndOwnExternsAreWritable(t *testing.T) {
	onEngines(t, func(r *rig) {
		top := r.top("extern e: u64 = 1\nconst k := 1\nc := cycle\nshared n := 1\nalias := n")
		s := r.nest(top, "extern e: u64\nconst mine := 1\nx := e + k + c")
		for _, name := range []string{"users", "e", "k", "c", "alias", "mine", "x"} {
			assert.ErrorIs(r, s.SetWire(name, 5), kernel.ErrReadOnly, name)
			assert.ErrorIs(r, r.state(s).SetWire(name, 5), kernel.ErrReadOnly, name)
		}
		r.reads("x", "2", s)
	})
}

func TestCoordinateHoldsNoCell(t *testing.T) {
	onEngines(t, func(r *rig) {
		top := r.top("shared row := 9")
		s := r.nest(top, "input row: u64\nx := row")
		require.NoError(r, s.SetInputs(2))
		assert.ErrorIs(r, s.SetWire("row", 3), kernel.ErrReadOnly)
		r.reads("x", "2", s)
		r.reads("row", "9", top)
	})
}

func TestStateWriteToAnExternIsPrivate(t *testing.T) {
	onEngines(t, func(r *rig) {
		top := r.top("extern e: u64 = 1")
		writer, other, s := r.state(top), r.state(top), r.nest(top, "x := e")
		r.set(writer, "e", 2)
		r.reads("e", "2", writer)
		r.reads("e", "1", top, other, s, r.state(top))
		r.set(top, "e", 3)
		r.reads("e", "3", writer, other, s)
	})
}

func TestCommitEvaluatesFromTheOldValues(t *testing.T) {
	onEngines(t, func(r *rig) {
		top := r.top("shared a := 1\nshared b := 2")
		require.NoError(r, r.nest(top, "a := b\nb := a").Commit())
		r.reads("a", "2", top)
		r.reads("b", "1", top)
	})
}

func TestCommitWritesAllOrNone(t *testing.T) {
	onEngines(t, func(r *rig) {
		top := r.top("shared a := 1\nshared b := 1\nshared c := 1\nextern d: u64 = 0\nall := \"{a} {b} {c}\"")
		s := r.nest(top, "a := a + 1\nb := div_wire(10, d)\nc := c + 1")
		st := r.state(s)
		assert.ErrorContains(r, s.Commit(), "div_wire")
		assert.ErrorContains(r, st.Commit(), "div_wire")
		r.reads("all", "1 1 1", top)
		r.set(top, "d", 2)
		require.NoError(r, st.Commit())
		r.reads("all", "2 5 2", top)
	})
}

func TestCommitAndUpdateLoseNoUpdate(t *testing.T) {
	onEngines(t, func(r *rig) {
		top := r.top("shared n := 0\nnext := n + 1")
		direct, indirect := r.nest(top, "n := n + 1"), r.child(top, "indirect", "n := next")
		updater := r.state(top)
		writers := []func() error{direct.Commit, indirect.Commit, r.state(direct).Commit, r.state(indirect).Commit, func() error {
			return updater.Update("n", func(old kernel.Value) any { n, _ := kernel.As[uint64](old); return n + 1 })
		}}
		together(len(writers), func(i int) {
			for range 500 {
				assert.NoError(r, writers[i]())
			}
		})
		r.reads("n", "2500", top)
	})
}

func TestCrossedCommitsDoNotDeadlock(t *testing.T) {
	onEngines(t, func(r *rig) {
		s := r.nest(r.top("shared a := 0"), "shared b := 0")
		ab, ba := r.child(s, "ab", "a := b + 1\nb := a + 1"), r.child(s, "ba", "b := a + 1\na := b + 1")
		commits := []func() error{ab.Commit, ba.Commit, r.state(ab).Commit, r.state(ba).Commit}
		together(len(commits), func(i int) {
			for range 500 {
				assert.NoError(r, commits[i]())
			}
		})
		r.reads("a", "2000", s)
		r.reads("b", "2000", s)
	})
}
