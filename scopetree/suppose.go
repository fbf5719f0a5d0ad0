package scopetree

import (
	"errors"

	"github.com/pdrun/pdrun/kernel"
)

// Suppose gives a copy of the scope as it would be if a wire had another value, and changes nothing in the tree. The owner
// is the scope that has the wire's cell: s or an ancestor. The caller must call end when it is done with the copy.
func (s *Scope) Suppose(owner *Scope, name string, v kernel.Value) (supposed *Scope, end func(), err error) {
	outermost, supposed, err := s.copyFrom(owner)
	if err == nil {
		err = outermost.SetWire(name, v)
	}
	end = func() {
		if outermost != nil {
			_ = outermost.End() // Nothing else ends it.
		}
	}
	if err != nil {
		end()
		return nil, nil, err
	}
	return supposed, end, nil
}

// copyFrom copies the scopes from an ancestor down to s, and gives the first and the last of the copies.
func (s *Scope) copyFrom(ancestor *Scope) (outermost, innermost *Scope, err error) {
	var parent *Scope
	switch {
	case s.parent == nil:
		return nil, nil, errors.New("the wire's owner is not around the scope")
	case s == ancestor:
		parent = s.parent.Twin()
	default:
		if outermost, parent, err = s.parent.copyFrom(ancestor); err != nil {
			return outermost, nil, err
		}
	}
	snapshot, err := s.Snapshot()
	if err == nil {
		innermost, err = parent.Spawn(s.name, &Prepared{s.program, s.options, s.coords, snapshot, s.role})
	}
	if s == ancestor {
		outermost = innermost
	}
	return outermost, innermost, err
}
