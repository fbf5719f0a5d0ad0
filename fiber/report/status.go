package report

import (
	"fmt"
	"time"
)

// Status is a phase's figures so far.
type Status struct {
	// Workload is the name of the run.
	Workload, Phase string
	Coords          Coords
	// Elapsed is negative during the warm-up. Duration is 0 unless the phase is timed.
	Elapsed, Duration time.Duration
	Count, Errors     uint64
	// Rate and Response are those of the latest interval. TargetRate is 0 without pacing.
	Rate, TargetRate float64
	Response         Latency
	Concurrency      int
	// Backlog is the cycles of a paced phase that are due, and have not finished.
	Backlog uint64
}

// String gives one line, without a line break.
func (s Status) String() string {
	line := plain(titleOf(s.Phase, s.Coords))
	elapsed := s.Elapsed.Round(time.Second)
	switch {
	case elapsed < 0:
		return fmt.Sprintf("%s  warming up, %v left", line, -elapsed)
	case s.Elapsed < time.Second/2 && s.Rate == 0:
		return line + "  starting"
	}
	line += "  " + elapsed.String()
	if s.Duration > 0 {
		line += "/" + s.Duration.String()
	}
	line += fmt.Sprintf("  %d ops  %s/s", s.Count, number(s.Rate))
	if s.TargetRate > 0 {
		line += " of " + number(s.TargetRate)
	}
	if s.Response.Max > 0 {
		line += fmt.Sprintf("  p50 %s  p99 %s", duration(s.Response.P50), duration(s.Response.P99))
	}
	return line + "  " + plural(s.Errors, "error")
}
