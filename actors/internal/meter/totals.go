package meter

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/pdrun/pdrun/fiber/report"
)

// Totals keep apart this many pairs of a phase and an op, and this many error names among them all.
const maxTotalOps, maxTotalErrors = 500, 2000

// Totals adds up the ops of all phases, for metrics. The zero value is ready, and it is safe for concurrent use.
type Totals struct {
	mu                 sync.Mutex
	ops                map[[3]string]*report.Total
	errorNames, gauges int
}

// Read gives a copy of the totals, in no order.
func (t *Totals) Read() []report.Total {
	t.mu.Lock()
	defer t.mu.Unlock()
	all := make([]report.Total, 0, len(t.ops))
	for _, op := range t.ops {
		c := *op
		c.Errors, c.Response.AtMost, c.Service.AtMost = maps.Clone(c.Errors), maps.Clone(c.Response.AtMost), maps.Clone(c.Service.AtMost)
		c.Gauges = slices.Clone(c.Gauges)
		all = append(all, c)
	}
	return all
}

func (t *Totals) add(workload, phase, op string, d delta) {
	t.mu.Lock()
	defer t.mu.Unlock()
	total := t.find([3]string{label(workload), label(phase), label(op)})
	total.Count += d.Response.count()
	total.Retries += d.Retries
	total.Polls += d.Polls
	addTraffic(&total.Traffic, d.Traffic)
	addTimes(&total.Response, d.Response)
	addTimes(&total.Service, d.Service)
	for _, f := range d.Errors {
		t.fail(total, label(f.First.Name), f.Count)
	}
	if d.Missed > 0 {
		t.fail(total, missedName, d.Missed)
	}
}

// label is a name as Prometheus takes it.
func label(name string) string { return strings.ToValidUTF8(name, "\ufffd") }

func (t *Totals) find(key [3]string) *report.Total {
	if t.ops == nil {
		t.ops = map[[3]string]*report.Total{}
	}
	if t.ops[key] == nil && len(t.ops) >= maxTotalOps {
		key = [3]string{other, other, other}
	}
	if t.ops[key] == nil {
		t.ops[key] = &report.Total{
			Workload: key[0], Phase: key[1], Op: key[2], Errors: map[string]uint64{},
			Response: report.Buckets{AtMost: map[float64]uint64{}}, Service: report.Buckets{AtMost: map[float64]uint64{}},
		}
	}
	return t.ops[key]
}

func (t *Totals) fail(total *report.Total, name string, n uint64) {
	switch {
	case total.Errors[name] > 0:
	case t.errorNames < maxTotalErrors:
		t.errorNames++
	default:
		name = other
	}
	total.Errors[name] += n
}

func addTimes(b *report.Buckets, s samples) {
	if len(s.Micros) == 0 && len(b.AtMost) > 0 {
		return
	}
	bounds := [...]int64{ // in microseconds
		100, 150, 250, 350, 500, 750, 1e3, 1500, 2500, 3500, 5e3, 7500, 1e4, 15e3, 25e3, 35e3, 5e4, 75e3,
		1e5, 15e4, 25e4, 35e4, 5e5, 75e4, 1e6, 15e5, 25e5, 35e5, 5e6, 75e5, 1e7, 15e6, 3e7, 6e7,
	}
	var counts [len(bounds) + 1]uint64
	for i, micros := range s.Micros {
		bucket, _ := slices.BinarySearch(bounds[:], micros)
		counts[bucket] += uint64(s.Counts[i])
	}
	var below uint64
	for i, micros := range bounds {
		below += counts[i]
		b.AtMost[float64(micros)/1e6] += below
	}
	b.Sum += s.Sum / 1e9
}
