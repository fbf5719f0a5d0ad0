package delegation

import (
	"time"

	"github.com/pdrun/pdrun/actors/internal/load"
	"github.com/pdrun/pdrun/actors/internal/scenario"
	"github.com/pdrun/pdrun/actors/internal/wire"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// Encode gives the form that travels.
func (a Assignment) Encode() *wire.Assignment {
	m := &wire.Assignment{
		Name: []byte(a.Name), Schedule: encodeSchedule(a.Schedule),
		Layers: wire.Each(a.Layers, func(l scenario.Layer) *wire.Layer {
			return &wire.Layer{Name: []byte(l.Name), Node: int64(l.Node), Source: []byte(l.Source), Values: wire.Each(l.Values, encodeValue)}
		}),
		HostCells: wire.Each(a.HostCells, func(c scenario.HostCell) *wire.HostCell {
			return &wire.HostCell{Name: []byte(c.Name), Type: []byte(c.Type), Value: encodeValue(c.Value)}
		}),
	}
	for name, w := range a.HostWires {
		m.HostWires = append(m.HostWires, encodeHostWire(name, w))
	}
	return m
}

// DecodeAssignment undoes [Assignment.Encode].
func DecodeAssignment(m *wire.Assignment) Assignment {
	a := Assignment{
		Name: string(m.GetName()), Schedule: decodeSchedule(m.GetSchedule()), HostWires: map[string]plan.HostWire{},
		Layers: wire.Each(m.GetLayers(), func(l *wire.Layer) scenario.Layer {
			return scenario.Layer{Name: string(l.Name), Node: int(l.Node), Source: string(l.Source), Values: wire.Each(l.Values, decodeValue)}
		}),
		HostCells: wire.Each(m.GetHostCells(), func(c *wire.HostCell) scenario.HostCell {
			return scenario.HostCell{Name: string(c.Name), Type: string(c.Type), Value: decodeValue(c.Value)}
		}),
	}
	for _, w := range m.GetHostWires() {
		a.HostWires[string(w.Name)] = decodeHostWire(w)
	}
	return a
}

// Encode gives the form that travels.
func (s Steering) Encode() *wire.Steering {
	m := &wire.Steering{Stop: s.Stop, CatchUp: s.CatchUp, Writes: wire.Each(s.Writes, func(w scenario.Write) *wire.Write {
		return &wire.Write{Layer: int64(w.Layer), Wire: []byte(w.Wire), Value: encodeValue(w.Value)}
	})}
	if p := s.Pace; p != nil {
		m.Pace = &wire.Pace{At: int64(p.At), Rates: wire.Each(p.Rates, encodePoint), Oldest: p.Oldest, Next: p.Next}
		m.Pace.Backlog = wire.Each(p.Backlog, func(r load.Range) *wire.Range { return &wire.Range{From: r.From, To: r.To, Place: r.Place} })
	}
	if s.Fibers != nil {
		m.Fibers = new(uint32(*s.Fibers)) //nolint:gosec // It is a number of fibers.
	}
	if s.Asked != nil {
		m.Asked = encodeProfiles(*s.Asked)
	}
	return m
}

// DecodeSteering undoes [Steering.Encode].
func DecodeSteering(m *wire.Steering) Steering {
	s := Steering{Stop: m.Stop, CatchUp: m.CatchUp, Writes: wire.Each(m.Writes, func(w *wire.Write) scenario.Write {
		return scenario.Write{Layer: int(w.Layer), Wire: string(w.Wire), Value: decodeValue(w.Value)}
	})}
	if p := m.Pace; p != nil {
		s.Pace = &load.Pace{At: time.Duration(p.At), Rates: wire.Each(p.Rates, decodePoint), Oldest: p.Oldest, Next: p.Next}
		s.Pace.Backlog = wire.Each(p.Backlog, func(r *wire.Range) load.Range { return load.Range{From: r.From, To: r.To, Place: r.Place} })
	}
	if m.Fibers != nil {
		s.Fibers = new(int(*m.Fibers))
	}
	if m.Asked != nil {
		s.Asked = new(decodeProfiles(m.Asked))
	}
	return s
}

// EncodeFailure gives the form that travels, which lacks the driver's own error.
func EncodeFailure(f load.Failure) *wire.Failure {
	return &wire.Failure{Op: []byte(f.Op), Cycle: f.Cycle, Name: []byte(f.Name), Message: []byte(f.Message)}
}

// DecodeFailure undoes [EncodeFailure].
func DecodeFailure(m *wire.Failure) load.Failure {
	return load.Failure{Op: string(m.Op), Cycle: m.Cycle, Name: string(m.Name), Message: string(m.Message)}
}

func encodeValue(v link.Plain) *wire.Value {
	return &wire.Value{Type: v.Type, Word: v.Word, Span: []byte(v.Span)}
}

func decodeValue(m *wire.Value) link.Plain {
	return link.Plain{Type: m.GetType(), Word: m.GetWord(), Span: string(m.GetSpan())}
}

func encodeHostWire(name string, w plan.HostWire) *wire.HostWire {
	m := &wire.HostWire{Name: []byte(name), Text: []byte(w.Text), HasText: w.HasText, Shared: w.Shared}
	switch c := w.Const.(type) {
	case string:
		m.Const = &wire.HostWire_Str{Str: []byte(c)}
	case bool:
		m.Const = &wire.HostWire_Bool{Bool: c}
	case uint64:
		m.Const = &wire.HostWire_U64{U64: c}
	case int64:
		m.Const = &wire.HostWire_I64{I64: c}
	case float64:
		m.Const = &wire.HostWire_F64{F64: c}
	}
	return m
}

func decodeHostWire(m *wire.HostWire) plan.HostWire {
	w := plan.HostWire{Text: string(m.Text), HasText: m.HasText, Shared: m.Shared}
	switch c := m.Const.(type) {
	case *wire.HostWire_Str:
		w.Const = string(c.Str)
	case *wire.HostWire_Bool:
		w.Const = c.Bool
	case *wire.HostWire_U64:
		w.Const = c.U64
	case *wire.HostWire_I64:
		w.Const = c.I64
	case *wire.HostWire_F64:
		w.Const = c.F64
	}
	return w
}

func encodeSchedule(s plan.Schedule) *wire.Schedule {
	return &wire.Schedule{
		Start: s.Start, Ops: s.Ops, Concurrency: int64(s.Concurrency), Rate: s.Rate, Poisson: s.Poisson, Counted: s.Counted, Fewest: s.Fewest,
		Duration: int64(s.Duration), Warmup: int64(s.Warmup), Grace: int64(s.Grace), Timeout: int64(s.Timeout),
		Profiles: encodeProfiles(plan.Profiles{Rates: s.RateProfile, Fibers: s.FiberProfile}), Asked: encodeProfiles(s.Asked),
		StageEnds: wire.Each(s.StageEnds, time.Duration.Nanoseconds),
	}
}

func decodeSchedule(m *wire.Schedule) plan.Schedule {
	if m == nil {
		return plan.Schedule{}
	}
	profiles := decodeProfiles(m.Profiles)
	return plan.Schedule{
		Start: m.Start, Ops: m.Ops, Concurrency: int(m.Concurrency), Rate: m.Rate, Poisson: m.Poisson, Counted: m.Counted, Fewest: m.Fewest,
		Duration: time.Duration(m.Duration), Warmup: time.Duration(m.Warmup), Grace: time.Duration(m.Grace), Timeout: time.Duration(m.Timeout),
		RateProfile: profiles.Rates, FiberProfile: profiles.Fibers, Asked: decodeProfiles(m.Asked),
		StageEnds: wire.Each(m.StageEnds, func(end int64) time.Duration { return time.Duration(end) }),
	}
}

func encodeProfiles(p plan.Profiles) *wire.Profiles {
	return &wire.Profiles{Rates: wire.Each(p.Rates, encodePoint), Fibers: wire.Each(p.Fibers, encodePoint)}
}

func decodeProfiles(m *wire.Profiles) plan.Profiles {
	return plan.Profiles{Rates: wire.Each(m.GetRates(), decodePoint), Fibers: wire.Each(m.GetFibers(), decodePoint)}
}

func encodePoint(p plan.Point) *wire.Point { return &wire.Point{At: int64(p.At), Value: p.Value} }

func decodePoint(m *wire.Point) plan.Point {
	return plan.Point{At: time.Duration(m.At), Value: m.Value}
}
