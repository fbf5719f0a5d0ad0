package scopetree

import (
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
)

// view is the wires that a child of the scope can see: those of the scope and of its ancestors.
type view struct {
	scope *Scope
	// coords are the child's own iteration values.
	coords []Coordinate
}

// closest finds the nearest scope that has a wire of that name, which hides any further out. A const that came out as
// None is no exception, since it has taken the outer value by then.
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

// Materialize chooses how an outer wire reaches the child: as a cell if it can change, and otherwise as a copy. Nothing
// else connects two scopes. The forms are numbered as in docs/scopes.md.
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
