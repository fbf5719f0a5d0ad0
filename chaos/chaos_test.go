//go:build chaos

package chaos

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"runtime/pprof"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

const (
	shortRun = 3 * time.Second
	// patience is far more than a round takes, even on a crowded machine.
	patience = 30 * time.Second
)

// TestChaos plays rounds until the time is up. With no setting it is a short run from seed 1. CHAOS_TIME sets the time
// and starts from a random seed, and CHAOS_SEED plays one round over and over, since a seed cannot fix the schedule.
func TestChaos(t *testing.T) {
	limit, seed, stride := shortRun, uint64(1), uint64(1)
	var err error
	if text := os.Getenv("CHAOS_TIME"); text != "" {
		limit, err = time.ParseDuration(text)
		require.NoError(t, err, "CHAOS_TIME is a duration, such as 10m")
		require.Positive(t, limit, "CHAOS_TIME")
		seed = rand.Uint64N(1e12)
	}
	if text := os.Getenv("CHAOS_SEED"); text != "" {
		seed, err = strconv.ParseUint(text, 10, 64)
		require.NoError(t, err, "CHAOS_SEED is a whole number")
		stride = 0
	}
	var checked, faults tally
	before, start, rounds := goleak.IgnoreCurrent(), time.Now(), 0
	for ; rounds == 0 || time.Since(start) < limit; rounds, seed = rounds+1, seed+stride {
		r := newRound(seed, &checked, &faults)
		watch(r)
		if err := goleak.Find(before); err != nil {
			r.broke(leak, "%v", err)
		}
		if failure := r.failure.Load(); failure != nil {
			t.Error(*failure)
		}
		if t.Failed() { // This asks the race detector too.
			t.Fatalf("seed %d, round %d; replay: make chaos CHAOS_SEED=%d", seed, rounds+1, seed)
		}
	}
	t.Logf("%d rounds in %s\noperations checked: %s\nfaults survived: %s",
		rounds, time.Since(start).Round(time.Second), &checked, &faults)
}

// watch plays a round, and gives it up if it hangs.
func watch(r *round) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		r.play()
	}()
	select {
	case <-done:
	case <-time.After(patience):
		var stacks strings.Builder
		_ = pprof.Lookup("goroutine").WriteTo(&stacks, 1)
		r.broke(hang, "the round is not over after %s\n%s", patience, &stacks)
	}
}

// tally counts by kind. It is safe for concurrent use.
type tally struct {
	mu     sync.Mutex
	counts map[string]uint64
}

func (t *tally) add(kind string, n uint64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.counts == nil {
		t.counts = map[string]uint64{}
	}
	t.counts[kind] += n
}

func (t *tally) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	var lines strings.Builder
	var total uint64
	for _, kind := range slices.Sorted(maps.Keys(t.counts)) {
		total += t.counts[kind]
		fmt.Fprintf(&lines, "\n%12d  %s", t.counts[kind], kind)
	}
	return fmt.Sprint(total, &lines)
}
