package tile

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel/internal/comprehension/order"
)

func TestSearchStopsForGoodAfterItsSteps(t *testing.T) {
	ctx := Search(2 * order.StepsPerPoll)
	for range 3 {
		require.NoError(t, ctx.Err())
	}
	for range 2 {
		require.ErrorIs(t, ctx.Err(), errSearch)
	}
}
