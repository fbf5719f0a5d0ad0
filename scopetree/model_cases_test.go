package scopetree_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree"
)

// modelChain nests a scope for each source, and makes a state of the innermost.
func modelChain(t *testing.T, sources ...string) ([]*scopetree.Scope, *kernel.PolydatState) {
	t.Helper()
	root, err := scopetree.NewRoot(nil)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, root.End()) })
	var chain []*scopetree.Scope
	s := root
	for _, src := range sources {
		s, err = s.Child("s", src)
		require.NoError(t, err)
		chain = append(chain, s)
	}
	state, err := s.NewState()
	require.NoError(t, err)
	return chain, state
}

func TestAWireAboveTwoConstsWaitsForBoth(t *testing.T) {
	_, state := modelChain(t, "extern x: u64 = 5\nconst a := x + 1\nconst b := a + 1\ny := a + b")
	y, err := state.Pull("y")
	require.NoError(t, err)
	assert.Equal(t, "13", y.String())
}

func TestEndDoesNotUncoverAShadowedCell(t *testing.T) {
	chain, state := modelChain(t, "shared n := 1", "shared n := 2", "")
	require.NoError(t, chain[1].End())
	assert.ErrorIs(t, state.SetWire("n", 9), scopetree.ErrEnded)
	n, err := chain[0].Pull("n")
	require.NoError(t, err)
	assert.Equal(t, "1", n.String())
}

func TestEndReachesReadersOfACoordinateBroadcast(t *testing.T) {
	chain, state := modelChain(t, "x := cycle + 1", "y := x * 2")
	_, err := state.Pull("y")
	require.NoError(t, err)
	require.NoError(t, chain[0].End())
	_, err = state.Pull("y")
	assert.ErrorIs(t, err, scopetree.ErrEnded)
}
