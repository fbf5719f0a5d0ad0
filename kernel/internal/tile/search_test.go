package tile

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSearchStopsForGoodAfterItsSteps(t *testing.T) {
	ctx := Search(2 * stepsPerPoll)
	for range 3 {
		require.NoError(t, ctx.Err())
	}
	for range 2 {
		require.ErrorIs(t, ctx.Err(), errSearch)
	}
}
