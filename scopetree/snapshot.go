package scopetree

import "github.com/pdrun/pdrun/kernel/link"

// Snapshot has the scope's consts, externs and shared wires as they are now, for another process of the same version.
func (s *Scope) Snapshot() ([]link.Plain, error) { return s.instance.Snapshot() }

// Restore gives the same child, starting with the values of a snapshot of a scope that ran the same source.
func (p *Prepared) Restore(snapshot []link.Plain) *Prepared {
	restored := *p
	restored.snapshot = append([]link.Plain{}, snapshot...) // An empty snapshot is still one.
	return &restored
}
