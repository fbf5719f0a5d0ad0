package scopetree_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
)

func TestSourcesAreTheCellsThatChangeAWire(t *testing.T) {
	onEngines(t, func(r *rig) {
		top := r.top("shared n := 1\nextern e: u64 = 2\nstage := cycle + e")
		s := r.nest(top, "extern own: u64 = 3\nall := n + stage + own + cycle\nfixed := users + 1")
		writes := map[string]func() error{
			"n":         func() error { return top.SetWire("n", 5) },
			"e":         func() error { return top.SetWire("e", 5) },
			"own":       func() error { return s.SetWire("own", 5) },
			"top cycle": func() error { return top.SetInputs(5) },
			"own cycle": func() error { return s.SetInputs(5) },
		}
		for name, wakers := range map[string][]string{
			"all": slices.Collect(maps.Keys(writes)), "stage": {"e", "top cycle"}, "e": {"e"}, "cycle": {"own cycle"},
			"fixed": nil, "users": nil,
		} {
			cells, err := s.Sources(name)
			require.NoError(r, err)
			assert.Len(r, cells, len(wakers), name)
			for written, write := range writes {
				woken := make(chan struct{}, 1)
				for _, c := range cells {
					r.Cleanup(c.Notify(woken))
				}
				require.NoError(r, write())
				assert.Equal(r, slices.Contains(wakers, written), len(woken) > 0, "%s, after a write to %s", name, written)
			}
		}
		assert.ErrorIs(r, errOf(s.Sources("nowhere")), kernel.ErrUnknownWire)
		assert.Equal(r, []string{"all", "cycle", "e", "fixed", "n", "own", "stage", "users"}, s.Names())
	})
}
