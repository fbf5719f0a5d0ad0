// Package parts merges the reports of a run's shards. It checks that they belong together and matches their phases,
// and leaves the figures and the verdicts to package meter.
package parts

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/pdrun/pdrun/actors/internal/meter"
	"github.com/pdrun/pdrun/fiber/report"
)

// Merge gives the report of the whole run. Errors call each part by its key.
func Merge(named map[string]*report.Report) (*report.Report, error) {
	all, err := ordered(named)
	if err != nil {
		return nil, err
	}
	first := all[0]
	whole := &report.Report{
		Workload: first.Workload, Started: first.Started, Params: first.Params, Merged: &report.Merged{Shards: len(all)},
		Phases: []*report.Phase{},
	}
	endedEarly := make([]bool, len(all))
	for i, p := range all {
		if p.Started.Before(whole.Started) {
			whole.Started = p.Started
		}
		if whole.Error == "" && p.Error != "" {
			whole.Error = fmt.Sprintf("shard %d: %s", i, p.Error)
		}
		if p.Shard.LateSeconds > whole.Merged.LateSeconds {
			whole.Merged.Latest, whole.Merged.LateSeconds = i, p.Shard.LateSeconds
		}
		whole.Interrupted = whole.Interrupted || p.Interrupted
		endedEarly[i] = p.Error != "" || p.Interrupted ||
			slices.ContainsFunc(p.Phases, func(phase *report.Phase) bool { return !phase.Complete && len(phase.Faults) > 0 })
	}
	for _, execution := range executions(all) {
		phase, err := mergePhase(execution, endedEarly)
		if errors.Is(err, meter.ErrUnmeasured) {
			whole.Error = cmp.Or(whole.Error, fmt.Sprintf("phase '%s': %v", phase.Name, err))
		} else if err != nil {
			return nil, err
		}
		whole.Phases = append(whole.Phases, phase)
	}
	// Shard 0 is meant to run every phase, so it knows how many there are.
	whole.NotRun = max(first.NotRun+countNames(first.Phases)-countNames(whole.Phases), 0)
	return whole, nil
}

// executions matches the phases of the parts by name, coordinates and repetition, since phases that run at once may
// start in any order.
func executions(all []part) (matched [][]meter.Part) {
	places := map[string][]int{}
	for shard, p := range all {
		seen := map[string]int{}
		for _, phase := range p.Phases {
			key := fmt.Sprintf("%q %q", phase.Name, byName(phase.Coords))
			if seen[key] == len(places[key]) {
				places[key], matched = append(places[key], len(matched)), append(matched, nil)
			}
			at := places[key][seen[key]]
			matched[at] = append(matched[at], meter.Part{Name: p.name, Shard: shard, Phase: phase})
			seen[key]++
		}
	}
	return matched
}

// mergePhase merges one execution. It is not complete if a shard did not run its share. That is a fault too, unless
// the shard ended early for a cause that the report gives already.
func mergePhase(execution []meter.Part, endedEarly []bool) (*report.Phase, error) {
	if len(execution) == len(endedEarly) || execution[0].Phase.Sharing == report.Once {
		return meter.Whole(execution, true)
	}
	phase, err := meter.Whole(execution, false)
	if err != nil {
		return nil, err
	}
	for shard, excused := range endedEarly {
		if len(execution) > 0 && execution[0].Shard == shard {
			execution = execution[1:]
		} else if !excused {
			phase.Faults = append(phase.Faults, fmt.Sprintf("shard %d did not run its share", shard))
			break
		}
	}
	return phase, nil
}

// byName drops the order, which a tool that saves JSON again may change.
func byName(coords report.Coords) map[string]string {
	values := make(map[string]string, len(coords))
	for _, c := range coords {
		values[c.Name] = c.Value
	}
	return values
}

func countNames(phases []*report.Phase) int {
	names := map[string]bool{}
	for _, p := range phases {
		names[p.Name] = true
	}
	return len(names)
}
