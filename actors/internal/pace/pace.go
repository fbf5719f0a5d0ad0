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

	"github.com/pdrun/pdrun/scopetree/workload/plan"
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
	// random is nil if ops are evenly spaced.
	random *arrivals
	varies bool
	// wasUnpaced says that some time after the warm-up, which has ended, was not paced.
	wasUnpaced bool
}

// stretch is a time in which the rate follows a straight line.
type stretch struct {
	start time.Duration
	// before is the area under the rate up to the start, and slope the change of the rate in a second.
	before, rate, slope float64
}

// New makes the pacer that a schedule starts with. The first op after the warm-up is due just as that ends.
func New(s plan.Schedule) Pacer {
	rates := s.Rates()
	p := Pacer{warmup: s.Warmup, varies: len(rates) > 1 || len(rates) == 1 && rates[0].Value == 0}.follow(0, 0, rates)
	if s.Poisson && rates != nil {
		p.random, p.varies = newArrivals(p.stretches[0].area(s.Warmup), p.Area(s.Warmup+s.Duration)), true
	}
	return p
}

// WithRates gives a pacer that follows other rates from a time on, or none if they are nil. Ops that were due before then
// stay so. Next is the first op that has not been claimed, where the count goes on after a time without pacing. Ops below
// oldest may be forgotten, and are then due when the earliest rate that is kept began.
func (p Pacer) WithRates(at time.Duration, rates plan.Profile, oldest, next uint64) Pacer {
	before := p.place(next)
	if now := p.stretchAt(at); now.rate != Unpaced && rates != nil {
		before = now.area(at)
	} else if now.rate == Unpaced && at > p.warmup {
		p.wasUnpaced = true
	}
	first := max(p.indexOf(p.place(oldest)), 0)
	p.stretches = slices.DeleteFunc(slices.Clone(p.stretches[first:]), func(old stretch) bool { return old.start > at || old.before > before })
	p.varies = true
	return p.follow(at, before, rates)
}

// follow adds the stretches of the rates from a time on, by which the area has reached before.
func (p Pacer) follow(at time.Duration, before float64, rates plan.Profile) Pacer {
	if rates == nil {
		p.stretches = append(p.stretches, stretch{start: at, before: before, rate: Unpaced})
		return p
	}
	starts := []time.Duration{at, max(at, p.warmup)}
	for _, point := range rates {
		starts = append(starts, max(at, point.At))
	}
	slices.Sort(starts)
	for i, start := range slices.Compact(starts) {
		if i > 0 {
			before = p.stretches[len(p.stretches)-1].area(start)
		}
		if i > 0 && start == p.warmup {
			p.warm = p.count(before)
			before = min(float64(RoundUp(before)), p.place(p.warm)) // Rounding must not pass over a random arrival.
		}
		rate, slope := rates.At(start)
		p.stretches = append(p.stretches, stretch{start, before, rate, slope})
	}
	return p
}

func (s stretch) area(t time.Duration) float64 {
	seconds := max(t-s.start, 0).Seconds()
	return s.before + float64(seconds*(s.rate+float64(s.slope*seconds)/2))
}

func (p Pacer) stretchAt(t time.Duration) stretch {
	after := sort.Search(len(p.stretches), func(i int) bool { return p.stretches[i].start > t })
	return p.stretches[max(after-1, 0)]
}

// place is the area under the rate at which an op is due, and count the number of ops whose places lie below an area.
func (p Pacer) place(op uint64) float64 {
	if p.random != nil {
		return p.random.place(op)
	}
	return float64(op)
}

func (p Pacer) count(area float64) uint64 {
	if p.random != nil {
		return p.random.count(area)
	}
	return RoundUp(area)
}

// indexOf finds the stretch that reaches an area. A pause adds none, so it is the last one that starts at or below it.
func (p Pacer) indexOf(area float64) int {
	last := len(p.stretches) - 1
	if p.stretches[last].before <= area {
		return last
	}
	return sort.Search(last, func(i int) bool { return p.stretches[i].before > area }) - 1
}

// Due gives the time at which an op should start: Anytime, Never, or a time on the phase's clock.
func (p Pacer) Due(op uint64) time.Duration {
	if len(p.stretches) == 1 && p.stretches[0].rate == Unpaced {
		return Anytime
	}
	area := p.place(op)
	i := max(p.indexOf(area), 0)
	due := p.stretches[i].reaches(area)
	if i+1 < len(p.stretches) { // A fiber may hold an op that its rate had not reached when the pacing ended.
		return min(due, p.stretches[i+1].start)
	}
	return due
}

// reaches gives the time at which the area would be reached if the stretch had no end.
func (s *stretch) reaches(area float64) time.Duration {
	var seconds float64
	switch more := area - s.before; {
	case s.rate == Unpaced:
		return Anytime
	case more < 0:
	case s.rate == 0 && s.slope == 0:
		return Never
	case more == 0:
	case s.slope == 0:
		seconds = more / s.rate
	default: // This form of the quadratic's root loses no digits when the slope is small.
		seconds = 2 * more / (s.rate + math.Sqrt(max(float64(s.rate*s.rate)+float64(2*s.slope*more), 0)))
	}
	return time.Duration(min(float64(s.start)+float64(seconds*float64(time.Second)), float64(Never)))
}

// Area is the area under the rate up to a time: the ops that are meant by then. It is Countless if that time is not paced.
func (p Pacer) Area(t time.Duration) float64 {
	if s := p.stretchAt(t); s.rate != Unpaced {
		return min(s.area(t), Countless)
	}
	return Countless
}

// OpsBefore counts the ops that are due before a time. It is Countless if that time is not paced.
func (p Pacer) OpsBefore(t time.Duration) uint64 { return p.count(p.Area(t)) }

// Rate is the rate at a time.
func (p Pacer) Rate(t time.Duration) float64 {
	s := p.stretchAt(t)
	return s.rate + float64(s.slope*max(t-s.start, 0).Seconds())
}

// WarmupOps counts the ops that are due in the warm-up. It is 0 without pacing.
func (p Pacer) WarmupOps() uint64 { return p.warm }

// PacedUntil reports whether there was a rate all the way from the warm-up to a time.
func (p Pacer) PacedUntil(t time.Duration) bool { return !p.wasUnpaced && p.Rate(t) != Unpaced }

// Steady reports whether all the ops have been spaced alike.
func (p Pacer) Steady() bool { return !p.varies }

// RoundUp allows for the error of some float operations, so that 0.07 × 100 is 7.
func RoundUp(x float64) uint64 {
	if whole := math.Round(x); math.Abs(x-whole) <= 1e-14*x {
		x = whole
	}
	return uint64(min(math.Ceil(x), Countless))
}
