// Package meter measures the ops of a phase.
//
// Fibers record to a [Shard]. Each second the [Meter] collects its shards, and adds what they held to a tally for each
// op, to the phase's timeline, and to the runtime's [Totals]. [Meter.Finish] makes the report of the phase.
package meter

import (
	"runtime"
	"sync"
	"time"

	"github.com/pdrun/pdrun/actors/internal/pace"
	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// maxShards bounds the memory on a large machine: a shard takes about 200 bytes for each op, and more for a busy one.
const maxShards = 16

// Spec describes one execution of a phase.
type Spec struct {
	// Workload is the name of the run.
	Workload string
	Phase    *plan.Phase
	Coords   report.Coords
	Schedule plan.Schedule
	// Redact takes the secrets out of a text.
	Redact func(string) string
	// Unjudged leaves out the thresholds and the faults, as for a replay or a dry run.
	Unjudged bool
	// Sharing is set if the run is one shard of several. The phase's report then has what a merge needs, and no thresholds.
	Sharing report.Sharing
	// OthersPart is the fraction of the scheduled ops that other shards send. The rates that the meter aims at leave it out.
	OthersPart float64
	// WholeSchedule stands for the schedule of all shards together, on which their parts must agree.
	WholeSchedule string
}

// Meter measures one execution of a phase. Ops are given by their index in the phase. It is safe for concurrent use.
type Meter struct {
	spec   Spec
	totals *Totals

	mu    sync.Mutex
	pacer pace.Pacer
	// fibers is the concurrency now, and mostFibers the highest that it has been.
	fibers, mostFibers int
	shards             []*Shard
	// collected is where the shards' times are added up, and scratch is where the tallies unpack theirs.
	collected, scratch histograms
	// ops has all that was collected from the shards or merged. undrained has the part that Drain has yet to give, and is
	// nil before the first Drain, when that is all of it.
	ops, undrained []tally
	// sum has the counts of all the ops together.
	sum      sum
	timeline timeline
	target   target
	// last is the latest tick that gave a rate, and the cycles that had run by then.
	last struct {
		elapsed time.Duration
		cycles  uint64
	}
	// own has the gauges of the phase itself.
	own gauges
	// stoppedAt is set by Stop.
	stoppedAt time.Duration
	// workers and twice are set by Spread.
	workers int
	twice   uint64
}

// New makes a meter that adds to totals too, unless that is nil.
func New(spec Spec, totals *Totals) *Meter {
	if spec.Redact == nil {
		spec.Redact = func(text string) string { return text }
	}
	n := len(spec.Phase.Ops)
	if spec.Phase.Ordered {
		n++
	}
	m := &Meter{
		spec: spec, totals: totals, shards: make([]*Shard, min(runtime.GOMAXPROCS(0), maxShards)),
		pacer: pace.New(spec.Schedule), fibers: spec.Schedule.Concurrency, mostFibers: spec.Schedule.Concurrency,
		ops: make([]tally, n), timeline: newTimeline(spec.Sharing != ""),
	}
	m.readTarget(-spec.Schedule.Warmup)
	for op := range n {
		m.add(op, delta{}) // A series that starts at 0 shows its first increase.
	}
	return m
}

// Shard gives the part of the meter that a fiber records to. Many fibers may share one.
func (m *Meter) Shard(fiber int) *Shard {
	m.mu.Lock()
	defer m.mu.Unlock()
	i := uint(fiber) % uint(len(m.shards))
	if m.shards[i] == nil {
		m.shards[i] = &Shard{ops: make([]recorded, len(m.ops)), redact: m.spec.Redact}
	}
	return m.shards[i]
}

// Miss counts ops that were never sent.
func (m *Meter) Miss(op int, n uint64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.add(op, delta{Counts: Counts{Missed: n}})
}

// Spread notes that workers shared the phase, and how many of its ops may have run twice because some were lost.
func (m *Meter) Spread(workers int, mayHaveRunTwice uint64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.workers, m.twice = workers, mayHaveRunTwice
}

func (m *Meter) add(op int, d delta) {
	m.ops[op].add(d, &m.scratch)
	if m.undrained != nil {
		m.undrained[op].add(d, &m.scratch)
	}
	if op == len(m.spec.Phase.Ops) { // These are stanzas.
		return
	}
	m.sum.add(d)
	m.timeline.add(d)
	if m.totals != nil {
		of := m.spec.Phase.Ops[op]
		m.totals.add(m.spec.Workload, m.spec.Phase.Name, of.Name, d)
		m.totals.addGauges(m.spec.Workload, m.spec.Phase.Name, of.Name, of.Gauges, d.Gauges)
	}
}

// collect empties the shards into the meter.
func (m *Meter) collect() {
	var d delta
	for op := range m.ops {
		d = delta{Errors: d.Errors[:0]}
		for _, s := range m.shards {
			if s != nil {
				s.move(op, &m.collected, &d)
			}
		}
		d.Response, d.Service = m.collected.response.take(), m.collected.service.take()
		if len(d.Response.Counts) > 0 || d.Counts != (Counts{}) || d.Gauges != nil {
			m.add(op, d)
		}
	}
}

// Tick closes an interval, and is meant to be called each second. Elapsed is negative during the warm-up.
func (m *Meter) Tick(elapsed time.Duration) report.Status {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.collect()
	s := report.Status{
		Workload: m.spec.Workload, Phase: m.spec.Phase.Name, Coords: m.spec.Coords, Elapsed: elapsed, Duration: m.spec.Schedule.Duration,
		Concurrency: m.fibers, Response: m.timeline.open.response.samples().latency(),
		Count: m.sum.count, Errors: m.sum.failed + m.sum.Missed,
	}
	cycles, over := m.sum.ran(), m.sum.cycles()
	if rate := m.pacer.Rate(m.spec.Schedule.Warmup + elapsed); rate != pace.Unpaced {
		due := m.due(elapsed)
		s.TargetRate, s.Backlog = m.ownPart(rate), due-min(over, due)
	}
	if span := elapsed - max(m.last.elapsed, 0); span >= shortest {
		s.Rate = float64(cycles-m.last.cycles) / span.Seconds()
		m.last.elapsed, m.last.cycles = elapsed, cycles
	}
	m.readTarget(elapsed)
	m.timeline.tick(elapsed)
	return s
}

func (m *Meter) ownPart(all float64) float64 { return float64(all * (1 - m.spec.OthersPart)) }

// due is this process's part of dueInAll.
func (m *Meter) due(elapsed time.Duration) uint64 {
	if m.spec.OthersPart == 0 {
		return m.dueInAll(elapsed)
	}
	return uint64(m.ownPart(float64(m.dueInAll(elapsed))))
}

// dueInAll is the number of cycles that were scheduled between the warm-up and a time after it.
func (m *Meter) dueInAll(elapsed time.Duration) uint64 {
	s, warm := m.spec.Schedule, m.pacer.WarmupOps()
	if s.Duration > 0 {
		elapsed = min(elapsed, s.Duration)
	}
	return max(min(m.pacer.OpsBefore(s.Warmup+elapsed), s.Ops), warm) - warm
}

// SetPacer tells the meter which rate the phase aims at.
func (m *Meter) SetPacer(p pace.Pacer) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.pacer = p
}

// SetConcurrency tells the meter how many fibers the phase has.
func (m *Meter) SetConcurrency(fibers int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.fibers, m.mostFibers = fibers, max(m.mostFibers, fibers)
}
