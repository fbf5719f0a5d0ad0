package meter

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/pdrun/pdrun/actors/internal/wire"
	"github.com/pdrun/pdrun/fiber/report"
)

// maxCount is far above any real count, and low enough that sums do not overflow.
const maxCount = 1 << 48

// names has one for each of the meter's tallies. That of the stanzas is empty.
func (m *Meter) names() []string {
	names := make([]string, len(m.ops))
	for i, op := range m.spec.Phase.Ops {
		names[i] = op.Name
	}
	return names
}

// Drain gives what was recorded or merged since the last Drain, for [Meter.Merge]. The meter keeps its own figures.
func (m *Meter) Drain() *wire.Figures {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.collect()
	drained, from := &wire.Figures{}, m.undrained
	if from == nil {
		from, m.undrained = m.ops, make([]tally, len(m.ops))
	}
	for i, name := range m.names() {
		drained.Ops = append(drained.Ops, from[i].read(&m.scratch).encode(name))
		m.undrained[i].reset()
	}
	return drained
}

// Merge adds what a meter of the same phase drained, as if it had been recorded here. An error changes nothing.
func (m *Meter) Merge(drained *wire.Figures) error {
	names := wire.Each(drained.GetOps(), func(op *wire.OpFigures) string { return string(op.Name) })
	if !slices.Equal(names, m.names()) {
		return fmt.Errorf("merging figures: they are of the ops %q, and this phase has %q", names, m.names())
	}
	ops := wire.Each(drained.GetOps(), decodeDelta)
	if slices.ContainsFunc(ops, delta.invalid) || m.invalidGauges(ops) {
		return errors.New("merging figures: their counts do not add up")
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for op, d := range ops {
		for i := range d.Errors {
			d.Errors[i].First.Message = m.spec.Redact(d.Errors[i].First.Message)
		}
		m.add(op, d)
	}
	return nil
}

// encode gives a message that shares no memory with the delta.
func (d delta) encode(name string) *wire.OpFigures {
	t := d.Traffic
	return &wire.OpFigures{
		Name: []byte(name), Response: d.Response.encode(), Service: d.Service.encode(), Gauges: wire.Each(d.Gauges, encodeGauge),
		Rows: d.Rows, Missed: d.Missed, Skipped: d.Skipped, Retries: d.Retries, Polls: d.Polls, Unstored: d.Unstored, Restarts: d.Restarts,
		LastStart: int64(d.LastStart),
		Traffic: &wire.Traffic{
			Sent: t.Sent, Received: t.Received, Connections: t.Connections, ConnectSeconds: t.ConnectSeconds,
			Replies: t.Replies, FirstByteSeconds: t.FirstByteSeconds,
		},
		Errors: wire.Each(d.Errors, func(e errorCount) *wire.ErrorCount {
			first := &wire.Failure{Name: []byte(e.First.Name), Cycle: e.First.Cycle, Message: []byte(e.First.Message)}
			return &wire.ErrorCount{Count: e.Count, First: first}
		}),
	}
}

func decodeDelta(m *wire.OpFigures) delta {
	t := m.Traffic
	return delta{
		Response: decodeSamples(m.Response), Service: decodeSamples(m.Service), Gauges: wire.Each(m.Gauges, decodeGauge),
		Counts: Counts{
			Rows: m.Rows, Missed: m.Missed, LastStart: time.Duration(m.LastStart),
			Extras: Extras{Skipped: m.Skipped, Retries: m.Retries, Polls: m.Polls, Unstored: m.Unstored, Restarts: m.Restarts},
			Traffic: report.Traffic{
				Sent: t.GetSent(), Received: t.GetReceived(), Connections: t.GetConnections(), ConnectSeconds: t.GetConnectSeconds(),
				Replies: t.GetReplies(), FirstByteSeconds: t.GetFirstByteSeconds(),
			},
		},
		Errors: wire.Each(m.Errors, func(e *wire.ErrorCount) errorCount {
			f := e.First
			return errorCount{e.Count, report.Failure{Name: string(f.GetName()), Cycle: f.GetCycle(), Message: string(f.GetMessage())}}
		}),
	}
}

func (s samples) encode() *wire.Samples {
	return &wire.Samples{Micros: slices.Clone(s.Micros), Counts: slices.Clone(s.Counts), Max: int64(s.Max), Sum: s.Sum}
}

func decodeSamples(m *wire.Samples) samples {
	return samples{Micros: m.GetMicros(), Counts: m.GetCounts(), Max: time.Duration(m.GetMax()), Sum: m.GetSum()}
}

func encodeGauge(g report.Gauge) *wire.Gauge {
	m := &wire.Gauge{Count: g.Count, Sum: g.Sum, Min: g.Min, Max: g.Max, Last: g.Last, LastCycle: g.LastCycle, Bins: map[uint64]uint64{}}
	for value, n := range g.Bins {
		m.Bins[math.Float64bits(value)] = n
	}
	return m
}

func decodeGauge(m *wire.Gauge) report.Gauge {
	g := report.Gauge{Count: m.Count, Sum: m.Sum, Min: m.Min, Max: m.Max, Last: m.Last, LastCycle: m.LastCycle, Bins: report.Bins{}}
	for bits, n := range m.Bins {
		g.Bins[math.Float64frombits(bits)] = n
	}
	return g
}

func (d delta) invalid() bool {
	n := d.Response.count()
	return d.Response.invalid() || d.Service.invalid() || d.Service.count() != n || max(d.Rows, d.Skipped, d.Retries, d.Unstored, d.Restarts) > maxCount ||
		d.Polls > maxCount || invalidTraffic(d.Traffic) ||
		len(d.Errors) > maxNames+1 || d.failed() > n ||
		slices.ContainsFunc(d.Errors, func(f errorCount) bool { return f.Count == 0 || f.Count > n })
}

func (s samples) invalid() bool {
	var total int64
	for _, n := range s.Counts {
		if n <= 0 || n > maxCount-total {
			return true
		}
		total += n
	}
	return len(s.Micros) != len(s.Counts) || s.Max < 0 || s.Sum < 0 || math.IsNaN(s.Sum) || math.IsInf(s.Sum, 0) ||
		slices.ContainsFunc(s.Micros, func(micros int64) bool { return micros < 0 || micros > longest })
}
