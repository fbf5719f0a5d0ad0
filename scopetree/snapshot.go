package scopetree

// Snapshot has the scope's consts, externs and shared wires as they are now, for another process of the same version.
func (s *Scope) Snapshot() ([]byte, error) { return s.instance.Snapshot() }

// Restore gives the same child, starting with the values of a snapshot of a scope that ran the same source.
func (p *Prepared) Restore(snapshot []byte) *Prepared {
	restored := *p
	restored.snapshot = snapshot
	return &restored
}
