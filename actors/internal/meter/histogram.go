package meter

import (
	"math"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/pdrun/pdrun/actors/internal/pace"
	"github.com/pdrun/pdrun/fiber/report"
)

// longest is the most microseconds that a histogram tells apart: 71 minutes. Longer times count as this.
const longest = 1<<32 - 1

// histogram holds times in microseconds, to three digits, beside their exact maximum and their sum.
type histogram struct {
	hdr *hdrhistogram.Histogram
	max time.Duration
	sum float64 // in nanoseconds, of which an overloaded run has more than an integer holds
}

func newHistogram() histogram { return histogram{hdr: hdrhistogram.New(1, longest, 3)} }

func (h *histogram) record(d time.Duration) {
	d = max(d, 0)
	_ = h.hdr.RecordValue(min(int64(d-1)/1000+1, longest)) // It is in range.
	h.max = max(h.max, d)
	h.sum += float64(d)
}

// samples is a histogram without its empty bins.
type samples struct {
	// Micros has the low end of each bin, and Counts what it holds.
	Micros, Counts []int64
	Max            time.Duration
	Sum            float64
}

func (h *histogram) samples() samples {
	s := samples{Max: h.max, Sum: h.sum}
	for _, bar := range h.hdr.Distribution() {
		if bar.Count > 0 {
			s.Micros, s.Counts = append(s.Micros, bar.From), append(s.Counts, bar.Count)
		}
	}
	return s
}

func (s samples) count() (n uint64) {
	for _, c := range s.Counts {
		n += uint64(c)
	}
	return n
}

func (h *histogram) add(s samples) {
	for i, micros := range s.Micros {
		_ = h.hdr.RecordValues(micros, s.Counts[i]) // Samples come from a histogram, or Merge has checked them.
	}
	h.max = max(h.max, s.Max)
	h.sum += s.Sum
}

func (h *histogram) reset() {
	if h.count() > 0 {
		h.hdr.Reset()
	}
	h.max, h.sum = 0, 0
}

func (h *histogram) count() uint64 { return uint64(h.hdr.TotalCount()) }

// at gives a percentile in milliseconds: the least time that at least that share of the samples stayed within.
func (h *histogram) at(percent float64) float64 {
	n := float64(h.count())
	rank := float64(pace.RoundUp(percent * n / 100))
	if rank >= n {
		return milliseconds(h.max)
	}
	// The library takes the nearest rank, so it is asked for the percentile that lies on the one wanted.
	micros := h.hdr.ValueAtPercentile(100 * rank / n)
	if micros >= longest {
		return milliseconds(h.max)
	}
	return milliseconds(min(time.Duration(micros)*time.Microsecond, h.max))
}

func (h *histogram) latency() report.Latency {
	return report.Latency{P50: h.at(50), P90: h.at(90), P99: h.at(99), P999: h.at(99.9), Max: milliseconds(h.max)}
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// curve takes five steps for each further nine, as far as the samples reach and up to 99.999%.
func curve(response, service *histogram) (points []report.Percentile) {
	if response.count() == 0 {
		return nil
	}
	for tail := 100_000_000; tail > 1000; tail /= 10 { // in millionths of a percent
		for _, share := range []int{75, 50, 30, 20, 10} {
			percent := float64(100_000_000-tail/100*share) / 1e6
			points = append(points, report.Percentile{Percent: percent, Response: response.at(percent), Service: service.at(percent)})
		}
		if math.Round(1e9/float64(tail)) >= float64(response.count()) {
			break
		}
	}
	return points
}
