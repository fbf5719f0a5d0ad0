package actors

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/scopetree"
)

// ErrNoScope marks a path that no live scope has.
var ErrNoScope = errors.New("no such scope")

// Find gives a live descendant by its path from s, such as "shop/browse". The path may leave out scopes on the way, so
// "browse" finds a phase within any sweeps and loops; the nearest match counts, and two that are as near are an error.
func (s *Scope) Find(path string) (*Scope, error) {
	if s.life.Err() != nil {
		return nil, scopetree.ErrEnded
	}
	names := strings.Split(strings.Trim(path, "/"), "/")
	for level := s.descend(nil); len(level) > 0; {
		var found, next []*Scope
		for _, scope := range level {
			if next = scope.descend(next); leadsTo(names, strings.TrimPrefix(scope.Path(), s.Path())) {
				found = append(found, scope)
			}
		}
		if len(found) > 1 {
			return nil, fmt.Errorf("%q matches both %s and %s", path, found[0].Path(), found[1].Path())
		}
		if level = next; len(found) == 1 {
			return found[0], nil
		}
	}
	return nil, fmt.Errorf("%w: nothing live beneath %s has the path %q", ErrNoScope, s.Path(), path)
}

// descend appends the live children. A scope that adds nothing to the path stands for its own.
func (s *Scope) descend(to []*Scope) []*Scope {
	s.mu.Lock()
	children := slices.Collect(maps.Keys(s.children))
	s.mu.Unlock()
	for _, child := range children {
		if child.tree.IsUnnamed() {
			to = child.descend(to)
		} else if child.life.Err() == nil {
			to = append(to, child)
		}
	}
	return to
}

// leadsTo reports whether a path ends with the last of the names, and has the others before it in order.
func leadsTo(names []string, path string) bool {
	steps := strings.Split(path, "/")
	if steps[len(steps)-1] != names[len(names)-1] {
		return false
	}
	names = names[:len(names)-1]
	for _, step := range steps[:len(steps)-1] {
		if len(names) > 0 && step == names[0] {
			names = names[1:]
		}
	}
	return len(names) == 0
}
