// Package cellbus holds the values that fibers share.
//
// A [Cell] is a value under a mutex, with a revision and a bit in an intent word of its scope's [Bus]. A write sets
// the bit, bumps the revision and stores the value, all under the mutex. A reader keeps the revisions that it last saw
// in a [Watch], and asks a [Poll] whether any has moved: one atomic load for each 64 cells that were never written,
// and one more for each cell that was. Nothing here starts a goroutine or sends a message.
package cellbus

import (
	"sync"
	"sync/atomic"
)

// intentWord has a cache line to itself, since every reader of its cells loads it.
type intentWord struct {
	atomic.Uint64
	_ [56]byte
}

// Bus hands out the intent bits of one scope's cells. It is safe for concurrent use.
type Bus struct {
	tree    *tree
	depth   int
	account *scopeTally

	mu      sync.Mutex
	word    *intentWord
	cells   int
	tracked []tracked
}

// NewBus makes the bus of an outermost scope.
func NewBus() *Bus {
	t := &tree{}
	return &Bus{tree: t, account: t.ledger.scopes.add(&scopeTally{path: "/"})}
}

// Child makes the bus of an inner scope. The name should not hold a "/". Without one, it counts with its parent.
func (b *Bus) Child(name string) *Bus {
	child := &Bus{tree: b.tree, depth: b.depth + 1, account: b.account}
	if name != "" {
		child.account = b.tree.ledger.scope(b.account, name)
	}
	return child
}

// Close counts the bus's cells as gone. It is called once, when their scope ends.
func (b *Bus) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.cells > 0 { // Most activations have none, and leave the shared count alone.
		b.tree.cells.Add(-int64(b.cells))
	}
	for _, t := range b.tracked {
		t.account.retire(t.entry)
	}
	b.tracked = nil
}

// Cells counts the cells on all the open buses under the same root.
func (b *Bus) Cells() int { return int(b.tree.cells.Load()) }

// Signal is the part of a cell that readers poll.
type Signal struct {
	revision atomic.Uint64
	intent   *intentWord
	bit      uint64
	// depth and index order the cells of a scope and its ancestors.
	depth, index int
}

// Revision counts the writes so far.
func (s *Signal) Revision() uint64 { return s.revision.Load() }

func (b *Bus) enrol(s *Signal) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.cells%64 == 0 {
		b.word = new(intentWord)
	}
	s.intent, s.bit, s.depth, s.index = b.word, 1<<(b.cells%64), b.depth, b.cells
	b.cells++
	b.tree.cells.Add(1)
}

// raise leaves the word alone once the bit is set, so that a busy cell does not disturb readers of its neighbours.
func (s *Signal) raise() {
	if s.intent.Load()&s.bit == 0 {
		s.intent.Or(s.bit)
	}
}
