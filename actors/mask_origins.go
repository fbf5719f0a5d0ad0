package actors

import (
	"maps"
	"slices"
	"sync"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree/workload/secret"
)

// lineage is what a value of any type is made from, across scopes.
type lineage struct {
	// secret says that a secret is on the way. Cells names the externs and shared wires there, which may come to hold one.
	secret bool
	cells  map[string]bool
}

// trace adds origins that were found in p, which is the program of s or of an op beneath it.
func (l *lineage) trace(s *Scope, p *kernel.Program, o link.Origins) {
	l.secret = l.secret || o.Environment
	outer := l.traceOwn(s, p, o.Wires)
	if p == s.Program() {
		s = s.parent
	} else {
		outer = o.Wires // Any of them may have been compiled into the op from a scope around it.
	}
	for ; s != nil && len(outer) > 0; s = s.parent {
		names := slices.Clone(outer)
		for _, name := range outer {
			beneath := link.OriginsOf(s.Program(), name)
			l.secret, names = l.secret || beneath.Environment, append(names, beneath.Wires...)
		}
		slices.Sort(names)
		outer = l.traceOwn(s, s.Program(), slices.Compact(names))
	}
}

// traceOwn adds the wires that p declares, and gives the names that the scopes around it may have a part in.
func (l *lineage) traceOwn(s *Scope, p *kernel.Program, names []string) (outer []string) {
	for _, name := range names {
		switch w, declared := p.Wire(name); {
		case !declared || w.Kind == kernel.AutoExtern:
			outer = append(outer, name)
		case w.Kind == kernel.Const && p == s.Program():
			v, err := s.read(w)
			_, hides := s.show(name, v, false)
			l.secret = l.secret || hides || err != nil
		default:
			if w.Kind == kernel.Extern || w.Kind == kernel.Shared {
				l.cells[name] = true
			}
			l.secret = l.secret || secret.IsName(name)
		}
	}
	return outer
}

// writeTrail has the lineage of all that is written through to each shared wire, by its name. It outlives the writers, as
// the values do. It is safe for concurrent use.
type writeTrail struct {
	mu     sync.Mutex
	byName map[string]*lineage
}

// follow takes note of the write-throughs of p, which is the program of s or of an op beneath it.
func (t *writeTrail) follow(s *Scope, p *kernel.Program) {
	for name, origins := range link.OriginsOfWrites(p) {
		l := &lineage{cells: map[string]bool{}}
		l.trace(s, p, origins)
		t.mu.Lock()
		if earlier := t.byName[name]; earlier != nil {
			l.secret = l.secret || earlier.secret
			maps.Copy(l.cells, earlier.cells)
		} else if t.byName == nil {
			t.byName = map[string]*lineage{}
		}
		t.byName[name] = l
		t.mu.Unlock()
	}
}

// madeFromSecrets finds the wires that are made from a secret: by computing, by a first value or by a write-through.
// Holders names the cells that are seen to hold one, and gains those that are found.
func madeFromSecrets(wires []scopeWire, holders map[string]bool) map[scopeWire]bool {
	lineages := make([][]*lineage, len(wires))
	for i, w := range wires {
		own, t := &lineage{cells: map[string]bool{}}, &w.scope.runtime.writes
		own.trace(w.scope, w.scope.Program(), link.OriginsOf(w.scope.Program(), w.Name))
		delete(own.cells, w.Name) // What it holds itself is judged by its value.
		lineages[i] = []*lineage{own}
		t.mu.Lock()
		if written := t.byName[w.Name]; written != nil && w.Kind == kernel.Shared {
			lineages[i] = append(lineages[i], written)
		}
		t.mu.Unlock()
	}
	isSecret := func(l *lineage) bool {
		for name := range l.cells {
			if holders[name] {
				return true
			}
		}
		return l.secret
	}
	found := map[scopeWire]bool{}
	for before := -1; before < len(found); {
		before = len(found)
		for i, w := range wires {
			if !found[w] && slices.ContainsFunc(lineages[i], isSecret) {
				found[w], holders[w.Name] = true, true
			}
		}
	}
	return found
}

// scopeWire is a wire of a live scope.
type scopeWire struct {
	kernel.Wire
	scope *Scope
}
