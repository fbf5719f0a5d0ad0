package scopetree_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree"
)

func TestPlanAConstOnACoordinateDoesNotCompile(t *testing.T) {
	onEngines(t, func(r *rig) {
		for _, src := range []string{"const k := cycle", "h := hash(cycle)\nconst k := h + users"} {
			assert.ErrorContains(r, errOf(r.root.Prepare(src)), "cycle", src)
		}
	})
}

func TestPlanBConstIsPulledOnceAtStart(t *testing.T) {
	onEngines(t, func(r *rig) {
		s := r.top("const k := spy('k', users)")
		assert.Equal(r, 1, r.calls["k"])
		r.reads("k", "100", s, r.state(s), r.state(s), r.nest(s, "x := k"))
		assert.Equal(r, 1, r.calls["k"])
	})
}

func TestPlanBFailureLeavesNoChild(t *testing.T) {
	onEngines(t, func(r *rig) {
		for _, f := range []func(uint64) (uint64, error){
			func(uint64) (uint64, error) { return 0, errors.New("no luck") },
			func(uint64) (uint64, error) { panic("no luck") },
		} {
			p, err := r.root.Prepare("shared n := 1\nconst k := risky(users)", kernel.WithFunc("risky", f))
			require.NoError(r, err)
			assert.ErrorContains(r, errOf(r.root.Spawn("top", p)), "no luck")
			assert.Zero(r, r.cells())
		}
		r.reads("x", "1", r.top("x := 1"))
	})
}

func TestEndReleasesTheSubtreeAndItsName(t *testing.T) {
	onEngines(t, func(r *rig) {
		top := r.top("shared n := 1")
		const src = "shared m := 2\nextern e: u64 = 0\nc := cycle + n"
		s := r.nest(top, src)
		leaf := r.nest(s, "shared k := 3\nx := c + m")
		assert.ErrorIs(r, errOf(top.Child("in", src)), scopetree.ErrDuplicateChild)
		r.set(leaf, "m", 9)
		r.set(leaf, "n", 9)
		require.NoError(r, s.End())
		assert.Equal(r, 1, r.cells())
		r.reads("n", "9", top)
		r.reads("m", "2", r.nest(top, src))
	})
}

func TestEndedScopeRefusesEveryCall(t *testing.T) {
	onEngines(t, func(r *rig) {
		top := r.top("shared n := 1")
		leaf := r.nest(top, "n := n + 1")
		st := r.state(leaf)
		p, err := leaf.Prepare("x := 1")
		require.NoError(r, err)
		require.NoError(r, r.root.End())
		for _, s := range []*scopetree.Scope{r.root, top, leaf} {
			for i, err := range []error{
				errOf(s.Pull("users")), s.SetWire("n", 1), s.SetInputs(1), s.Commit(), errOf(s.NewState()),
				errOf(s.Prepare("x := n")), errOf(s.Spawn("c", p)), errOf(s.Child("c", "x := 1")), s.End(),
			} {
				assert.ErrorIs(r, err, scopetree.ErrEnded, "%s, call %d", s.Path(), i)
			}
		}
		for i, err := range []error{st.SetWire("n", 1), st.Commit(), st.Update("n", func(kernel.Value) any { return 1 })} {
			assert.ErrorIs(r, err, scopetree.ErrEnded, "state, call %d", i)
		}
	})
}

func TestEndRacingWithSpawnLeavesNoCells(t *testing.T) {
	onEngines(t, func(r *rig) {
		for range 30 {
			top := r.top("shared n := 1\nc := cycle + n")
			p, err := top.Prepare("shared m := 1\nconst k := c")
			require.NoError(r, err)
			together(3, func(i int) {
				if i == 1 {
					assert.NoError(r, top.End())
				} else if _, err := top.Spawn("abc"[i:], p); err != nil {
					assert.ErrorIs(r, err, scopetree.ErrEnded)
				}
			})
			require.Zero(r, r.cells())
		}
	})
}

func TestSpawnRefusesWhatCouldNotRunThere(t *testing.T) {
	root, err := scopetree.NewRoot(map[string]any{"n": 1})
	require.NoError(t, err)
	defer func() { require.NoError(t, root.End()) }()
	owner, err := root.Child("owner", "shared n := 0\nvolatile now := 5")
	require.NoError(t, err)
	inner, err := owner.Child("inner", "n := n + 1\nlater := now + 1")
	require.NoError(t, err)
	later, _ := inner.Program().Wire("later")
	assert.True(t, later.Volatile)

	p, err := owner.Prepare("n := n + 1")
	require.NoError(t, err)
	_, err = root.Spawn("elsewhere", p)
	require.ErrorIs(t, err, kernel.ErrReadOnly)
	_, err = root.Spawn("nothing", nil)
	require.ErrorContains(t, err, "nothing was prepared")
}
