// Package cellbus is public only because the kernel and the layers above it are built on it, and may change freely. It
// holds the values that fibers share.
//
// A [Cell] is a value under a mutex, with a revision and a bit in an intent word of its scope's [Bus]. A write sets
// the bit, bumps the revision and stores the value, all under the mutex. A reader keeps the revisions that it last saw
// in a [Watch], and asks a [Poll] whether any has moved: one atomic load for each 64 cells that were never written,
// and one more for each cell that was. A reader that would sleep until then asks [Cell.Notify] to wake it. Nothing here
// starts a goroutine, and what is counted for metrics is in package counters.
package cellbus

import (
	"sync"
	"sync/atomic"

	"github.com/pdrun/pdrun/cellbus/counters"
)

// intentWord has a bit for each of 64 cells, which is set from the cell's first write on. It has a cache line to itself,
// since every reader of its cells loads it.
type intentWord struct {
	atomic.Uint64
	_ [56]byte
}

// Bus hands out the intent bits of one scope's cells. It is safe for concurrent use.
type Bus struct {
	counters counters.Scope
	depth    int

	mu    sync.Mutex
	word  *intentWord
	cells int
}

// NewBus makes the bus of an outermost scope.
func NewBus() *Bus { return &Bus{counters: counters.NewRoot()} }

// Child makes the bus of an inner scope. The name is for its counters, and should not hold a "/".
func (b *Bus) Child(name string) *Bus {
	return &Bus{counters: b.counters.Child(name), depth: b.depth + 1}
}

// Counters is where the bus's scope counts.
func (b *Bus) Counters() *counters.Scope { return &b.counters }

// Close counts the bus's cells as gone. It is called when their scope ends.
func (b *Bus) Close() { b.counters.Close() }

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

// assignBit gives a new cell the next intent bit.
func (b *Bus) assignBit(s *Signal) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.cells%64 == 0 {
		b.word = new(intentWord)
	}
	s.intent, s.bit, s.depth, s.index = b.word, 1<<(b.cells%64), b.depth, b.cells
	b.cells++
	b.counters.AddCell()
}

// raise sets the intent bit. It leaves the word alone if that is set already, so that a busy cell does not disturb the
// readers of its neighbours.
func (s *Signal) raise() {
	if s.intent.Load()&s.bit == 0 {
		s.intent.Or(s.bit)
	}
}
