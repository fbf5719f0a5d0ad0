package main

import (
	"encoding/json"
	"fmt"
	"io"
	"time"
)

// timing is the report of --timing. The JSON names are Polydat's.
type timing struct {
	Compile  time.Duration `json:"compile_ns"`
	Engine   string        `json:"engine"`
	Cycles   uint64        `json:"cycles"`
	Fibers   int           `json:"fibers"`
	Wall     time.Duration `json:"wall_ns"`
	Rate     float64       `json:"cycles_per_second"`
	PerCycle float64       `json:"wall_ns_per_cycle"`
}

func (t timing) write(w io.Writer, format string) error {
	if t.Cycles > 0 && t.Wall > 0 {
		t.Rate = float64(t.Cycles) / t.Wall.Seconds()
		t.PerCycle = float64(t.Wall) / float64(t.Cycles)
	}
	if format == "json" {
		return json.NewEncoder(w).Encode(t)
	}
	_, err := fmt.Fprintf(w, "compile: %v\nengine:  %s\ncycles:  %d\nfibers:  %d\nwall:    %v\nrate:    %.0f cycles/s (%.1f ns each)\n",
		t.Compile.Round(time.Microsecond), t.Engine, t.Cycles, t.Fibers, t.Wall.Round(time.Microsecond), t.Rate, t.PerCycle)
	return err
}
