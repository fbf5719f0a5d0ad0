package meter

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/pdrun/pdrun/actors/internal/pace"
	"github.com/pdrun/pdrun/fiber/report"
)

// A paced phase has kept up if it starts its last op no later than this share of its time, plus this many seconds.
const lateShare, lateSeconds = 0.01, 0.02

// Finish gives the figures. Complete says that the phase was not cut short by an error or an interrupt.
func (m *Meter) Finish(elapsed time.Duration, complete bool) *report.Phase {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.collect()
	elapsed = max(elapsed, 0)
	all := newTally()
	for i := range m.ops {
		d := m.ops[i].counts()
		d.Faults = []fault{{Count: m.ops[i].failed()}}
		all.add(d)
	}
	p := &report.Phase{
		Name: m.spec.Phase.Name, Coords: m.coords, Concurrency: m.mostFibers, Complete: complete,
		Restarts: all.restarts, Thresholds: []report.Verdict{}, Ops: make([]report.Op, len(m.ops)),
		Workers: m.workers, MayHaveRunTwice: m.twice,
	}
	p.Seconds, p.TargetRate, p.Behind = m.span(&all, elapsed)
	p.Figures = all.figures(p.Seconds)
	p.Timeline = m.timeline.finish(max(elapsed.Seconds(), p.Seconds))
	for i := range m.ops {
		p.Ops[i] = m.ops[i].op(m.spec.Phase.Ops[i].Name, p.Seconds)
	}
	if !m.spec.Unjudged {
		for _, rule := range m.spec.Phase.Thresholds {
			p.Thresholds = append(p.Thresholds, judge(rule, p, m.ops))
		}
		if complete {
			p.Faults = faults(m.spec.Phase, p)
		}
	}
	return p
}

// span gives the seconds that rates are taken over, the rate that was aimed at, and whether the phase fell behind it.
func (m *Meter) span(all *tally, took time.Duration) (seconds, rate float64, behind bool) {
	s, elapsed := m.spec.Schedule, took.Seconds()
	if rate = m.pacer.Rate(s.Warmup + took); rate == pace.Unpaced {
		return elapsed, 0, false
	}
	if !m.pacer.Steady() { // The aim is the mean of the rates.
		if s.Duration > 0 && elapsed <= float64((1+lateShare)*s.Duration.Seconds())+all.service.at(99)/1000+lateSeconds {
			elapsed = min(elapsed, s.Duration.Seconds())
		}
		due := float64(m.due(took))
		behind = all.missed > 0 || s.Duration > 0 && elapsed > s.Duration.Seconds() || float64(all.cycles()) < (1-lateShare)*due-float64(m.mostFibers)
		return elapsed, due / max(min(elapsed, cmp.Or(s.Duration.Seconds(), elapsed)), time.Millisecond.Seconds()), behind
	}
	// Each op stands for the time until the next is due, so one op at a rate of 0.1 is ten seconds, whatever the duration.
	scheduled := float64(all.cycles()) / rate
	if timed := s.Duration.Seconds(); math.Abs(scheduled-timed) < 1e-9*timed {
		scheduled = timed
	}
	// The wait for the last reply is no lateness.
	late := elapsed - all.service.at(99)/1000 - scheduled
	if all.missed == 0 && late <= float64(lateShare*scheduled)+lateSeconds {
		return scheduled, rate, false
	}
	return max(elapsed, scheduled), rate, true
}

func (t *tally) figures(seconds float64) report.Figures {
	f := report.Figures{
		Count: t.response.count(), Errors: t.failed() + t.missed, Missed: t.missed, Skipped: t.skipped, Rows: t.rows,
		Retries:  t.retries,
		Response: t.response.latency(), Service: t.service.latency(), Curve: curve(&t.response, &t.service),
	}
	if seconds > 0 {
		f.AchievedRate = float64(t.ran()) / seconds
	}
	return f
}

func (t *tally) op(name string, seconds float64) report.Op {
	op := report.Op{Name: name, Figures: t.figures(seconds), ErrorsByName: map[string]uint64{}}
	for name, f := range t.faults {
		op.ErrorsByName[name] = f.Count
		op.Failures = append(op.Failures, f.First)
	}
	if t.missed > 0 {
		op.ErrorsByName[missedName] += t.missed
	}
	slices.SortFunc(op.Failures, func(a, b report.Failure) int {
		return cmp.Or(cmp.Compare(a.Cycle, b.Cycle), cmp.Compare(a.Name, b.Name))
	})
	return op
}
