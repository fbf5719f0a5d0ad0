package counters

import (
	"sync"
	"sync/atomic"
)

// Counter is a total that each lane adds to on a cache line of its own. It is safe for concurrent use.
type Counter struct {
	head atomic.Pointer[Count]

	mu    sync.Mutex
	lanes map[Lane]*Count
}

// Count is one lane's part of a counter.
type Count struct {
	n    atomic.Uint64
	next *Count
	_    [48]byte
}

// Add counts n more.
func (c *Count) Add(n uint64) { c.n.Add(n) }

// In gives the lane's part. A hot path should keep it.
func (c *Counter) In(lane Lane) *Count {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.lanes == nil {
		c.lanes = map[Lane]*Count{}
	}
	if c.lanes[lane] == nil {
		c.lanes[lane] = &Count{next: c.head.Load()}
		c.head.Store(c.lanes[lane])
	}
	return c.lanes[lane]
}

// sum takes no lock.
func (c *Counter) sum() (sum uint64) {
	for count := c.head.Load(); count != nil; count = count.next {
		sum += count.n.Load()
	}
	return sum
}
