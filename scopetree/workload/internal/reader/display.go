package reader

import (
	"slices"
	"strings"
)

// These keys only dress nmbrs's display, or say where it keeps its logs, so a run is the same without them.
func workloadDisplayKeys() []string {
	return []string{"report", "readouts", "status_metrics", "stick_session"}
}
func phaseDisplayKeys() []string { return []string{"status_metrics"} }
func opDisplayKeys() []string    { return []string{"memo", "readout", "gutter", "measure"} }
func pollDisplayKeys() []string  { return []string{"memo", "progress", "metric_name"} }

// withoutCheckpoint sets 'checkpoint: idempotent' aside. It lets nmbrs skip a phase when it resumes a session, and keep one
// that its filter leaves out. A plain run is the same without it.
func (r *reader) withoutCheckpoint(es entries) entries {
	if at := es.index("checkpoint"); at >= 0 && es[at].value.Value != "idempotent" {
		r.fail(es[at].key, "the key 'checkpoint' is not supported, except as 'checkpoint: idempotent', since no run is resumed")
	}
	return r.withoutDisplay(es, []string{"checkpoint"})
}

// withoutDisplay sets some keys of a map aside, for warnOfDisplay.
func (r *reader) withoutDisplay(es entries, keys []string) entries {
	return slices.DeleteFunc(slices.Clone(es), func(e entry) bool {
		if !slices.Contains(keys, e.name) {
			return false
		}
		if at, seen := r.display[e.name]; !seen || r.offset(e.key) < at {
			r.display[e.name] = r.offset(e.key)
		}
		return true
	})
}

// warnOfDisplay gives one warning for the whole file, at the first key that was set aside.
func (r *reader) warnOfDisplay() {
	names := sortedKeys(r.display)
	if len(names) == 0 {
		return
	}
	first := r.display[slices.MinFunc(names, func(a, b string) int { return r.display[a] - r.display[b] })]
	r.warnAt(first, "keys for nmbrs's display and sessions have no effect here: %s", strings.Join(names, ", "))
}
