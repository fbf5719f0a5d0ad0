package scopetree

import (
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
)

// view is what a child of the scope sees.
type view struct {
	scope *Scope
	// coords are the child's own iteration values.
	coords []Coordinate
}

// closest finds the nearest declaration of a name. A cell passes through the scopes that have no slot for it (transit)
// and stops at the first that declares the name again (transit suppression). A const that was None has already taken
// the outer value.
func (v view) closest(name string) (*Scope, kernel.Wire, bool) {
	for s := v.scope; s != nil; s = s.parent {
		if w, ok := s.instance.Lookup(name); ok {
			return s, w, true
		}
		if link.Dropped(s.program, name) {
			break
		}
	}
	return nil, kernel.Wire{}, false
}

func (v view) Lookup(name string) (kernel.Wire, *kernel.Program) {
	if owner, w, ok := v.closest(name); ok {
		return w, owner.program
	}
	return kernel.Wire{}, nil
}

func (v view) Programs() (programs []*kernel.Program) {
	for s := v.scope; s != nil; s = s.parent {
		programs = append(programs, s.program)
	}
	return programs
}

// Materialize is the one door between scopes. It applies the gradient, whose form follows from the wire alone.
func (v view) Materialize(name string) (link.Source, error) {
	if source, ok := iterationValue(v.coords, name); ok {
		return source, nil
	}
	owner, w, ok := v.closest(name)
	switch {
	case v.scope.hasEnded(): // An ended scope no longer shadows, so the search may have gone too far.
		return link.Source{}, ErrEnded
	case !ok: // Form 5: the kernel asks the resolver.
		return link.Source{}, nil
	case w.Kind == kernel.Shared: // Form 1: the shared cell itself.
		return owner.instance.Cell(name)
	case w.Kind != kernel.Const && !owner.instance.Frozen(name): // Form 3: an extern's cell, or a broadcast.
		return owner.instance.Cell(name)
	default: // Forms 2 and 4: a copy of a const, or of any other wire that cannot change.
		x, err := owner.Pull(name)
		return link.Copy(x), err
	}
}
