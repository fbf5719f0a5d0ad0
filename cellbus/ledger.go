package cellbus

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// The most accounts under one root. Past them, counts go to accounts named Other.
const (
	MaxScopeAccounts = 1_000
	MaxCellAccounts  = 10_000
	Other            = "(other)"
)

// ScopeAccount adds up the work of all the scopes that have had one path. It lasts as long as the root.
type ScopeAccount struct {
	Path             string
	Cycles, Restarts Counter

	children sync.Map // of name to *ScopeAccount
	cells    sync.Map // of cellKey to *CellAccount
}

type cellKey struct{ name, kind string }

// CellAccount adds up all the cells that have had one scope path, name and kind. It lasts as long as the root.
type CellAccount struct {
	Scope, Name, Kind string
	// Invalidations counts the times that a reader found the revision moved.
	Invalidations Counter

	mu   sync.Mutex
	book atomic.Pointer[cellBook]
}

// cellBook is replaced and never changed, so that reading it needs no lock.
type cellBook struct {
	retired uint64
	live    []*Signal
}

// Revisions counts the writes. It takes no lock, and never falls.
func (a *CellAccount) Revisions() uint64 {
	for {
		book := a.book.Load()
		sum := book.retired
		for _, s := range book.live {
			sum += s.Revision()
		}
		if a.book.Load() == book { // Otherwise a cell may have been retired, and written again to clear it.
			return sum
		}
	}
}

func (a *CellAccount) enter(s *Signal) {
	a.mu.Lock()
	defer a.mu.Unlock()
	old := a.book.Load()
	a.book.Store(&cellBook{old.retired, append(slices.Clip(old.live), s)})
}

func (a *CellAccount) retire(s *Signal) {
	a.mu.Lock()
	defer a.mu.Unlock()
	old := a.book.Load()
	live := slices.DeleteFunc(slices.Clone(old.live), func(other *Signal) bool { return other == s })
	a.book.Store(&cellBook{old.retired + s.Revision(), live})
}

// roll is a list that only grows. Reading it takes no lock.
type roll[T any] struct{ list atomic.Pointer[[]*T] }

func (r *roll[T]) all() []*T {
	if list := r.list.Load(); list != nil {
		return *list
	}
	return nil
}

func (r *roll[T]) add(x *T) *T {
	list := append(r.all(), x)
	r.list.Store(&list)
	return x
}

// ledger has the accounts under one root.
type ledger struct {
	mu     sync.Mutex
	scopes roll[ScopeAccount]
	cells  roll[CellAccount]
	// other takes the scopes past the cap, and has the accounts for the cells past theirs.
	other *ScopeAccount
}

func (l *ledger) scope(parent *ScopeAccount, name string) *ScopeAccount {
	if a, ok := parent.children.Load(name); ok {
		return a.(*ScopeAccount)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.scopes.all()) >= MaxScopeAccounts {
		return l.overflow()
	}
	a := &ScopeAccount{Path: strings.TrimSuffix(parent.Path, "/") + "/" + name}
	if first, raced := parent.children.LoadOrStore(name, a); raced {
		return first.(*ScopeAccount)
	}
	return l.scopes.add(a)
}

func (l *ledger) overflow() *ScopeAccount {
	if l.other == nil {
		l.other = l.scopes.add(&ScopeAccount{Path: Other})
	}
	return l.other
}

func (l *ledger) cell(scope *ScopeAccount, key cellKey) *CellAccount {
	if a, ok := scope.cells.Load(key); ok {
		return a.(*CellAccount)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if scope == l.other || len(l.cells.all()) >= MaxCellAccounts {
		scope, key.name = l.overflow(), Other
	}
	a := &CellAccount{Scope: scope.Path, Name: key.name, Kind: key.kind}
	a.book.Store(&cellBook{})
	if first, raced := scope.cells.LoadOrStore(key, a); raced {
		return first.(*CellAccount)
	}
	return l.cells.add(a)
}

// Account is the account of the bus's scope.
func (b *Bus) Account() *ScopeAccount { return b.account }

// Track enters one of the bus's cells in the account for its name and kind, until Close.
func (b *Bus) Track(s *Signal, name, kind string) *CellAccount {
	a := b.tree.ledger.cell(b.account, cellKey{name, kind})
	a.enter(s)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.tracked = append(b.tracked, tracked{a, s})
	return a
}

type tracked struct {
	account *CellAccount
	signal  *Signal
}

// Accounts lists all the accounts under the same root. It takes no lock.
func (b *Bus) Accounts() ([]*ScopeAccount, []*CellAccount) {
	return slices.Clone(b.tree.ledger.scopes.all()), slices.Clone(b.tree.ledger.cells.all())
}
