package cellbus

import (
	"sync"
	"sync/atomic"
)

// tree is what the buses under one root have in common.
type tree struct {
	cells  atomic.Int64
	ledger ledger

	mu    sync.Mutex
	lanes Lane
	idle  []Lane
}

// Lane numbers a running fiber, from 1. Lane 0 stands for any other goroutine.
type Lane int

// TakeLane gives a lane that no other fiber under the same root has. Lanes are reused, so they stay few.
func (b *Bus) TakeLane() Lane {
	t := b.tree
	t.mu.Lock()
	defer t.mu.Unlock()
	if n := len(t.idle); n > 0 {
		lane := t.idle[n-1]
		t.idle = t.idle[:n-1]
		return lane
	}
	t.lanes++
	return t.lanes
}

// ReturnLane gives a lane back.
func (b *Bus) ReturnLane(lane Lane) {
	t := b.tree
	t.mu.Lock()
	defer t.mu.Unlock()
	t.idle = append(t.idle, lane)
}
