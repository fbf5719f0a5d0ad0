package round

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"runtime/pprof"
	"slices"
	"strings"
	"time"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/cellbus/fault"
	"github.com/pdrun/pdrun/kernel"
)

// Host is how rounds are played.
type Host struct {
	// Patience is how long a round may take, and a sixth of it how long its goroutines may take to stop.
	Patience time.Duration

	options []kernel.Option
	engines []kernel.Engine
}

// NewHost tries the host's options, so that a bad one is not taken for a violation.
func NewHost(options []kernel.Option) (Host, error) {
	h := Host{Patience: 30 * time.Second, options: options}
	// An engine that the host names wins over the one before it, and so is the only one found.
	for _, e := range []kernel.Engine{kernel.Interpreter, kernel.Closure, kernel.Native} {
		rt, err := actors.Start(nil, append([]kernel.Option{kernel.WithEngine(e)}, options...)...)
		if err != nil {
			return h, err
		}
		probe, err := rt.Root().Child("probe", "input cycle: u64\nprobe := cycle + 1")
		if err == nil {
			h.engines = append(h.engines, probe.Program().Engine())
		}
		if err = cmp.Or(err, rt.Close()); err != nil {
			return h, err
		}
	}
	return h, nil
}

// Play plays one round. The error is a [*Violation], or that of ctx.
func (h Host) Play(ctx context.Context, kind Kind, seed uint64) (operations, faults uint64, err error) {
	r := &Round{Rand: rand.New(rand.NewPCG(seed, 0)), host: h, kind: kind.Name, seed: seed}
	r.SetOdds(Pick(r.Rand, 0.02, 0.2, 0.5), Pick(r.Rand, 0, 0.01, 0.05), Pick(r.Rand, 0, 0.005, 0.03))
	remove, err := fault.Install(ctx, func(_ string, mayPanic bool) { r.Disturb(mayPanic) })
	if err != nil {
		return 0, 0, err
	}
	defer remove()
	r.ctx, r.cancel = context.WithCancel(ctx)
	defer r.cancel()

	// Goroutines inherit a label, which tells those of this round from the host's own and from those of other rounds.
	label := fmt.Sprintf("chaos-%016x", rand.Uint64())
	done := make(chan struct{})
	go func() {
		defer close(done)
		pprof.SetGoroutineLabels(pprof.WithLabels(ctx, pprof.Labels("round", label)))
		r.play(kind)
	}()
	select {
	case <-done:
	case <-r.ctx.Done():
	case <-time.After(h.Patience):
		r.Broke(NoHang, "the round is not over after %s\n%s", h.Patience, stacks(label))
	}
	if left := awaitGoroutines(label, h.Patience/6); left != "" {
		r.Broke(NoLeak, "goroutines outlive the runtime:\n%s", left)
	}
	if v := r.violation.Load(); v != nil {
		return r.operations.Load(), r.faults.Load(), v
	}
	return r.operations.Load(), r.faults.Load(), ctx.Err()
}

func (r *Round) play(kind Kind) {
	defer r.reportPanic()
	var err error
	r.Runtime, err = actors.Start(nil, append(slices.Clone(r.host.options), kernel.WithFunc("chaos_jolt", r.jolt))...)
	if !r.Expect(err) {
		return
	}
	defer func() {
		r.Expect(r.Runtime.Close())
		if live := r.Runtime.Live(); live != (actors.Live{}) {
			r.Broke(NoLeak, "after Close, the runtime has %+v", live)
		}
	}()
	defer r.reportPanic()
	r.Expect(kind.Play(r))
}

// reportPanic keeps a panic of pdrun's from ending the host's process.
func (r *Round) reportPanic() {
	if reason := recover(); reason != nil {
		r.Broke(NoOtherError, "panic: %v\n%s", reason, debug.Stack())
	}
}

// awaitGoroutines waits for the goroutines that have the label to end, and gives the stacks of those that do not.
func awaitGoroutines(label string, limit time.Duration) string {
	deadline := time.Now().Add(limit)
	for pause := 50 * time.Microsecond; ; pause = min(2*pause, 50*time.Millisecond) {
		if left := stacks(label); left == "" || time.Now().After(deadline) {
			return left
		}
		time.Sleep(pause)
	}
}

func stacks(label string) string {
	var profile strings.Builder
	_ = pprof.Lookup("goroutine").WriteTo(&profile, 1) // A Builder cannot fail.
	groups := strings.Split(profile.String(), "\n\n")
	return strings.Join(slices.DeleteFunc(groups, func(g string) bool { return !strings.Contains(g, label) }), "\n\n")
}
