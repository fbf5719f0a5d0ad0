package cellbus

import (
	"strings"
	"sync"
	"sync/atomic"
)

// The most accounts under one root. Past them, counts go to accounts named other.
const (
	maxScopeAccounts = 1_000
	maxCellAccounts  = 10_000
	other            = "(other)"
)

// scopeTally is the live form of a [ScopeAccount].
type scopeTally struct {
	path             string
	cycles, restarts Counter

	children sync.Map // of name to *scopeTally
	cells    sync.Map // of cellKey to *cellTally
}

type cellKey struct{ name, kind string }

// cellTally is the live form of a [CellAccount].
type cellTally struct {
	scope string
	cellKey
	invalidations Counter

	book atomic.Pointer[cellBook]
	// reported is the most that revisions has returned.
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

// revisions counts the writes. It takes no lock, and never falls.
func (a *cellTally) revisions() uint64 {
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

func (a *cellTally) enter(s *Signal) *entry {
	a.mu.Lock()
	defer a.mu.Unlock()
	e, old := &entry{signal: s}, a.book.Load()
	a.book.Store(&cellBook{old.retired, append(old.entries, e)})
	return e
}

// retire sweeps the book only when half of it is closed, so its cost does not grow with the number of open cells.
func (a *cellTally) retire(e *entry) {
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
	scopes roll[scopeTally]
	cells  roll[cellTally]
	// other takes the scopes past the cap, and has the accounts for the cells past theirs.
	other *scopeTally
}

func (l *ledger) scope(parent *scopeTally, name string) *scopeTally {
	if a, ok := parent.children.Load(name); ok {
		return a.(*scopeTally)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if a, raced := parent.children.Load(name); raced {
		return a.(*scopeTally)
	}
	if len(l.scopes.all()) >= maxScopeAccounts {
		return l.overflow()
	}
	a := &scopeTally{path: strings.TrimSuffix(parent.path, "/") + "/" + name}
	parent.children.Store(name, a)
	return l.scopes.add(a)
}

func (l *ledger) overflow() *scopeTally {
	if l.other == nil {
		l.other = l.scopes.add(&scopeTally{path: other})
	}
	return l.other
}

func (l *ledger) cell(scope *scopeTally, key cellKey) *cellTally {
	if a, ok := scope.cells.Load(key); ok {
		return a.(*cellTally)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if a, raced := scope.cells.Load(key); raced {
		return a.(*cellTally)
	}
	if scope == l.other || len(l.cells.all()) >= maxCellAccounts {
		scope, key.name = l.overflow(), other
	}
	a := &cellTally{scope: scope.path, cellKey: key}
	a.book.Store(&cellBook{})
	if first, raced := scope.cells.LoadOrStore(key, a); raced {
		return first.(*cellTally)
	}
	return l.cells.add(a)
}
