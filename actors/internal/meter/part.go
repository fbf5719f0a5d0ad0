package meter

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// tallyFormat goes up with any change to what a partTally means, which includes the bins and [plan.Threshold].
const tallyFormat = 1

var errTally = errors.New("its histograms do not agree with its figures")

// partTally is what a merge needs of a shard's phase, besides the figures in its report.
type partTally struct {
	Format int              `json:"format"`
	Rules  []plan.Threshold `json:"rules"`
	Blame  blame            `json:"blame"`
	// WholeSchedule is that of the [Spec].
	WholeSchedule string `json:"schedule"`
	// HadOps says that the phase had ops to run as fast as it could, so that some shard must have measured one.
	HadOps bool `json:"had_ops"`
	// Cycles, Steady and Dropped are the arguments of steadySpan that the report does not have.
	Cycles    uint64        `json:"cycles"`
	Steady    bool          `json:"steady"`
	Dropped   bool          `json:"dropped"`
	Duration  time.Duration `json:"duration_ns"`
	Elapsed   time.Duration `json:"elapsed_ns"`
	LastStart time.Duration `json:"last_start_ns"`
	Lead      time.Duration `json:"lead_ns"`
	Stride    time.Duration `json:"stride_ns"`
	// Response and Service have the times of each op, and then those of the stanzas. Timeline has those of each interval.
	Response []storedTimes `json:"response"`
	Service  []storedTimes `json:"service"`
	Timeline []storedTimes `json:"timeline"`
}

// storedTimes is a [packedTimes] in a file.
type storedTimes struct {
	Pairs []byte        `json:"bins"`
	Max   time.Duration `json:"max_ns"`
}

func store(p *packedTimes) storedTimes { return storedTimes{p.pairs, p.max} }

// samples gives the contents, which must be so many times. They are valid until scratch is used again.
func (s storedTimes) samples(want uint64, scratch *histogram) (samples, error) {
	var at int64
	var total uint64
	for rest := s.Pairs; len(rest) > 0; {
		step, stepBytes := binary.Varint(rest)
		count, countBytes := binary.Uvarint(rest[max(stepBytes, 0):])
		if at += step; stepBytes <= 0 || countBytes <= 0 || at < 0 || at > int64(binOf(longest)) || count == 0 || count > maxCount-total {
			return samples{}, errTally
		}
		total, rest = total+count, rest[stepBytes+countBytes:]
	}
	if total != want || s.Max < 0 {
		return samples{}, errTally
	}
	return (&packedTimes{pairs: s.Pairs, max: s.Max}).samples(scratch), nil
}

func (m *Meter) partTally(elapsed time.Duration, slots []slot, blamed blame) json.RawMessage {
	t := partTally{
		Format: tallyFormat, WholeSchedule: m.spec.WholeSchedule, Blame: blamed, Cycles: m.sum.cycles(), Steady: m.pacer.Steady(), Dropped: m.droppedBacklog(),
		Duration: m.spec.Schedule.Duration, Elapsed: max(elapsed, 0), LastStart: m.sum.LastStart, Lead: m.lead(), Stride: m.timeline.stride,
	}
	if !m.spec.Unjudged {
		t.Rules, t.HadOps = m.spec.Phase.Thresholds, m.spec.Schedule.Ops > 0 && m.spec.Schedule.Rates() == nil
	}
	for i := range m.ops {
		t.Response, t.Service = append(t.Response, store(&m.ops[i].response)), append(t.Service, store(&m.ops[i].service))
	}
	for i := range slots {
		t.Timeline = append(t.Timeline, store(&slots[i].times))
	}
	text, _ := json.Marshal(t) // A limit is finite, so nothing in it can fail. A merge refuses a part without it.
	return text
}

// Part is one shard's execution of a phase.
type Part struct {
	// Name is what errors call the part.
	Name  string
	Shard int
	Phase *report.Phase

	tally partTally
	// offset is the seconds from the start of the earliest part to the start of this one.
	offset float64
}

// open reads the tally, and checks that it has a place for everything in the report.
func (p *Part) open() error {
	if len(p.Phase.Tally) == 0 {
		return errors.New("it has no histograms")
	}
	t := &p.tally
	err := json.Unmarshal(p.Phase.Tally, t)
	switch n := len(p.ops()); {
	case t.Format != 0 && t.Format != tallyFormat:
		return fmt.Errorf("its histograms have format %d, and this pdrun merges format %d", t.Format, tallyFormat)
	case err != nil:
		return fmt.Errorf("its histograms cannot be read: %w", err)
	case len(t.Response) != n || len(t.Service) != n || len(t.Timeline) != len(p.Phase.Timeline) || len(t.Timeline) == 0 || t.Stride < time.Second,
		p.Phase.Stanza == nil && slices.ContainsFunc(t.Rules, func(rule plan.Threshold) bool { return rule.OnStanza }):
		return errTally
	}
	return nil
}

// ops lists the ops as a meter keeps them, with the stanzas last.
func (p *Part) ops() []report.Op {
	s := p.Phase.Stanza
	if s == nil {
		return p.Phase.Ops
	}
	stanzas := report.Op{Figures: *s}
	if failed := s.Errors - s.Missed; failed > 0 {
		stanzas.ErrorsByName, stanzas.Failures = map[string]uint64{failedStanza: failed}, []report.Failure{{Name: failedStanza}}
	}
	return append(slices.Clip(p.Phase.Ops), stanzas)
}

// addTo adds the part's ops to a meter, as if it had recorded them.
func (p *Part) addTo(m *Meter) (err error) {
	for i, op := range p.ops() {
		d := delta{Gauges: op.Gauges}
		d.Rows, d.Missed, d.Skipped, d.Retries, d.Polls, d.Traffic = op.Rows, op.Missed, op.Skipped, op.Retries, op.Polls, op.Traffic
		for _, first := range op.Failures {
			n := op.ErrorsByName[first.Name]
			if first.Name == missedName { // A driver may use the name too.
				n -= op.Missed
			}
			d.Errors = append(d.Errors, errorCount{n, first})
		}
		if d.Response, err = p.tally.Response[i].samples(op.Count, &m.collected.response); err != nil {
			return err
		}
		if d.Service, err = p.tally.Service[i].samples(op.Count, &m.collected.service); err != nil {
			return err
		}
		if d.invalid() || d.failed()+op.Missed != op.Errors {
			return errTally
		}
		m.add(i, d)
	}
	m.sum.Restarts += p.Phase.Restarts
	return nil
}

// outline is as much of the phase's plan as it takes to name and to judge its figures.
func (p *Part) outline() *plan.Phase {
	declared := func(all []report.Gauge) (list []plan.Gauge) {
		for _, g := range all {
			list = append(list, plan.Gauge{Name: g.Name, Unit: g.Unit, Kind: plan.GaugeKind(g.Kind)})
		}
		return list
	}
	o := &plan.Phase{Name: p.Phase.Name, Ordered: p.Phase.Stanza != nil, Thresholds: p.tally.Rules, Gauges: declared(p.Phase.Gauges)}
	for _, op := range p.Phase.Ops {
		o.Ops = append(o.Ops, &plan.Op{Name: op.Name, Gauges: declared(op.Gauges)})
	}
	return o
}
