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

// OwnCells lists the shared wires and externs whose cells the scope has made itself.
func (s *Scope) OwnCells() []link.OwnCell { return s.instance.OwnCells() }

// VisibleCells is OwnCells of the scope and of all its ancestors.
func (s *Scope) VisibleCells() (cells []link.OwnCell) {
	for ; s != nil; s = s.parent {
		cells = append(cells, s.OwnCells()...)
	}
	return cells
}

// IsNumeral reports whether a visible wire is text that inner scopes may also read as a number.
func (s *Scope) IsNumeral(name string) bool {
	owner, _ := s.declaration(name)
	return owner != nil && link.IsNumeral(owner.program, name)
}
