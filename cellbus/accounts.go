package cellbus

// ScopeAccount adds up the work of all the scopes that have had one path. Past 1,000 paths under one root, the rest add
// up under "(other)".
type ScopeAccount struct {
	Path             string
	Cycles, Restarts uint64
}

// CellAccount adds up all the cells that have had one scope path, name and kind. Past 10,000 under one root, the rest add
// up under the scope and name "(other)".
type CellAccount struct {
	Scope, Name, Kind string
	// Revisions counts the writes, and Invalidations the times that a reader found the revision moved.
	Revisions, Invalidations uint64
}

// Accounts reads all the accounts under the same root. They last as long as the root, and never fall. It takes no lock.
func (b *Bus) Accounts() (scopes []ScopeAccount, cells []CellAccount) {
	for _, a := range b.tree.ledger.scopes.all() {
		scopes = append(scopes, ScopeAccount{a.path, a.cycles.sum(), a.restarts.sum()})
	}
	for _, a := range b.tree.ledger.cells.all() {
		cells = append(cells, CellAccount{a.scope, a.name, a.kind, a.revisions(), a.invalidations.sum()})
	}
	return scopes, cells
}

// Cycles counts the cycles that are finished in the bus's scope.
func (b *Bus) Cycles() *Counter { return &b.account.cycles }

// Restarts counts the times that a fiber of the bus's scope is restarted.
func (b *Bus) Restarts() *Counter { return &b.account.restarts }

// Track enters one of the bus's cells in the account for its name and kind, until Close. Its readers count their
// invalidations in the counter.
func (b *Bus) Track(s *Signal, name, kind string) *Counter {
	a := b.tree.ledger.cell(b.account, cellKey{name, kind})
	e := a.enter(s)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.tracked = append(b.tracked, tracked{a, e})
	return &a.invalidations
}

type tracked struct {
	account *cellTally
	entry   *entry
}
