//go:build chaos

package chaos

import (
	"errors"
	"math/rand/v2"
	"runtime"
	"time"
)

var errInjected = errors.New("injected fault")

// injector disturbs a round. The seed sets the odds; the dice are each thread's own, because shared ones would order
// the goroutines and hide races from the detector.
type injector struct {
	yields, stalls, panics float64
	faults                 *tally
}

func newInjector(rng *rand.Rand, faults *tally) injector {
	return injector{
		yields: pick(rng, []float64{0.02, 0.2, 0.5}),
		stalls: pick(rng, []float64{0, 0.01, 0.05}),
		panics: pick(rng, []float64{0, 0.005, 0.03}),
		faults: faults,
	}
}

// at is a fault.Hook.
func (in injector) at(point string, mayPanic bool) {
	switch dice := rand.Float64(); {
	case dice < in.yields:
		in.faults.add("yields", 1)
		runtime.Gosched()
	case dice < in.yields+in.stalls:
		in.faults.add("stalls", 1)
		time.Sleep(rand.N(300 * time.Microsecond))
	case mayPanic && dice > 1-in.panics:
		in.faults.add("panics, "+point, 1)
		panic(errInjected)
	}
}

// jolt is the identity, with faults.
func (in injector) jolt(point string) func(uint64) uint64 {
	return func(x uint64) uint64 {
		in.at(point, true)
		return x
	}
}

// survive calls f as a host would that recovers from the panics of its own functions.
func survive(f func() error) (err error) {
	defer func() {
		if reason := recover(); reason != nil {
			if err, _ = reason.(error); !errors.Is(err, errInjected) {
				panic(reason)
			}
		}
	}()
	return f()
}

func pick[T any](rng *rand.Rand, from []T) T { return from[rng.IntN(len(from))] }
