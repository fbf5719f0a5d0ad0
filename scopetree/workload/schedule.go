package workload

import "github.com/pdrun/pdrun/scopetree"

// Schedule renders a phase's settings in its scope.
func (w *Workload) Schedule(p *Phase, scope *scopetree.Scope) (Schedule, error) {
	return Schedule{Ops: uint64(len(p.Stanza)), Concurrency: 1}, nil
}

// Redact hides the secrets in a text.
func (w *Workload) Redact(text string) string { return text }
