package meter

import (
	"slices"
	"time"

	"github.com/pdrun/pdrun/actors/internal/pace"
	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// Trips judges a rule of stop_when on the figures so far. A rule on a time is true if it is so for any op.
func (m *Meter) Trips(rule plan.StopRule, elapsed time.Duration) (_ report.Verdict, trips bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	p := m.figures(elapsed)
	opposite := rule.Threshold
	opposite.Above, opposite.OrEqual = !rule.Above, !rule.OrEqual
	if rule.Metric == plan.AchievedRate && elapsed >= shortest { // A server that answers nothing has a rate of 0.
		p.Count++
		for i := range p.Ops {
			p.Ops[i].Count++
		}
		if p.Stanza != nil {
			p.Stanza.Count++
		}
	}
	subjects := slices.DeleteFunc(m.subjects(p)(opposite), func(s subject) bool {
		return s.Count+s.Missed < max(rule.MinOps, 1) || s.gauge != nil && s.gauge.Count == 0
	})
	v := judgeWorst(opposite, subjects, &m.scratch.response)
	return v, v.Measured != nil && !v.Held
}

// Stop notes the time from which the phase starts no more ops.
func (m *Meter) Stop(elapsed time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.stoppedAt = elapsed
}

// droppedBacklog reports whether a paced phase was stopped with ops that were overdue, and so were never sent.
func (m *Meter) droppedBacklog() bool {
	by := time.Duration((float64((1-lateShare)*m.stoppedAt.Seconds()) - lateSeconds) * float64(time.Second))
	return by > 0 && m.sum.cycles()+m.slack() < m.due(by)
}

// Counts gives the counts so far. Their times and rates are not set.
func (m *Meter) Counts() report.Figures {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.collect()
	return m.sum.figures(samples{}, samples{}, 0)
}

// Hopeless gives a threshold that will be missed however well the rest of a paced phase goes. Total is the ops that the
// phase is to measure.
func (m *Meter) Hopeless(elapsed time.Duration, total uint64) (rule string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	// overdue counts ops that have not finished, though they were due so long ago. Of a batch, it would count the rows,
	// and in a phase that pauses, the ops that are only waiting their turn.
	overdue := func(by time.Duration) uint64 {
		if due := m.due(elapsed - by); elapsed > by && m.spec.Phase.Ops[0].Batch == 0 && !Pauses(m.spec.Phase) {
			return due - min(m.sum.cycles(), due)
		}
		return 0
	}
	for _, t := range m.spec.Phase.Thresholds {
		var failed, slow uint64
		limit := time.Duration(t.Limit * float64(time.Millisecond))
		for i, op := range m.spec.Phase.Ops {
			if t.Op == "" || t.Op == op.Name {
				d := m.ops[i].read(&m.scratch)
				if t.Metric == plan.ServiceTime {
					d.Response = d.Service
				}
				failed, slow = failed+d.failed(), slow+d.Response.above(limit)
			}
		}
		if t.Metric == plan.ResponseTime && t.Op == "" {
			slow += overdue(limit)
		}
		switch {
		case t.Above:
		case t.Metric == plan.ErrorCount && failed > 0 && (float64(failed) > t.Limit || !t.OrEqual && float64(failed) == t.Limit),
			t.Metric == plan.ErrorPercent && 100*float64(failed) > t.Limit*float64(total),
			(t.Metric == plan.ResponseTime || t.Metric == plan.ServiceTime) && slow > total-pace.RoundUp(t.Percentile*float64(total)/100):
			return t.Rule
		}
	}
	if overdue(0) > total/4+uint64(m.mostFibers) { //nolint:gosec // It is positive.
		return "the rate"
	}
	return ""
}
