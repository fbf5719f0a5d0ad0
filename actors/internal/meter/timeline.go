package meter

import (
	"math"
	"slices"
	"time"

	"github.com/pdrun/pdrun/fiber/report"
)

const (
	// maxIntervals is the length at which a timeline joins its intervals in pairs.
	maxIntervals = 2048
	// shortest is the least time that gives a steady rate.
	shortest = 500 * time.Millisecond
)

// window is an interval that still has its histogram.
type window struct {
	start          float64
	cycles, failed uint64
	response       histogram
	// meant is the ops that the rate asked for, in the seconds of the window that were paced.
	meant, paced float64
}

func (w *window) interval(end float64) report.Interval {
	times := w.response.samples()
	i := report.Interval{Start: w.start, Seconds: end - w.start, Count: times.count(), Errors: w.failed, Response: times.latency()}
	if i.Seconds > 0 {
		i.Rate = float64(w.cycles) / i.Seconds
	}
	if w.paced > 0 {
		i.TargetRate = math.Round(1e9*w.meant/w.paced) / 1e9 // A difference of areas has noise in its last digits.
	}
	return i
}

// slot is a closed interval. It has its times only if the timeline keeps them.
type slot struct {
	report.Interval
	times packedTimes
}

func intervals(slots []slot) []report.Interval {
	list := make([]report.Interval, len(slots))
	for i := range slots {
		list[i] = slots[i].Interval
	}
	return list
}

// timeline cuts a phase into intervals, each a stride long. The interval before the open one stays a window too, so that
// the end of a phase can be joined to it if that is too short to stand alone.
type timeline struct {
	closed     []slot
	last, open window
	stride     time.Duration
	// keepsTimes is set for a part, whose intervals are to be merged with those of others.
	keepsTimes bool
}

func newTimeline(keepsTimes bool) timeline {
	return timeline{stride: time.Second, keepsTimes: keepsTimes}
}

func (t *timeline) close(w *window, end float64) slot {
	s := slot{Interval: w.interval(end)}
	if t.keepsTimes {
		s.times.append(w.response.samples())
	}
	return s
}

func (t *timeline) add(d delta) {
	t.open.response.add(d.Response)
	t.open.failed += d.failed()
	t.open.cycles += d.Rows + d.failed()
}

func (t *timeline) aim(ops, seconds float64) {
	t.open.meant += ops
	t.open.paced += seconds
}

func (t *timeline) tick(elapsed time.Duration) {
	now := elapsed.Seconds()
	if now-t.open.start < (t.stride - shortest).Seconds() {
		return
	}
	if t.open.start > 0 {
		t.closed = append(t.closed, t.close(&t.last, t.open.start))
	}
	t.last.response.reset()
	t.last, t.open = t.open, window{start: now, response: t.last.response}
	if len(t.closed) == maxIntervals {
		var scratch histogram
		for i := range maxIntervals / 2 {
			a, b := t.closed[2*i], t.closed[2*i+1]
			a.times.add(b.times.samples(&scratch), &scratch)
			t.closed[i] = slot{join(a.Interval, b.Interval), a.times}
		}
		t.closed, t.stride = t.closed[:maxIntervals/2], 2*t.stride
	}
}

func join(a, b report.Interval) report.Interval {
	x, y, seconds := a.Response, b.Response, a.Seconds+b.Seconds
	return report.Interval{
		Start: a.Start, Seconds: seconds, Count: a.Count + b.Count, Errors: a.Errors + b.Errors,
		Rate:       (float64(a.Rate*a.Seconds) + float64(b.Rate*b.Seconds)) / seconds,
		TargetRate: (float64(a.TargetRate*a.Seconds) + float64(b.TargetRate*b.Seconds)) / seconds,
		Response: report.Latency{
			P50: max(x.P50, y.P50), P90: max(x.P90, y.P90), P99: max(x.P99, y.P99), P999: max(x.P999, y.P999), Max: max(x.Max, y.Max),
		},
	}
}

func (t *timeline) finish(end float64) []slot {
	closed := slices.Clone(t.closed)
	switch {
	case t.open.start == 0:
		return append(closed, t.close(&t.open, end))
	case end-t.open.start >= shortest.Seconds():
		return append(closed, t.close(&t.last, t.open.start), t.close(&t.open, end))
	}
	both := window{start: t.last.start, cycles: t.last.cycles + t.open.cycles, failed: t.last.failed + t.open.failed}
	both.meant, both.paced = t.last.meant+t.open.meant, t.last.paced+t.open.paced
	both.response.add(t.last.response.samples())
	both.response.add(t.open.response.samples())
	return append(closed, t.close(&both, max(end, t.open.start)))
}
