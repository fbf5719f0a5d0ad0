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

	book atomic.Pointer[cellBook]
	// reported is the most that Revisions has returned.
	reported atomic.Uint64

	mu sync.Mutex
	// closed counts the entries in the book that have been retired.
	closed int
}

// cellBook is replaced and never changed, so that reading it needs no lock.
type cellBook struct {
	// retired is the revisions of the cells that are no longer among the entries.
	retired uint64
	entries []*entry
}

// entry is one cell in an account.
type entry struct {
	signal *Signal
	// final is the revision at which the cell was retired, once closed is set.
	final  uint64
	closed atomic.Bool
}

func (e *entry) revisions() uint64 {
	revision := e.signal.Revision() // Read first, since a retired cell is written again to clear it.
	if e.closed.Load() {
		return e.final
	}
	return revision
}

// Revisions counts the writes. It takes no lock, and never falls.
func (a *CellAccount) Revisions() uint64 {
	book := a.book.Load()
	sum := book.retired
	for _, e := range book.entries {
		sum += e.revisions()
	}
	// A write that races with retire may be in one sum and not in the next.
	for {
		reported := a.reported.Load()
		if sum <= reported || a.reported.CompareAndSwap(reported, sum) {
			return max(sum, reported)
		}
	}
}

func (a *CellAccount) enter(s *Signal) *entry {
	a.mu.Lock()
	defer a.mu.Unlock()
	e, old := &entry{signal: s}, a.book.Load()
	a.book.Store(&cellBook{old.retired, append(old.entries, e)})
	return e
}

// retire sweeps the book only when half of it is closed, so its cost does not grow with the number of open cells.
func (a *CellAccount) retire(e *entry) {
	a.mu.Lock()
	defer a.mu.Unlock()
	e.final = e.signal.Revision()
	e.closed.Store(true)
	old := a.book.Load()
	if a.closed++; 2*a.closed < len(old.entries) {
		return
	}
	book := &cellBook{retired: old.retired}
	for _, e := range old.entries {
		if e.closed.Load() {
			book.retired += e.final
		} else {
			book.entries = append(book.entries, e)
		}
	}
	a.closed = 0
	a.book.Store(book)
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
	if a, raced := parent.children.Load(name); raced {
		return a.(*ScopeAccount)
	}
	if len(l.scopes.all()) >= MaxScopeAccounts {
		return l.overflow()
	}
	a := &ScopeAccount{Path: strings.TrimSuffix(parent.Path, "/") + "/" + name}
	parent.children.Store(name, a)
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
	if a, raced := scope.cells.Load(key); raced {
		return a.(*CellAccount)
	}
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
	e := a.enter(s)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.tracked = append(b.tracked, tracked{a, e})
	return a
}

type tracked struct {
	account *CellAccount
	entry   *entry
}

// Accounts lists all the accounts under the same root. It takes no lock.
func (b *Bus) Accounts() ([]*ScopeAccount, []*CellAccount) {
	return slices.Clone(b.tree.ledger.scopes.all()), slices.Clone(b.tree.ledger.cells.all())
}
