package cellbus_test

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/cellbus"
)

func TestACommitAtOnceIsNeverSeenInPart(t *testing.T) {
	const commits = 20_000
	bus := cellbus.NewBus()
	a, b := cellbus.New(bus, 0), cellbus.New(bus, 0)
	var writer sync.WaitGroup
	defer writer.Wait()
	writer.Go(func() {
		for i, g := 1, cellbus.NewGroup(a, b); i <= commits; i++ {
			assert.NoError(t, g.CommitAtOnce(func(values []int) error { values[0], values[1] = i, i; return nil }))
		}
	})
	for first, g := 0, cellbus.NewGroup(b, a); first < commits; {
		first, _ = a.Load()
		second, _ := b.Load()
		require.GreaterOrEqual(t, second, first)
		require.NoError(t, g.Hold(func() error {
			first, _ = a.Load()
			second, _ = b.Load()
			return nil
		}))
		require.Equal(t, first, second)
	}
}
