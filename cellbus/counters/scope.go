// Package counters counts what scopes and cells do, for metrics: cycles, restarts, writes and invalidations. It takes no
// part in the protocol of package cellbus. A host only reads a [ScopeTotal] or a [CellTotal], which package actors gives
// it. The rest is public only for the layers between, and may change freely.
//
// Each running scope has a [Scope]. All the scopes that have had one path share their counters, which therefore outlast
// them, and never fall. Each fiber adds to a [Counter] in a [Lane] of its own, and reading the totals takes no lock, so
// neither waits for the other.
package counters

import "sync"

// Scope is where one running scope counts. It is safe for concurrent use, and must not be copied once it is used.
type Scope struct {
	registry *registry
	path     *pathCounters

	mu sync.Mutex
	// cells counts the scope's cells, and tracked heads the list of those that Track was given.
	cells   int64
	tracked *trackedCell
}

// NewRoot starts the counting for an outermost scope, and all the scopes beneath it.
func NewRoot() Scope {
	r := &registry{}
	return Scope{registry: r, path: r.paths.add(&pathCounters{path: "/"})}
}

// Child starts the counting for an inner scope. Without a name, it counts under its parent's path.
func (s *Scope) Child(name string) Scope {
	if name == "" {
		return Scope{registry: s.registry, path: s.path}
	}
	return Scope{registry: s.registry, path: s.registry.path(s.path, name)}
}

// Cycles counts the cycles that are finished in the scope.
func (s *Scope) Cycles() *Counter { return &s.path.cycles }

// Restarts counts the times that a fiber of the scope is restarted.
func (s *Scope) Restarts() *Counter { return &s.path.restarts }

// AddCell counts one more live cell, until Close.
func (s *Scope) AddCell() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cells++
	s.registry.liveCells.Add(1)
}

// LiveCells counts the cells of all the open scopes under the same root.
func (s *Scope) LiveCells() int { return int(s.registry.liveCells.Load()) }

// Revisioned is a cell as the counters see it.
type Revisioned interface {
	// Revision is the number of writes so far.
	Revision() uint64
}

// Track counts the writes to one of the scope's cells under a name and a kind, until Close. It gives the counter in which
// the cell's readers count their invalidations.
func (s *Scope) Track(cell Revisioned, name, kind string) (invalidations *Counter) {
	t := s.registry.cell(s.path, cellKey{name, kind}).track(cell)
	s.mu.Lock()
	defer s.mu.Unlock()
	t.nextInScope, s.tracked = s.tracked, t
	return &t.counters.invalidations
}

// Close counts the scope's cells as gone. Their writes so far stay in the totals.
func (s *Scope) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.cells > 0 { // Most activations have none, and leave the shared count alone.
		s.registry.liveCells.Add(-s.cells)
	}
	for s.cells = 0; s.tracked != nil; {
		t := s.tracked
		s.tracked, t.nextInScope = t.nextInScope, nil
		t.counters.close(t)
	}
}

// ScopeTotal adds up the work of all the scopes that have had one path. Past 1,000 paths under one root, the rest add
// up under "(other)".
type ScopeTotal struct {
	Path             string
	Cycles, Restarts uint64
}

// CellTotal adds up all the cells that have had one scope path, name and kind. Past 10,000 under one root, the rest add
// up under the scope and name "(other)".
type CellTotal struct {
	Scope, Name, Kind string
	// Revisions counts the writes, and Invalidations the times that a reader found the revision moved.
	Revisions, Invalidations uint64
}

// Totals reads all the counters under the same root. It takes no lock.
func (s *Scope) Totals() (scopes []ScopeTotal, cells []CellTotal) {
	for _, p := range s.registry.paths.all() {
		scopes = append(scopes, ScopeTotal{p.path, p.cycles.sum(), p.restarts.sum()})
	}
	for _, c := range s.registry.cells.all() {
		cells = append(cells, CellTotal{c.scope, c.name, c.kind, c.revisions(), c.invalidations.sum()})
	}
	return scopes, cells
}
