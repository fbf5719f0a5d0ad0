package meter

import (
	"math"
	"slices"
	"time"

	"github.com/pdrun/pdrun/actors/internal/pace"
	"github.com/pdrun/pdrun/fiber/report"
)

// samples is a histogram without its empty bins: the form in which times are read, and sent between processes.
type samples struct {
	// Micros has the low end of each bin, in rising order, and Counts the number of times in it.
	Micros, Counts []int64
	// Max is exact. Sum is in nanoseconds, of which an overloaded run has more than an integer holds.
	Max time.Duration
	Sum float64
}

func (s samples) count() (n uint64) {
	for _, c := range s.Counts {
		n += uint64(c)
	}
	return n
}

// above counts the times that are known to be longer than a limit.
func (s samples) above(limit time.Duration) uint64 {
	first, _ := slices.BinarySearch(s.Micros, limit.Microseconds()+1)
	return samples{Counts: s.Counts[first:]}.count()
}

// at gives a percentile in milliseconds: the least time that at least that share of the samples stayed within.
func (s samples) at(percent float64) float64 {
	rank := int64(pace.RoundUp(percent * float64(s.count()) / 100))
	if rank == 0 {
		return 0
	}
	for i, n := range s.Counts {
		if rank -= n; rank > 0 {
			continue
		}
		// The last sample of all is known exactly, and the last bin has no upper end.
		highest := (binOf(s.Micros[i]) + 1).lowest() - 1
		if last := rank == 0 && i == len(s.Counts)-1; !last && highest < longest {
			return milliseconds(min(time.Duration(highest)*time.Microsecond, s.Max))
		}
		break
	}
	return milliseconds(s.Max)
}

func (s samples) latency() report.Latency {
	return report.Latency{P50: s.at(50), P90: s.at(90), P99: s.at(99), P999: s.at(99.9), Max: milliseconds(s.Max)}
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// curve gives five percentiles up to 90%, five more up to 99% and so on, as far as the samples reach and up to 99.999%.
func curve(response, service samples) (points []report.Percentile) {
	if response.count() == 0 {
		return nil
	}
	for tail := 100_000_000; tail > 1000; tail /= 10 { // in millionths of a percent
		points = slices.Grow(points, 5)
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
