package actors_test

import (
	"context"
	"iter"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree"
)

// watch collects what Watch gives, in a goroutine. Its result waits until that is idle.
func watch(values iter.Seq2[kernel.Value, error]) (seen func() []string) {
	var got []string
	go func() {
		for v, err := range values {
			if err != nil {
				got = append(got, err.Error())
			} else {
				got = append(got, v.String())
			}
		}
	}()
	return func() []string {
		synctest.Wait()
		return got
	}
}

func TestWatchFollowsAComputedWireAcrossScopes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		outer, err := start(t, nil).Root().Child("outer", "shared n := 0\nextern step: u64 = 10\ntens := n / step")
		require.NoError(t, err)
		inner, err := outer.Child("inner", "label := \"{tens} tens\"")
		require.NoError(t, err)
		ctx, cancel := context.WithCancel(t.Context())
		seen := watch(inner.Watch(ctx, "label"))
		for _, n := range []int{5, 25} {
			seen()
			require.NoError(t, inner.SetWire("n", n))
		}
		seen()
		require.NoError(t, outer.SetWire("step", 5))
		seen()
		cancel()
		assert.Equal(t, []string{"0 tens", "2 tens", "5 tens", context.Canceled.Error()}, seen())
	})
}

func TestASlowWatcherGetsTheLastValueOfAScopeThatHasEnded(t *testing.T) {
	s, err := start(t, nil).Root().Child("s", "shared n := 0")
	require.NoError(t, err)
	adder, err := s.Child("adder", "n := n + 1")
	require.NoError(t, err)
	next, stop := iter.Pull2(s.Watch(t.Context(), "n"))
	defer stop()
	v, _, _ := next()
	assert.Equal(t, "0", v.String())
	_, err = adder.Run(t.Context(), actors.Job{Cycles: 1000, Fibers: 4})
	require.NoError(t, err)
	require.NoError(t, s.End())
	v, _, _ = next()
	assert.Equal(t, "1000", v.String())
	_, err, _ = next()
	require.ErrorIs(t, err, scopetree.ErrEnded)
	_, _, more := next()
	assert.False(t, more)
}

func TestWatchRefusesAnUnknownWireAndAnEndedScope(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, err := start(t, nil).Root().Child("s", "shared n := 0")
		require.NoError(t, err)
		assert.Contains(t, watch(s.Watch(t.Context(), "nope"))()[0], "nope")
		require.NoError(t, s.End())
		assert.Equal(t, []string{scopetree.ErrEnded.Error()}, watch(s.Watch(t.Context(), "n"))())
	})
}
