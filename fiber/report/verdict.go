package report

import (
	"cmp"
	"io"
	"slices"
	"strings"
	"time"
)

// overview says which run a report is of, and how that went.
type overview struct {
	// Verdict is PASSED, FAILED, INTERRUPTED or, for a part that is neither of the last two, UNJUDGED.
	Verdict           string
	Reasons           []string
	Workload, Started string
	Params            Coords
}

// WriteOverview writes the verdict and its reasons, and then the workload, the start time and the params.
func (r *Report) WriteOverview(w io.Writer) error {
	o := r.overview()
	var out strings.Builder
	out.WriteString("verdict:  " + o.Verdict + "\n")
	for _, why := range o.Reasons {
		out.WriteString("  " + plain(why) + "\n")
	}
	for _, fact := range [][2]string{{"workload: ", o.Workload}, {"started:  ", o.Started}, {"params:   ", o.Params.String()}} {
		if fact[1] != "" {
			out.WriteString(fact[0] + plain(fact[1]) + "\n")
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func (r *Report) overview() overview {
	o := overview{Verdict: "PASSED", Reasons: r.failures(), Workload: r.Workload, Started: timestamp(r.Started), Params: r.Params}
	switch {
	case len(o.Reasons) > 0:
		o.Verdict = "FAILED"
	case r.Interrupted:
		o.Verdict = "INTERRUPTED"
	case r.Shard != nil:
		o.Verdict = "UNJUDGED"
	}
	return o
}

// failures lists why the run did not pass. An interrupt is none of them.
func (r *Report) failures() (why []string) {
	if r.Error != "" {
		why = append(why, r.Error)
	}
	for _, p := range r.Phases {
		if !p.SearchStep {
			for _, miss := range p.misses() {
				why = append(why, p.title()+": "+miss)
			}
		}
	}
	for _, s := range r.Searches {
		if s.Complete && s.Rate == 0 {
			why = append(why, s.title()+": the search found no rate that held")
		}
	}
	switch i := slices.IndexFunc(r.Phases, func(p *Phase) bool { return !p.Complete }); {
	case len(why) > 0 || r.Interrupted:
	case i >= 0:
		why = append(why, r.Phases[i].title()+": "+cmp.Or(r.Phases[i].Stopped, "it was cut short by an error"))
	case len(r.Phases) == 0 && r.Shard == nil:
		why = append(why, "no phase ran")
	}
	return why
}

// misses lists a phase's faults and, if it ran to its end, the thresholds that it missed.
func (p *Phase) misses() []string {
	why := slices.Clone(p.Faults)
	for _, v := range p.Thresholds {
		if p.Complete && !v.Held {
			why = append(why, "missed "+v.Rule+" ("+v.Measurement()+")")
		}
	}
	return why
}

// isBystander says that the phase was cut short through no fault of its own, because another stopped the run.
func (p *Phase) isBystander() bool { return !p.Complete && p.Stopped != "" && len(p.Faults) == 0 }

func timestamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.DateTime) + " UTC"
}
