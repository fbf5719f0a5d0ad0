// Package round is what every kind of chaos round is played with: a runtime that has the host's options, seeded choices,
// injected faults, and the checks for hangs and leaks.
package round

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/kernel"
)

// Kind is one kind of round.
type Kind struct {
	Name string
	// Play returns when all that it started has stopped. An error that it returns is a violation.
	Play func(r *Round) error
}

// Guarantee is what a violation breaks, in the words of the manual.
type Guarantee string

// These are the guarantees that several kinds of round check.
const (
	NoTornValue  Guarantee = "a write is atomic"
	NoStaleRead  Guarantee = "a write reaches every reader"
	Linearizable Guarantee = "each cell is linearizable"
	CountsAddUp  Guarantee = "updates and commits happen exactly once"
	RowsInOrder  Guarantee = "a data set has each row once, in cycle order"
	FreshRestart Guarantee = "a restarted fiber has a fresh state"
	ScopesEnd    Guarantee = "an ended scope stops all that is beneath it"
	NoHang       Guarantee = "nothing hangs"
	NoLeak       Guarantee = "nothing leaks"
	NoOtherError Guarantee = "only an injected fault causes an error"
)

// Violation is a broken guarantee.
type Violation struct {
	Guarantee Guarantee
	// Evidence shows the operations that break it.
	Evidence string
	Kind     string
	Seed     uint64
}

func (v *Violation) Error() string {
	return fmt.Sprintf("guarantee broken: %s (round of %s, seed %d): %s", v.Guarantee, v.Kind, v.Seed, v.Evidence)
}

// Round is one runtime's life. Rand, Dice, Engine, Go, Later and Storm are for the goroutine that calls Play, so that the seed
// fixes the plan. The rest is safe for concurrent use.
type Round struct {
	// Runtime is closed after Play. Its programs can call chaos_jolt(u64), an identity that yields, stalls and panics.
	Runtime *actors.Runtime
	Rand    *rand.Rand

	ctx       context.Context
	cancel    context.CancelFunc
	host      Host
	kind      string
	seed      uint64
	odds      odds
	tasks     []func()
	violation atomic.Pointer[Violation]

	operations, faults atomic.Uint64
}

// Context ends at the first violation, or when the host gives up. Nothing is reported after that.
func (r *Round) Context() context.Context { return r.ctx }

// Broke reports a violation, and ends the round's context.
func (r *Round) Broke(g Guarantee, format string, args ...any) {
	if r.ctx.Err() == nil {
		r.violation.CompareAndSwap(nil, &Violation{g, fmt.Sprintf(format, args...), r.kind, r.seed})
		r.cancel()
	}
}

// Expect reports an error as a violation, unless it is one of those allowed. It says whether err is nil.
func (r *Round) Expect(err error, allowed ...error) bool {
	for _, a := range allowed {
		if errors.Is(err, a) {
			return err == nil
		}
	}
	if err != nil {
		r.Broke(NoOtherError, "%v", err)
	}
	return err == nil
}

// Await waits for something that should come at once, and reports whether it did before the round's context or a third
// of the host's patience ran out.
func (r *Round) Await(event <-chan struct{}) bool {
	select {
	case <-event:
		return true
	case <-r.ctx.Done():
	case <-time.After(r.host.Patience / 3):
	}
	return false
}

// Checked counts operations whose result was checked.
func (r *Round) Checked(n uint64) { r.operations.Add(n) }

// Injected counts faults that the round made itself, such as a scope that it ended under load.
func (r *Round) Injected(n uint64) { r.faults.Add(n) }

// Options are the host's, for a tree that stands outside the runtime.
func (r *Round) Options() []kernel.Option { return r.host.options }

// Engine picks an engine for a scope: the host's if its options name one.
func (r *Round) Engine() kernel.Option { return r.EngineOf(r.Rand) }

// EngineOf is Engine for a goroutine that has dice of its own.
func (r *Round) EngineOf(rng *rand.Rand) kernel.Option {
	return kernel.WithEngine(r.host.engines[rng.Uint64()%uint64(len(r.host.engines))])
}

// Dice gives seeded dice for another goroutine.
func (r *Round) Dice() *rand.Rand { return rand.New(rand.NewPCG(r.Rand.Uint64(), 0)) }

// Go plans a task for the next Storm.
func (r *Round) Go(task func()) { r.tasks = append(r.tasks, task) }

// Later plans a task for a moment when the others are likely to be at work.
func (r *Round) Later(task func()) {
	delay := time.Duration(r.Rand.Int64N(int64(4 * time.Millisecond)))
	r.Go(func() {
		time.Sleep(delay)
		task()
	})
}

// Storm runs the planned tasks all at once, and waits for them. Faults are injected only meanwhile.
func (r *Round) Storm() {
	r.odds.active.Store(true)
	defer r.odds.active.Store(false)
	var wg sync.WaitGroup
	for _, task := range r.tasks {
		wg.Go(func() {
			defer r.reportPanic()
			task()
		})
	}
	r.tasks = nil
	wg.Wait()
}

// Pick chooses one of several.
func Pick[T any](rng *rand.Rand, from ...T) T { return from[rng.IntN(len(from))] }
