package cellbus

import (
	"cmp"
	"slices"
	"sync"

	"github.com/pdrun/pdrun/cellbus/fault"
)

// Cell is a shared value. It is safe for concurrent use.
type Cell[T any] struct {
	signal Signal
	// writer is taken by every write and by no read, so a slow update delays no reader.
	writer sync.Mutex
	mu     sync.Mutex
	value  T
	// subscribers is guarded by mu, and is nil unless a call of Notify is in force.
	subscribers map[*subscriber]struct{}
}

// subscriber is one call of Notify. It has an address of its own, so that a channel may be given twice.
type subscriber struct{ wake chan<- struct{} }

// New makes a cell on the bus, at revision 0.
func New[T any](b *Bus, value T) *Cell[T] {
	c := &Cell[T]{value: value}
	b.assignBit(&c.signal)
	return c
}

// Signal is what a [Watch] needs of the cell.
func (c *Cell[T]) Signal() *Signal { return &c.signal }

// Load reads the value and its revision.
func (c *Cell[T]) Load() (value T, revision uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.value, c.signal.Revision()
}

// Store writes the value. The last write wins.
func (c *Cell[T]) Store(value T) {
	c.writer.Lock()
	defer c.writer.Unlock()
	c.publish(value)
}

// Update replaces the value with f of it, with no other write between. If f fails or panics, nothing is written.
func (c *Cell[T]) Update(f func(old T) (T, error)) error {
	c.writer.Lock()
	defer c.writer.Unlock()
	old, _ := c.Load()
	value, err := f(old)
	if err == nil {
		c.publish(value)
	}
	return err
}

// Notify sends on ch after each write, until stop is called. A writer never waits: if ch is full it sends nothing, so ch
// should have a buffer of 1. A caller that calls Notify, and then reads the cell before each receive, misses no change.
// One channel may serve several cells. Once stop has returned, nothing more is sent.
func (c *Cell[T]) Notify(ch chan<- struct{}) (stop func()) {
	s := &subscriber{ch}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.subscribers == nil {
		c.subscribers = map[*subscriber]struct{}{}
	}
	c.subscribers[s] = struct{}{}
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.subscribers, s)
		if len(c.subscribers) == 0 {
			c.subscribers = nil
		}
	}
}

// publish bumps the revision under the mutex. Were it bumped after the unlock, one reader could load the new value
// while a later one, finding the revision unmoved, kept the old.
func (c *Cell[T]) publish(value T) {
	fault.Pause("publish: start")
	c.mu.Lock()
	defer c.mu.Unlock()
	c.set(value)
}

// set is called with the mutex held.
func (c *Cell[T]) set(value T) {
	c.signal.raise()
	fault.Pause("publish: intent set")
	c.signal.revision.Add(1)
	fault.Pause("publish: revision bumped")
	c.value = value
	if c.subscribers != nil {
		c.wakeSubscribers()
	}
}

func (c *Cell[T]) wakeSubscribers() {
	for s := range c.subscribers {
		select {
		case s.wake <- struct{}{}:
		default:
		}
	}
}

// Group writes several cells together. It is for one goroutine at a time.
type Group[T any] struct {
	cells, ordered []*Cell[T]
	values         []T
}

// NewGroup groups distinct cells of one scope and its ancestors.
func NewGroup[T any](cells ...*Cell[T]) *Group[T] {
	ordered := slices.SortedFunc(slices.Values(cells), func(a, b *Cell[T]) int {
		return cmp.Or(cmp.Compare(a.signal.depth, b.signal.depth), cmp.Compare(a.signal.index, b.signal.index))
	})
	return &Group[T]{cells: cells, ordered: ordered, values: make([]T, len(cells))}
}

// Commit holds off all other writes to the cells while compute fills in a value for each, and then publishes them. If
// compute fails or panics, nothing is written. Locks are taken in creation order, so commits cannot deadlock.
func (g *Group[T]) Commit(compute func(values []T) error) error {
	g.lock()
	defer g.unlock()
	if err := compute(g.values); err != nil {
		return err
	}
	for i, c := range g.cells {
		c.publish(g.values[i])
	}
	return nil
}

// CommitAtOnce is Commit, but a reader that has seen one of the new values finds all the others too.
func (g *Group[T]) CommitAtOnce(compute func(values []T) error) error {
	return g.Hold(func() error {
		if err := compute(g.values); err != nil {
			return err
		}
		for _, c := range g.ordered {
			c.mu.Lock()
			defer c.mu.Unlock()
		}
		for i, c := range g.cells {
			c.set(g.values[i])
		}
		return nil
	})
}

// Hold holds off all writes to the cells while f runs, so that it can read them as of one instant.
func (g *Group[T]) Hold(f func() error) error {
	g.lock()
	defer g.unlock()
	return f()
}

func (g *Group[T]) lock() {
	for _, c := range g.ordered {
		c.writer.Lock()
		fault.Pause("commit: writer locked")
	}
}

func (g *Group[T]) unlock() {
	for _, c := range g.ordered {
		c.writer.Unlock()
	}
}
