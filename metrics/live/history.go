package live

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/fiber/report"
)

const (
	// maxPoints is an hour of one phase. Older points are dropped.
	maxPoints = 3600
	// looksPerSecond is how often the phases are looked at. Each has new figures once a second, at a time of its own.
	looksPerSecond = 5
)

// figures are those of one second. Rates are a second, and response times are in seconds.
type figures struct {
	Rate       float64 `json:"rate"`
	TargetRate float64 `json:"target_rate"`
	P50        float64 `json:"p50"`
	P99        float64 `json:"p99"`
}

func figuresOf(s report.Status) figures {
	return figures{s.Rate, s.TargetRate, s.Response.P50 / 1000, s.Response.P99 / 1000}
}

// point is the second that ended at Time, of a phase or else of the rows that are written outside workloads.
type point struct {
	Time      float64 `json:"time"`
	Phase     string  `json:"phase"`
	ErrorRate float64 `json:"error_rate"`
	figures
}

// history is what the charts show. It is safe for concurrent use.
type history struct {
	start time.Time

	mu     sync.Mutex
	points []point
	rows   uint64
}

func newHistory() *history { return &history{start: time.Now()} }

func (h *history) record(ctx context.Context, r *actors.Runtime) {
	ticker := time.NewTicker(time.Second / looksPerSecond)
	defer ticker.Stop()
	var phases []report.Status
	rows := rowCounter{at: h.start, counted: map[string]uint64{}}
	for look := 1; ; look++ {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		before := phases
		phases = r.Running()
		for _, s := range phases {
			if p, fresh := pointOf(s, before); fresh {
				h.add(p, 0)
			}
		}
		if look%looksPerSecond == 0 {
			if n, rate := rows.count(r); n > 0 {
				h.add(point{figures: figures{Rate: rate}}, n)
			}
		}
	}
}

// pointOf gives a phase's latest second, unless the last look has seen it or it is in the warm-up.
func pointOf(s report.Status, before []report.Status) (_ point, fresh bool) {
	var last report.Status
	for _, b := range before {
		if b.Workload == s.Workload && b.Phase == s.Phase && b.Elapsed <= s.Elapsed && b.Elapsed > last.Elapsed {
			last = b
		}
	}
	span := s.Elapsed - last.Elapsed
	if span < time.Second/2 {
		return point{}, false
	}
	return point{Phase: s.Phase, ErrorRate: float64(s.Errors-min(last.Errors, s.Errors)) / span.Seconds(), figures: figuresOf(s)}, true
}

func (h *history) add(p point, rows uint64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	p.Time = time.Since(h.start).Seconds()
	h.points, h.rows = append(h.points[max(len(h.points)+1-maxPoints, 0):], p), h.rows+rows
}

// since gives the time, the rows so far, and the points after an earlier time.
func (h *history) since(after float64) (now float64, rows uint64, points []point) {
	h.mu.Lock()
	defer h.mu.Unlock()
	points = slices.DeleteFunc(append([]point{}, h.points...), func(p point) bool { return p.Time <= after })
	return time.Since(h.start).Seconds(), h.rows, points
}

// rowCounter follows the cycles of the scopes that are no part of a workload.
type rowCounter struct {
	at      time.Time
	counted map[string]uint64
}

// count gives the rows since its last call, and their rate.
func (c *rowCounter) count(r *actors.Runtime) (rows uint64, rate float64) {
	outside := map[string]bool{}
	for _, s := range r.Scopes() {
		outside[s.Path] = s.Role == ""
	}
	totals, _ := r.Counters()
	for _, t := range totals {
		if outside[t.Path] {
			rows += t.Cycles - c.counted[t.Path]
		}
		c.counted[t.Path] = t.Cycles
	}
	span := time.Since(c.at)
	c.at = c.at.Add(span)
	return rows, float64(rows) / span.Seconds()
}
