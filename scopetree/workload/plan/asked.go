package plan

import (
	"sync/atomic"
	"time"

	"github.com/pdrun/pdrun/kernel/link/stanza"
)

// Asked is the rate and the concurrency that the file asks of one run of a phase, which 'control' gives while the target
// is None. The zero value is ready, and it is safe for concurrent use.
type Asked struct {
	profiles atomic.Pointer[Profiles]
	clock    atomic.Pointer[func() time.Duration]
}

// Profiles are a phase's rate and concurrency over time. Rates is nil for no pacing.
type Profiles struct{ Rates, Fibers Profile }

// Set records what the file's settings come to, as they were last read.
func (a *Asked) Set(p Profiles) { a.profiles.Store(&p) }

// SetClock gives the time of the phase, which is 0 until then.
func (a *Asked) SetClock(now func() time.Duration) { a.clock.Store(&now) }

func (a *Asked) now() (p Profiles, t time.Duration) {
	if set := a.profiles.Load(); set != nil {
		p = *set
	}
	if clock := a.clock.Load(); clock != nil {
		t = (*clock)()
	}
	return p, t
}

func (a *Asked) rate() (rate float64) {
	if p, t := a.now(); p.Rates != nil {
		rate, _ = p.Rates.At(t)
	}
	return rate
}

func (a *Asked) concurrency() float64 {
	p, t := a.now()
	return float64(Schedule{FiberProfile: p.Fibers}.Fibers(t))
}

// controlsOf describes the controls of a phase to its program and to those of its ops.
func (p *Plan) controlsOf(phase *Phase, asked *Asked) []stanza.Control {
	rate := stanza.Control{Name: "rate", Wire: p.TargetWire(TargetRate), Asked: asked.rate}
	if phase.Search != nil {
		rate.WhyFixed = "the phase searches for its rate"
	}
	return []stanza.Control{rate, {Name: "concurrency", Wire: p.TargetWire(TargetConcurrency), Asked: asked.concurrency}}
}
