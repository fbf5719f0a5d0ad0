package round

import (
	"errors"
	"math/rand/v2"
	"runtime"
	"sync/atomic"
	"time"
)

// ErrInjected is the value of an injected panic.
var ErrInjected = errors.New("injected fault")

// odds are the shares of the calls of Disturb that do something. The seed sets them; the dice are each thread's own,
// because shared ones would order the goroutines and hide races from the detector.
type odds struct {
	yields, stalls, panics float64
	active                 atomic.Bool
}

// SetOdds replaces the seeded shares of the fault points that yield, stall and panic. Call it before Storm.
func (r *Round) SetOdds(yields, stalls, panics float64) {
	r.odds.yields, r.odds.stalls, r.odds.panics = yields, stalls, panics
}

// Disturb may yield, stall, or panic with ErrInjected, during a Storm. Under the build tag chaos, each fault point calls it.
func (r *Round) Disturb(mayPanic bool) {
	o := &r.odds
	if !o.active.Load() {
		return
	}
	switch dice := rand.Float64(); {
	case dice < o.yields:
		r.Injected(1)
		runtime.Gosched()
	case dice < o.yields+o.stalls:
		r.Injected(1)
		time.Sleep(rand.N(300 * time.Microsecond))
	case mayPanic && dice > 1-o.panics:
		r.Injected(1)
		panic(ErrInjected)
	}
}

func (r *Round) jolt(x uint64) uint64 {
	r.Disturb(true)
	return x
}

// Survive calls f as a host would that recovers from the panics of its own functions.
func Survive(f func() error) (err error) {
	defer func() {
		if reason := recover(); reason != nil {
			if err, _ = reason.(error); !errors.Is(err, ErrInjected) {
				panic(reason)
			}
		}
	}()
	return f()
}
