// Package pace says when each op of a phase is due.
//
// A Pacer is a pure function of an op's number, so a slow server cannot move the schedule, and a test needs no clock. The
// ops that are due by a time are the area under the rate up to then, rounded up. Times count from the start of the phase,
// its warm-up included, and ops from 0.
package pace

import (
	"math"
	"slices"
	"sort"
	"time"
)

const (
	// Unpaced is the rate at which each op may start as soon as a fiber is free.
	Unpaced = math.MaxFloat64
	// Never is the due time of an op that the rate does not reach.
	Never time.Duration = 1 << 62
	// Anytime is the due time of an op that is not paced.
	Anytime time.Duration = -1
	// Countless stands for the number of ops in a time that is not paced.
	Countless = 1 << 62
)

// Pacer is a rate as it changes over time. It is immutable.
type Pacer struct {
	warmup time.Duration
	// warm is the number of ops that are due in the warm-up, if its end is paced.
	warm uint64
	// stretches are in order of time, and the last has no end.
	stretches []stretch
	changed   bool
}

// stretch is a time at one rate.
type stretch struct {
	start time.Duration
	// before is the area under the rate up to the start.
	before, rate float64
}

// New makes a pacer with one rate, in ops a second. The first op after the warm-up is due just as that ends.
func New(rate float64, warmup time.Duration) Pacer {
	return Pacer{warmup: warmup}.from(stretch{rate: rate})
}

// WithRate gives a pacer that has another rate from a time on. Ops that were due before then stay so. Next is the first op
// that has not been claimed, where the count goes on after a time without pacing. Ops below oldest are not asked for again.
func (p Pacer) WithRate(at time.Duration, rate float64, oldest, next uint64) Pacer {
	s := stretch{start: at, before: float64(next), rate: rate}
	if now := p.stretchAt(at); now.rate != Unpaced && rate != Unpaced {
		s.before = now.area(at)
	}
	first := max(p.indexOf(oldest), 0)
	p.stretches = slices.DeleteFunc(slices.Clone(p.stretches[first:]), func(old stretch) bool { return old.start > at || old.before > s.before })
	p.changed = true
	return p.from(s)
}

func (p Pacer) from(s stretch) Pacer {
	if p.stretches = append(p.stretches, s); s.start < p.warmup && s.rate != Unpaced {
		p.warm = RoundUp(s.area(p.warmup))
		p.stretches = append(p.stretches, stretch{p.warmup, float64(p.warm), s.rate})
	}
	return p
}

func (s stretch) area(t time.Duration) float64 {
	return s.before + float64((t-s.start).Seconds()*s.rate)
}

func (p Pacer) stretchAt(t time.Duration) stretch {
	after := sort.Search(len(p.stretches), func(i int) bool { return p.stretches[i].start > t })
	return p.stretches[max(after-1, 0)]
}

// indexOf finds the stretch in which an op is due. A pause holds no op, so it is the last one that starts at or below it.
func (p Pacer) indexOf(op uint64) int {
	last := len(p.stretches) - 1
	if p.stretches[last].before <= float64(op) {
		return last
	}
	return sort.Search(last, func(i int) bool { return p.stretches[i].before > float64(op) }) - 1
}

// Due gives the time at which an op should start: Anytime, Never, or a time on the phase's clock.
func (p Pacer) Due(op uint64) time.Duration {
	s := p.stretches[max(p.indexOf(op), 0)]
	switch s.rate {
	case Unpaced:
		return Anytime
	case 0:
		return Never
	default:
		return time.Duration(min(float64(s.start)+max(float64(op)-s.before, 0)/s.rate*float64(time.Second), float64(Never)))
	}
}

// OpsBefore counts the ops that are due before a time. It is Countless if that time is not paced.
func (p Pacer) OpsBefore(t time.Duration) uint64 {
	s := p.stretchAt(t)
	if s.rate == Unpaced {
		return Countless
	}
	return RoundUp(s.area(max(t, s.start)))
}

// Rate is the rate at a time.
func (p Pacer) Rate(t time.Duration) float64 { return p.stretchAt(t).rate }

// WarmupOps counts the ops that are due in the warm-up. It is 0 without pacing.
func (p Pacer) WarmupOps() uint64 { return p.warm }

// Steady reports whether the rate has been the same throughout.
func (p Pacer) Steady() bool { return !p.changed }

// RoundUp allows for the error of a few float operations, so that 0.07 × 100 is 7.
func RoundUp(x float64) uint64 {
	if whole := math.Round(x); math.Abs(x-whole) <= 1e-15*x {
		x = whole
	}
	return uint64(min(math.Ceil(x), Countless))
}
