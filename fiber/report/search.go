package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
)

// Search is what a search for a phase's capacity has found.
type Search struct {
	Phase  string `json:"phase"`
	Coords Coords `json:"coords"`
	// Rate is the highest that held, and MissedRate the lowest that did not. Each is 0 if there was none.
	Rate       float64 `json:"rate"`
	MissedRate float64 `json:"missed_rate"`
	// Complete says that the search was not cut short.
	Complete bool `json:"complete"`
}

func (s Search) title() string { return titleOf(s.Phase, s.Coords) }

// searchRun is a search with its steps, in the order in which they ran.
type searchRun struct {
	Search
	steps []*Phase
}

// searchRuns finds the steps of each search. A search tries no rate twice, so a rate that comes again starts the next search
// of that phase.
func (r *Report) searchRuns() (runs []searchRun) {
	key := func(name string, c Coords) string { return keyOf(name, c.With("rate", "")) }
	waiting := map[string][]*Phase{}
	for _, p := range r.Phases {
		if p.SearchStep {
			k := key(p.Name, p.Coords)
			waiting[k] = append(waiting[k], p)
		}
	}
	for _, s := range r.Searches {
		run, k := searchRun{Search: s}, key(s.Phase, s.Coords)
		for len(waiting[k]) > 0 && run.stepAt(waiting[k][0].stepRate()) == nil {
			run.steps, waiting[k] = append(run.steps, waiting[k][0]), waiting[k][1:]
		}
		runs = append(runs, run)
	}
	return runs
}

// stepAt gives nil if the search did not try the rate.
func (s searchRun) stepAt(rate float64) *Phase {
	if i := slices.IndexFunc(s.steps, func(p *Phase) bool { return p.stepRate() == rate }); i >= 0 {
		return s.steps[i]
	}
	return nil
}

// stepRate is the rate that a search gave its step, which the mean of a step that ended early may differ from.
func (p *Phase) stepRate() float64 {
	for _, c := range p.Coords {
		if rate, err := strconv.ParseFloat(c.Value, 64); c.Name == "rate" && err == nil && rate > 0 && rate <= math.MaxFloat64 {
			return rate
		}
	}
	return p.TargetRate
}

// result says in words what the search found, and what the next rate up missed.
func (s searchRun) result() string {
	var text string
	switch {
	case !s.Complete && s.Rate == 0:
		text = "cut short before any rate held"
	case !s.Complete:
		text = "cut short; " + number(s.Rate) + " ops/s held, and more may"
	case s.Rate == 0:
		text = "no rate held, not even the bottom of the range"
	case s.MissedRate == 0:
		text = number(s.Rate) + " ops/s held, which is the top of the range, so the capacity may be higher"
	default:
		text = number(s.Rate) + " ops/s is the highest rate that held"
	}
	if s.MissedRate > 0 {
		why := "missed"
		if step := s.stepAt(s.MissedRate); step != nil {
			// The last reasons are thresholds, which say more than that the step was stopped for them.
			if misses := step.misses(); len(misses) > 0 {
				why = misses[len(misses)-1]
			}
		}
		text += "; at " + number(s.MissedRate) + ": " + why
	}
	return text
}

// section charts the steps against their rates, and marks the rate that was found.
func (s searchRun) section() section {
	steps := slices.DeleteFunc(slices.Clone(s.steps), func(p *Phase) bool { return p.Count == 0 })
	part := section{Title: "Search of " + s.title(), Detail: plural(uint64(len(s.steps)), "step") + ": " + s.result()}
	if len(steps) > 0 {
		part.Charts = sweepCharts(steps, s.Rate)
	}
	return part
}

// keyOf is the same for one phase in two reports, even if a tool has sorted the members of their JSON.
func keyOf(name string, coords Coords) string {
	sorted := slices.SortedFunc(slices.Values(coords), func(a, b Coord) int { return cmp.Compare(a.Name, b.Name) })
	return fmt.Sprintf("%q %q", name, sorted)
}
