package scopetree_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree"
)

const sharing = "shared a := 12\nshared b := 5\nshared text := \"old\""

func TestEveryFormOfBindingWritesThrough(t *testing.T) {
	const swap = "swap(x: u64, y: u64) -> (p: u64, q: u64) := {\na := x\np := y\nq := a\n}\n"
	onEngines(t, func(r *rig) {
		for src, want := range map[string][3]string{
			"(a, rest) := mixed_radix(a, 10, 0)":  {"2", "5", "old"},
			"(first, b) := mixed_radix(a, 10, 0)": {"12", "1", "old"},
			swap + "(a, b) := swap(a, b)":         {"5", "12", "old"},
			"volatile a := a + 1":                 {"13", "5", "old"},
			`tile text := "${text} ${a}"`:         {"12", "5", "old 12"},
		} {
			top := r.top(sharing)
			s := r.nest(top, "between := 1", src)
			r.reads("a", "12", s)
			require.NoError(r, r.state(s).Commit(), src)
			for i, name := range []string{"a", "b", "text"} {
				r.reads(name, want[i], top, s)
			}
			require.NoError(r, top.End())
		}
	})
}

func TestWhatCannotWriteThroughCannotTakeASharedName(t *testing.T) {
	onEngines(t, func(r *rig) {
		top := r.top(sharing)
		for _, src := range []string{
			"cursor a = range(0, 3)",
			"a := for i in 0..3",
			"for a in 0..3 { x := a }",
			"for i in 0..3 { a := a + i }",
			"for i in 0..3 { (x, a) := mixed_radix(i, 2, 0) }",
			"for i in 0..3 { for j in 0..3 { tile text := \"${j}\" } }",
			"shared own := 0\nfor i in 0..3 { own := i }",
			"extern a: u64\nfor i in 0..3 { a := i }",
		} {
			assert.ErrorContains(r, errOf(top.Child("bad", src)), "is a shared wire", src)
		}
		assert.ErrorIs(r, errOf(top.Child("bad", "tile a := \"x\"")), kernel.ErrTypeMismatch)
		r.nest(top, "const a := 1\nfor i in 0..3 { a := a + i }")
	})
}

func TestWithOutputsKeepsAShadowingWire(t *testing.T) {
	const src = "users := 5 + cycle\nregion := \"own\"\nother := 2\nid := cycle"
	onEngines(t, func(r *rig) {
		resolver := kernel.WithResolver(func(name string) (any, bool) { return "resolved", name == "region" })
		top := r.top(src, kernel.WithOutputs("id"), resolver)
		inner := r.nest(top, "between := 1", "x := \"{users} {region}\"")
		r.reads("x", "5 own", inner)
		r.reads("users", "5", top, inner)
		assert.Equal(r, []string{"id"}, top.Program().Columns())
		assert.ErrorIs(r, errOf(inner.Pull("other")), kernel.ErrUnknownWire)

		p, err := kernel.Compile(src, kernel.WithOutputs("id"))
		require.NoError(r, err)
		alone, err := r.root.Spawn("alone", scopetree.Standalone(p))
		require.NoError(r, err)
		assert.ErrorIs(r, errOf(alone.Pull("users")), kernel.ErrUnknownWire)
		assert.ErrorIs(r, errOf(alone.Child("in", "x := users")), kernel.ErrUnknownWire)
	})
}
