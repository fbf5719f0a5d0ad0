package main

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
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

// joinTiming rewrites "--timing json" as "--timing=json", the only form in which pflag takes an optional value.
func joinTiming(args []string) []string {
	joined := append([]string{}, args...) // never nil, which cobra would replace by os.Args
	for i := 0; i+1 < len(joined) && joined[i] != "--"; i++ {
		if next := joined[i+1]; joined[i] == "--timing" && (next == "text" || next == "json") {
			joined = slices.Replace(joined, i, i+2, "--timing="+next)
		}
	}
	return joined
}
