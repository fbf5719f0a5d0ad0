package chaos

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/pdrun/pdrun/chaos/internal/round"
	"github.com/pdrun/pdrun/kernel"
)

func TestChecksRunAtOnceWithTheHostsOptions(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	var wg sync.WaitGroup
	for _, options := range [][]kernel.Option{
		{kernel.WithStrict()},
		{kernel.WithEngine(kernel.Interpreter), kernel.WithFunc("jolt", func(x uint64) uint64 { return x })},
	} {
		wg.Go(func() {
			played := map[string]bool{}
			for seed, kind := range kinds() {
				if played[kind.Name] {
					continue
				}
				played[kind.Name] = true
				s, err := Check(t.Context(), Config{Duration: 1, Seed: uint64(seed), Options: options})
				assert.NoError(t, err, kind.Name)
				assert.EqualValues(t, 1, s.Rounds)
			}
		})
	}
	wg.Wait()
}

func TestAZeroConfigChecksAndInjects(t *testing.T) {
	s, err := Check(t.Context(), Config{})
	require.NoError(t, err)
	assert.Positive(t, s.Operations)
	assert.Positive(t, s.Faults)
}

func TestTheHostsEngineIsTheOnlyOne(t *testing.T) {
	host, err := round.NewHost([]kernel.Option{kernel.WithEngine(kernel.Closure)})
	require.NoError(t, err)
	_, _, err = host.Play(t.Context(), round.Kind{Play: func(r *round.Round) error {
		for i := range 20 {
			if s, err := r.Runtime.Root().Child(fmt.Sprint("s", i), "n := cycle + 1", r.Engine()); assert.NoError(t, err) {
				assert.Equal(t, kernel.Closure, s.Program().Engine())
			}
		}
		return nil
	}}, 1)
	require.NoError(t, err)
}

func TestABadConfigIsNoViolation(t *testing.T) {
	_, err := Check(t.Context(), Config{Duration: -time.Second})
	require.EqualError(t, err, "chaos: the duration -1s is negative")
	_, err = Check(t.Context(), Config{Options: []kernel.Option{kernel.WithFunc("f", 1)}})
	require.ErrorContains(t, err, "chaos: the options: ")
}

func TestCheckEndsWithItsContext(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	for seed := range kinds() {
		ctx, cancel := context.WithTimeout(t.Context(), time.Duration(seed%4)*3*time.Millisecond)
		_, err := Check(ctx, Config{Duration: time.Hour, Seed: uint64(seed)})
		cancel()
		require.ErrorIs(t, err, context.DeadlineExceeded)
	}
}

func TestAViolationGivesTheSeedThatReplaysItsRound(t *testing.T) {
	host, err := round.NewHost(nil)
	require.NoError(t, err)
	unlucky := []round.Kind{{Name: "dice", Play: func(r *round.Round) error {
		if n := r.Rand.IntN(1000); n < 100 {
			r.Broke(round.NoStaleRead, "rolled %d", n)
		}
		return nil
	}}}
	_, first := play(t.Context(), host, unlucky, Config{Duration: time.Hour, Seed: 7})
	var v *round.Violation
	require.ErrorAs(t, first, &v)
	assert.Contains(t, first.Error(), fmt.Sprintf("a write reaches every reader (round of dice, seed %d): rolled ", v.Seed))
	s, again := play(t.Context(), host, unlucky, Config{Seed: v.Seed})
	assert.Equal(t, first, again)
	assert.EqualValues(t, 1, s.Rounds)
}

func TestHangsLeaksAndPanicsAreViolations(t *testing.T) {
	host, err := round.NewHost(nil)
	require.NoError(t, err)
	release := make(chan struct{})
	defer close(release)
	for want, kind := range map[round.Guarantee]func(*round.Round) error{
		round.NoHang:       func(*round.Round) error { <-release; return nil },
		round.NoLeak:       func(*round.Round) error { go func() { <-release }(); return nil },
		round.NoOtherError: func(*round.Round) error { panic("broken") },
	} {
		if host.Patience = 6 * time.Second; want == round.NoHang {
			host.Patience = time.Second
		}
		_, _, err := host.Play(t.Context(), round.Kind{Play: kind}, 1)
		var v *round.Violation
		require.ErrorAs(t, err, &v)
		assert.Equal(t, want, v.Guarantee)
		assert.Contains(t, v.Evidence, t.Name(), "the evidence has the stack")
	}
}
