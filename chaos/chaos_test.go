package chaos_test

import (
	"math/rand/v2"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/chaos"
)

// TestChaos plays rounds until the time is up. With no setting it is a short run from seed 1. CHAOS_TIME sets the time
// and starts from a random seed, and CHAOS_SEED plays one round over and over, since a seed cannot fix the schedule.
func TestChaos(t *testing.T) {
	limit, c := 3*time.Second, chaos.Config{Seed: 1, Duration: time.Second}
	var err error
	if text := os.Getenv("CHAOS_TIME"); text != "" {
		limit, err = time.ParseDuration(text)
		require.NoError(t, err, "CHAOS_TIME is a duration, such as 10m")
		require.Positive(t, limit, "CHAOS_TIME")
		c.Seed = rand.Uint64N(1e12)
	}
	replay := os.Getenv("CHAOS_SEED")
	if replay != "" {
		c.Seed, err = strconv.ParseUint(replay, 10, 64)
		require.NoError(t, err, "CHAOS_SEED is a whole number")
		c.Duration = 1
	}
	var total chaos.Summary
	start := time.Now()
	for time.Since(start) < limit {
		s, err := chaos.Check(t.Context(), c)
		require.NoError(t, err, "replay it with make chaos CHAOS_SEED=<seed>")
		require.False(t, t.Failed(), "a data race, in the %d rounds from seed %d", s.Rounds, c.Seed)
		total = chaos.Summary{Rounds: total.Rounds + s.Rounds, Operations: total.Operations + s.Operations, Faults: total.Faults + s.Faults}
		if replay == "" {
			c.Seed += s.Rounds
		}
	}
	t.Logf("%+v in %s", total, time.Since(start).Round(time.Second))
}
