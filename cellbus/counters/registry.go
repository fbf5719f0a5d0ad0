package counters

import (
	"strings"
	"sync"
	"sync/atomic"
)

// One root keeps this many scope paths and cells apart. Those that come later are counted under the name other.
const (
	maxPaths = 1_000
	maxCells = 10_000
	other    = "(other)"
)

// registry has all the counters under one root.
type registry struct {
	liveCells atomic.Int64
	lanes     lanes

	// mu is held to add counters, but not to find or read them.
	mu    sync.Mutex
	paths growingList[pathCounters]
	cells growingList[cellCounters]
	// other counts the scopes past their limit, and holds the counters of the cells past theirs.
	other *pathCounters
}

// pathCounters are shared by all the scopes that have had one path.
type pathCounters struct {
	path             string
	cycles, restarts Counter

	children sync.Map // of name to *pathCounters
	cells    sync.Map // of cellKey to *cellCounters
}

// path finds or adds the counters of a child's path.
func (r *registry) path(parent *pathCounters, name string) *pathCounters {
	if p, ok := parent.children.Load(name); ok {
		return p.(*pathCounters)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if p, raced := parent.children.Load(name); raced {
		return p.(*pathCounters)
	}
	if len(r.paths.all()) >= maxPaths {
		return r.overflow()
	}
	p := &pathCounters{path: strings.TrimSuffix(parent.path, "/") + "/" + name}
	parent.children.Store(name, p)
	return r.paths.add(p)
}

func (r *registry) overflow() *pathCounters {
	if r.other == nil {
		r.other = r.paths.add(&pathCounters{path: other})
	}
	return r.other
}

// cell finds or adds the counters of a cell.
func (r *registry) cell(scope *pathCounters, key cellKey) *cellCounters {
	if c, ok := scope.cells.Load(key); ok {
		return c.(*cellCounters)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if c, raced := scope.cells.Load(key); raced {
		return c.(*cellCounters)
	}
	if scope == r.other || len(r.cells.all()) >= maxCells {
		scope, key.name = r.overflow(), other
	}
	c := &cellCounters{scope: scope.path, cellKey: key}
	c.cells.Store(&cellList{})
	if first, found := scope.cells.LoadOrStore(key, c); found {
		return first.(*cellCounters)
	}
	return r.cells.add(c)
}

// growingList can be read without a lock while one goroutine at a time adds to it.
type growingList[T any] struct{ list atomic.Pointer[[]*T] }

func (g *growingList[T]) all() []*T {
	if list := g.list.Load(); list != nil {
		return *list
	}
	return nil
}

func (g *growingList[T]) add(x *T) *T {
	list := append(g.all(), x)
	g.list.Store(&list)
	return x
}
