package chaos

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/pdrun/pdrun/chaos/internal/round"
	"github.com/pdrun/pdrun/kernel"
)

// Config says what [Check] plays. The zero Config plays for a second, from seed 0, on all engines.
type Config struct {
	// Duration is how long new rounds are started for. At least one is played, and 0 means a second.
	Duration time.Duration
	// Seed is that of the first round, and each later round has the next. A seed fixes a round's scopes, its work and
	// the odds of each fault, but not the schedule, so a replay may take many tries. A Duration of 1 plays one round.
	Seed uint64
	// Options hold for every scope. Unless they name an engine, each scope has one at random.
	Options []kernel.Option
}

// Summary counts the rounds that were played, the operations whose results were checked, and the faults injected.
type Summary struct{ Rounds, Operations, Faults uint64 }

// Check plays seeded rounds of the visibility suite with the host's options, on the host's machine.
//
// It stops at the first violation, with an error that names the guarantee, shows the operations that break it and gives
// the round's seed. A round that hangs or leaks is a violation too. If ctx ends first, the error is its error. The
// summary holds in every case.
//
// Several calls may run at once. Under the build tag chaos their rounds take turns, because the fault points that it
// adds belong to the whole process: they also disturb any other runtime in it.
func Check(ctx context.Context, c Config) (Summary, error) {
	if c.Duration < 0 {
		return Summary{}, fmt.Errorf("chaos: the duration %s is negative", c.Duration)
	}
	host, err := round.NewHost(c.Options)
	if err != nil {
		return Summary{}, fmt.Errorf("chaos: the options: %w", err)
	}
	return play(ctx, host, kinds(), c)
}

func play(ctx context.Context, host round.Host, all []round.Kind, c Config) (Summary, error) {
	var s Summary
	start := time.Now()
	for seed := c.Seed; ctx.Err() == nil; seed++ {
		operations, faults, err := host.Play(ctx, all[seed%uint64(len(all))], seed)
		s = Summary{s.Rounds + 1, s.Operations + operations, s.Faults + faults}
		if err != nil || time.Since(start) >= cmp.Or(c.Duration, time.Second) {
			return s, err
		}
	}
	return s, ctx.Err()
}
