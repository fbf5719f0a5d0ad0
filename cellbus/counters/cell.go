package counters

import (
	"sync"
	"sync/atomic"
)

type cellKey struct{ name, kind string }

// cellCounters are shared by all the cells that have had one scope path, name and kind. Writes are not counted as they
// happen: a cell's revision is their number, so a write pays nothing.
type cellCounters struct {
	scope string
	cellKey
	invalidations Counter

	cells atomic.Pointer[cellList]
	// reported is the most that revisions has returned.
	reported atomic.Uint64

	mu sync.Mutex
	// closed counts the cells in the list whose scopes have ended.
	closed int
}

// cellList is replaced and never changed, so that reading it needs no lock.
type cellList struct {
	tracked []*trackedCell
	// dropped adds up the revisions of the closed cells that have been taken out of the list.
	dropped uint64
}

// trackedCell is one of the cells that share some counters.
type trackedCell struct {
	cell        Revisioned
	counters    *cellCounters
	nextInScope *trackedCell
	// final is the revision at which the cell's scope ended, once closed is set.
	final  uint64
	closed atomic.Bool
}

func (t *trackedCell) revisions() uint64 {
	revision := t.cell.Revision() // It is read first, since a closed cell is written again to clear it.
	if t.closed.Load() {
		return t.final
	}
	return revision
}

// revisions counts the writes. It takes no lock, and never falls.
func (c *cellCounters) revisions() uint64 {
	list := c.cells.Load()
	sum := list.dropped
	for _, t := range list.tracked {
		sum += t.revisions()
	}
	// A write that races with close may be in one sum and not in the next.
	for {
		reported := c.reported.Load()
		if sum <= reported || c.reported.CompareAndSwap(reported, sum) {
			return max(sum, reported)
		}
	}
}

func (c *cellCounters) track(cell Revisioned) *trackedCell {
	c.mu.Lock()
	defer c.mu.Unlock()
	t, old := &trackedCell{cell: cell, counters: c}, c.cells.Load()
	c.cells.Store(&cellList{append(old.tracked, t), old.dropped})
	return t
}

// close stops counting a cell's writes. It rebuilds the list only when half of it is closed, so its cost does not grow
// with the number of open cells.
func (c *cellCounters) close(t *trackedCell) {
	c.mu.Lock()
	defer c.mu.Unlock()
	t.final = t.cell.Revision()
	t.closed.Store(true)
	old := c.cells.Load()
	if c.closed++; 2*c.closed < len(old.tracked) {
		return
	}
	list := &cellList{dropped: old.dropped}
	for _, t := range old.tracked {
		if t.closed.Load() {
			list.dropped += t.final
		} else {
			list.tracked = append(list.tracked, t)
		}
	}
	c.closed = 0
	c.cells.Store(list)
}
