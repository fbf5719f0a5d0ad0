package scopetree_test

import (
	"encoding/json"
	"math"
	"math/big"
	"testing"
	"time"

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

func TestAWriteThatLosesSomethingIsRefused(t *testing.T) {
	huge := new(big.Int).Add(new(big.Int).Lsh(big.NewInt(1), 100), big.NewInt(1))
	onEngines(t, func(r *rig) {
		for _, c := range []struct {
			typ        string
			kept, lost []any
		}{
			{"u64", []any{2.0, "2", true}, []any{2.5, -0.5, float32(2.5), "2.5", json.RawMessage("2.5")}},
			{"i128", []any{-2.0}, []any{-2.5}},
			{"bool", []any{1, 0.0}, []any{2, -1, 0.5, math.NaN(), []byte{2}, huge}},
			{"f64", []any{1 << 53, -3, "0.1", "inf", float32(0.1)}, []any{1<<53 + 1, uint64(math.MaxUint64), huge, "9007199254740993", "1e400"}},
			{"f32", []any{0.1, "0.1", math.NaN(), 1 << 24}, []any{0.123456789012, 1e300, 1e-300, 1<<24 + 1, "16777217"}},
			{"vec_i32", []any{[]float32{1, 2}}, []any{[]float32{1, 2.5}}},
			{"vec_f32", []any{[]float64{0.1}, "[0.1]"}, []any{[]float64{1e300}, "[16777217]"}},
		} {
			top := r.top("extern x: " + c.typ)
			st := r.state(top)
			update := func(name string, v any) error { return st.Update(name, func(kernel.Value) any { return v }) }
			for _, write := range []func(string, any) error{top.SetWire, st.SetWire, update} {
				for _, v := range c.kept {
					assert.NoError(r, write("x", v), "%v to %s", v, c.typ)
				}
				before, err := st.Pull("x")
				require.NoError(r, err)
				for _, v := range c.lost {
					assert.ErrorIs(r, write("x", v), kernel.ErrTypeMismatch, "%v to %s", v, c.typ)
				}
				r.reads("x", before.String(), st)
			}
			require.NoError(r, top.End())
		}

		top := r.top("shared n := 1\nshared half := 2.0")
		st := r.state(r.nest(top, "extern half: u64"))
		n, err := kernel.InputOf[float64](top.Program(), "n")
		require.NoError(r, err)
		assert.ErrorIs(r, n.Set(r.state(top), 2.5), kernel.ErrTypeMismatch)
		assert.ErrorIs(r, st.SetWire("n", 2.5), kernel.ErrTypeMismatch)
		assert.ErrorIs(r, st.Update("n", func(kernel.Value) any { return 2.5 }), kernel.ErrTypeMismatch)
		r.reads("n", "1", top)
		r.reads("half", "2", st)
		r.set(top, "half", 2.5)
		assert.ErrorIs(r, errOf(st.Pull("half")), kernel.ErrTypeMismatch)
		assert.ErrorIs(r, errOf(top.Child("bad", "extern x: f64", kernel.WithAssignment("x", "9007199254740993"))), kernel.ErrTypeMismatch)
	})
}

func TestAStateKeptAfterEndWritesNothing(t *testing.T) {
	onEngines(t, func(r *rig) {
		top := r.top("shared n := 1\nshared unnamed := 1")
		s := r.nest(top, "extern own: u64 = 0\nn := n + 1")
		used, fresh := r.state(s), r.state(s)
		n, err := kernel.InputOf[uint64](s.Program(), "n")
		require.NoError(r, err)
		require.NoError(r, used.Commit())
		r.set(used, "unnamed", 2)
		require.NoError(r, s.End())
		for _, st := range []*kernel.PolydatState{used, fresh} {
			assert.ErrorIs(r, st.Commit(), kernel.ErrEnded)
			assert.ErrorIs(r, n.Set(st, 9), kernel.ErrEnded)
			for _, name := range []string{"n", "unnamed", "own"} {
				assert.ErrorIs(r, st.SetWire(name, 9), kernel.ErrEnded)
				assert.ErrorIs(r, st.Update(name, func(kernel.Value) any { return 9 }), kernel.ErrEnded)
			}
		}
		r.reads("n", "2", top)
		r.reads("unnamed", "2", top)
	})
}

func TestNoCommitLandsAfterEndHasReturned(t *testing.T) {
	onEngines(t, func(r *rig) {
		top, entered := r.top("shared n := 0"), make(chan struct{})
		slow := kernel.WithFunc("slow", func(n uint64) uint64 { close(entered); time.Sleep(10 * time.Millisecond); return n }, kernel.SideEffect)
		s := r.child(top, "in", "n := slow(n) + 1", slow)
		st, atEnd := r.state(s), uint64(0)
		together(2, func(i int) {
			if i == 0 {
				assert.NoError(r, st.Commit())
				return
			}
			<-entered
			assert.NoError(r, s.End())
			atEnd = r.number(top, "n")
		})
		assert.Equal(r, uint64(1), atEnd)
	})
}
