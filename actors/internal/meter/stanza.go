package meter

import (
	"slices"
	"time"

	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// The stanzas of an ordered phase are kept as one more op after the last, which is left out of the sums over the ops.

// failedStanza is the one name under which stanzas fail. Their ops have the causes.
const failedStanza = "Failed"

// EndStanza counts an ordered stanza that ran.
func (s *Shard) EndStanza(response, service time.Duration, failed bool) {
	if failed {
		s.Fail(len(s.ops)-1, response, service, failedStanza, 0, nil)
	} else {
		s.Record(len(s.ops)-1, response, service, 1)
	}
}

// SkipStanza counts an ordered stanza whose every op was skipped.
func (s *Shard) SkipStanza() { s.Add(len(s.ops)-1, Extras{Skipped: 1}) }

// MissStanzas counts ordered stanzas that never started.
func (m *Meter) MissStanzas(n uint64) { m.Miss(len(m.ops)-1, n) }

// Pauses reports whether the phase may spend time that its rate does not schedule, after a stanza or an op has started.
func Pauses(p *plan.Phase) bool {
	return p.Ordered || slices.ContainsFunc(p.Ops, func(op *plan.Op) bool { return op.Delay.Value != "" || op.Poll.Until.Value != "" })
}

// NoteStart takes the time after the warm-up at which a fiber of a phase that [Pauses] started on a stanza or an op.
// Whether such a phase kept up is judged by the last of these, and not by when it ended.
func (s *Shard) NoteStart(op int, elapsed time.Duration) {
	t := &s.ops[op]
	s.mu.Lock()
	t.LastStart = max(t.LastStart, elapsed, 1)
	s.mu.Unlock()
}

// slack is how many ops a phase that keeps up may measure fewer than were due: the rest of a stanza or a batch that began
// in the warm-up.
func (m *Meter) slack() uint64 {
	if length := uint64(len(m.spec.Phase.Stanza)); m.spec.Phase.Ordered {
		return length - 1
	}
	if size := uint64(m.spec.Phase.Ops[0].Batch); size > 0 { //nolint:gosec // It is not negative.
		return (size - m.pacer.WarmupOps()%size) % size
	}
	return 0
}

// lead is the time after the warm-up that goes to the rest of such a batch, at a steady rate.
func (m *Meter) lead() time.Duration {
	if m.spec.Phase.Ordered || m.slack() == 0 || !m.pacer.Steady() {
		return 0
	}
	return max(m.pacer.Due(m.pacer.WarmupOps()+m.slack())-m.spec.Schedule.Warmup, 0)
}
