package scopetree_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel/link"
)

func TestASnapshotCarriesWhatAScopeDoesNotCompute(t *testing.T) {
	const src = "extern e: str\nshared n := 1\nconst first := counter(5)\nall := '{e} {n} {mod(13, first)} {users}'"
	root := stanzaChain(t, nil)
	p, err := root.Prepare(src)
	require.NoError(t, err)
	original, err := root.Spawn("original", p)
	require.NoError(t, err)
	require.NoError(t, original.SetWire("e", "x"))
	require.NoError(t, original.SetWire("n", 9))
	snapshot, err := original.Snapshot()
	require.NoError(t, err)

	restored, err := root.Spawn("restored", p.Restore(snapshot))
	require.NoError(t, err)
	all, err := restored.Pull("all")
	require.NoError(t, err)
	assert.Equal(t, "x 9 3 10", all.String())

	other, err := root.Prepare("shared n := 1.5")
	require.NoError(t, err)
	for _, bad := range [][]link.Plain{snapshot, {}} {
		_, err = root.Spawn("other", other.Restore(bad))
		require.ErrorContains(t, err, "not of this program")
	}
	_, err = root.Spawn("other", other.Restore([]link.Plain{{Type: 1 << 20}}))
	require.ErrorContains(t, err, "no type that can be sent")
}
