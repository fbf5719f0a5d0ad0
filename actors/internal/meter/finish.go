package meter

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// A paced phase has kept up if it starts its last op no later than this share of its time, plus this many seconds.
const lateShare, lateSeconds = 0.01, 0.02

// Finish gives the figures. Complete says that the phase was not cut short by an error or an interrupt.
func (m *Meter) Finish(elapsed time.Duration, complete bool) *report.Phase {
	m.mu.Lock()
	defer m.mu.Unlock()
	p := m.figures(elapsed)
	m.readTarget(elapsed)
	slots := m.timeline.finish(max(elapsed.Seconds(), p.Seconds))
	p.Complete, p.Timeline = complete, intervals(slots)
	var blamed blame
	if !m.spec.Unjudged {
		blamed = blameOf(m.spec.Phase, p)
		m.conclude(p, blamed)
	}
	if m.spec.Sharing != "" { // A share of the ops cannot be held to a rule that is meant for them all.
		p.Sharing, p.Thresholds, p.Tally = m.spec.Sharing, []report.Verdict{}, m.partTally(elapsed, slots, blamed)
	}
	return p
}

// conclude gives a phase its verdicts, be it of one run or merged from parts.
func (m *Meter) conclude(p *report.Phase, blamed blame) {
	if p.Thresholds = m.judge(p); p.Complete {
		p.Faults = blamed.faults(p)
	}
}

// figures gives the counts, the times and the rates so far.
func (m *Meter) figures(elapsed time.Duration) *report.Phase {
	m.collect()
	return m.figuresOver(func(lastReply float64) (float64, float64, bool) { return m.span(max(elapsed, 0), lastReply) })
}

// figuresOver takes the rates over what a function such as [Meter.span] gives.
func (m *Meter) figuresOver(span func(lastReply float64) (seconds, rate float64, behind bool)) *report.Phase {
	var all histograms
	for i := range m.spec.Phase.Ops {
		d := m.ops[i].read(&m.scratch)
		all.response.add(d.Response)
		all.service.add(d.Service)
	}
	response, service := all.response.samples(), all.service.samples()
	p := &report.Phase{
		Name: m.spec.Phase.Name, Coords: m.spec.Coords, Concurrency: m.mostFibers,
		Restarts: m.sum.Restarts, Thresholds: []report.Verdict{}, Ops: make([]report.Op, len(m.spec.Phase.Ops)),
		Workers: m.workers, MayHaveRunTwice: m.twice,
	}
	p.Seconds, p.TargetRate, p.Behind = span(service.at(99) / 1000)
	p.Figures = m.sum.figures(response, service, p.Seconds)
	for i := range m.spec.Phase.Ops {
		p.Ops[i] = m.ops[i].read(&m.scratch).op(m.spec.Phase.Ops[i].Name, p.Seconds)
		p.Ops[i].Gauges = m.ops[i].gauges.named(m.spec.Phase.Ops[i].Gauges)
	}
	p.Gauges = m.own.named(m.spec.Phase.Gauges)
	if m.spec.Phase.Ordered {
		p.Stanza = new(m.ops[len(p.Ops)].read(&m.scratch).op("", p.Seconds).Figures)
	}
	p.Thinks = slices.ContainsFunc(m.spec.Phase.Ops, func(op *plan.Op) bool { return op.Delay.Value != "" })
	return p
}

// span gives the seconds that rates are taken over, the rate that was aimed at, and whether the phase fell behind it.
// lastReply is the seconds that the wait for the last reply may have taken.
func (m *Meter) span(took time.Duration, lastReply float64) (seconds, rate float64, behind bool) {
	s, all, elapsed := m.spec.Schedule, &m.sum, took.Seconds()
	if rate = m.ownPart(m.pacer.Rate(s.Warmup + took)); !m.pacer.PacedUntil(s.Warmup+took) || m.spec.OthersPart == 1 {
		return elapsed, 0, false
	}
	// Neither the wait for the last reply nor think time is lateness.
	lastStart, dueBy := elapsed-lastReply, took
	if all.LastStart > 0 {
		lastStart, dueBy = all.LastStart.Seconds(), min(took, cmp.Or(m.stoppedAt, all.LastStart))
	}
	if !m.pacer.Steady() { // The aim is the mean of the rates.
		if all.LastStart > 0 && m.stoppedAt > 0 {
			took, elapsed = dueBy, dueBy.Seconds()
		}
		if s.Duration > 0 && lastStart <= float64((1+lateShare)*s.Duration.Seconds())+lateSeconds {
			elapsed = min(elapsed, s.Duration.Seconds())
		}
		due := m.ownPart(float64(m.dueInAll(took)))
		behind = all.Missed > 0 || s.Duration > 0 && elapsed > s.Duration.Seconds() ||
			float64(all.cycles()+m.slack()) < (1-lateShare)*float64(m.due(dueBy))-float64(m.mostFibers)
		aimed := min(elapsed, cmp.Or(s.Duration.Seconds(), elapsed))
		if m.pacer.WarmupOps()+m.dueInAll(took) == s.Ops { // It ran out of cycles, so it should have ended with the last.
			if meant := (m.pacer.Due(s.Ops-1) - s.Warmup).Seconds(); meant > 0 && lastStart-meant > float64(lateShare*meant)+lateSeconds {
				aimed, behind = meant, true
			}
		}
		return elapsed, due / max(aimed, time.Millisecond.Seconds()), behind
	}
	seconds, behind = steadySpan(all.cycles(), rate, s.Duration, elapsed, lastStart-m.lead().Seconds(), all.Missed > 0 || m.droppedBacklog())
	return seconds, rate, behind
}

// steadySpan is the span of a phase with one rate. Dropped says that some ops that were due were never sent.
func steadySpan(cycles uint64, rate float64, duration time.Duration, elapsed, lastStart float64, dropped bool) (seconds float64, behind bool) {
	// Each op stands for the time until the next is due, so one op at a rate of 0.1 is ten seconds, whatever the duration.
	scheduled := float64(cycles) / rate
	if timed := duration.Seconds(); math.Abs(scheduled-timed) < 1e-9*timed {
		scheduled = timed
	}
	if !dropped && isPunctual(lastStart-scheduled, scheduled) {
		return scheduled, false
	}
	return max(elapsed, scheduled), true
}

// isPunctual says whether a phase of so many seconds may be so late, and still have kept up.
func isPunctual(late, seconds float64) bool { return late <= float64(lateShare*seconds)+lateSeconds }

func (s *sum) figures(response, service samples, seconds float64) report.Figures {
	f := report.Figures{
		Count: s.count, Errors: s.failed + s.Missed, Missed: s.Missed, Skipped: s.Skipped, Rows: s.Rows, Retries: s.Retries,
		Polls: s.Polls, Traffic: s.Traffic,
		Response: response.latency(), Service: service.latency(), Curve: curve(response, service),
	}
	if seconds > 0 {
		f.AchievedRate = float64(s.ran()) / seconds
	}
	return f
}

// op reports the delta as all the figures of an op.
func (d delta) op(name string, seconds float64) report.Op {
	var s sum
	s.add(d)
	op := report.Op{Name: name, Figures: s.figures(d.Response, d.Service, seconds), ErrorsByName: map[string]uint64{}}
	for _, e := range d.Errors {
		op.ErrorsByName[e.First.Name] = e.Count
		op.Failures = append(op.Failures, e.First)
	}
	if d.Missed > 0 {
		op.ErrorsByName[missedName] += d.Missed
	}
	slices.SortFunc(op.Failures, func(a, b report.Failure) int {
		return cmp.Or(cmp.Compare(a.Cycle, b.Cycle), cmp.Compare(a.Name, b.Name))
	})
	return op
}
