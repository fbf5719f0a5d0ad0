package workloads_test

import (
	"flag"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/chaos/internal/round"
	"github.com/pdrun/pdrun/chaos/internal/workloads"
	"github.com/pdrun/pdrun/kernel"
)

var rounds = flag.Uint64("rounds", 10, "how many rounds to play with each set of options")

func TestRoundsHold(t *testing.T) {
	for _, options := range [][]kernel.Option{nil, {kernel.WithStrict()}} {
		host, err := round.NewHost(options)
		require.NoError(t, err)
		var checked uint64
		for seed := range *rounds {
			operations, _, err := host.Play(t.Context(), round.Kind{Name: "workloads", Play: workloads.Play}, seed)
			require.NoError(t, err)
			checked += operations
		}
		require.Positive(t, checked)
	}
}
