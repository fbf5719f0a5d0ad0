package remote

import (
	"slices"
	"time"
)

const (
	// ahead is how much work a worker is kept supplied with.
	ahead = 400 * time.Millisecond
	// maxHeld bounds the units that a worker holds, and so what its loss leaves in doubt.
	maxHeld = 1 << 20
	// growth bounds how fast an unpaced worker's supply follows one quick report.
	growth = 8
)

// allocator knows where each unit of a phase is: not yet leased, with a worker, orphaned, or finished. Its times are on the
// phase's clock.
type allocator struct {
	units, next uint64
	// due gives a unit's scheduled start. It is nil if the phase is not paced.
	due         func(unit uint64) time.Duration
	concurrency int
	// holdings are those of the live workers. Their fibers differ by one at most, and those with more come first.
	holdings []*holding
	orphans  queue
}

// holding is what a worker held at its last report, and has been granted since.
type holding struct {
	fibers, claimed uint64
	waiting         queue
	open            []uint64
	// unsent has the grants that the worker has yet to be told of.
	unsent []lease
	// throughput is how many units it finishes in the time ahead, as of the time measured.
	throughput uint64
	measured   time.Duration
}

func newAllocator(units uint64, due func(uint64) time.Duration, concurrency, workers int) *allocator {
	b := &allocator{units: units, due: due, concurrency: concurrency}
	for i := range workers {
		b.holdings = append(b.holdings, &holding{fibers: uint64(max(1, (concurrency+workers-1-i)/workers))}) //nolint:gosec // It is positive.
	}
	return b
}

func (a *holding) held() uint64 { return a.waiting.size + uint64(len(a.open)) }

// room is how many more units it may hold, if it is to have a supply besides the work in hand.
func (a *holding) room(supply uint64) uint64 {
	limit := 2*a.fibers + min(supply, maxHeld)
	return limit - min(limit, a.held())
}

func (a *holding) grant(leases ...lease) {
	before := len(a.waiting.leases)
	a.waiting.push(leases...)
	a.unsent = append(a.unsent, a.waiting.leases[before:]...)
}

// settle takes in a report, unless it cannot be true.
func (a *holding) settle(claimed uint64, open []uint64, now time.Duration) bool {
	taken := claimed - a.claimed
	if claimed < a.claimed || taken > a.waiting.size || uint64(len(open)) > taken+uint64(len(a.open)) {
		return false
	}
	before := a.held()
	a.waiting.take(taken)
	a.claimed, a.open = claimed, open
	if finished := before - a.held(); finished > 0 {
		pace := float64(finished) * float64(ahead) / float64(max(now-a.measured, 1))
		a.throughput, a.measured = uint64(min(pace, float64(growth*max(a.throughput, before)), maxHeld)), now
	}
	return true
}

// working leaves out the spares, which there are when the workers outnumber the fibers.
func (b *allocator) working() []*holding { return b.holdings[:min(len(b.holdings), b.concurrency)] }

func fibersOf(holdings []*holding) (n uint64) {
	for _, a := range holdings {
		n += a.fibers
	}
	return n
}

// dueBy counts the units that are due at a time.
func (b *allocator) dueBy(t time.Duration) uint64 {
	lo, hi := uint64(0), b.units
	for lo < hi {
		if mid := lo + (hi-lo)/2; b.due(mid) <= t {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	return lo
}

// refill tops up a worker in a phase that is not paced. It leaves the others their share of the last units.
func (b *allocator) refill(a *holding) {
	working := b.working()
	if !slices.Contains(working, a) {
		return
	}
	n := min(a.room(a.throughput), (b.orphans.size+b.units-b.next)/uint64(len(working))+1)
	fresh := min(n-min(n, b.orphans.size), b.units-b.next)
	a.grant(b.orphans.take(n)...)
	a.grant(span(b.next, b.next+fresh))
	b.next += fresh
}

// deal grants what can be granted now. Paced units go round the fibers of all the workers that are keeping up.
func (b *allocator) deal(now time.Duration) {
	working := b.working()
	if b.due == nil || len(working) == 0 {
		for _, a := range working {
			b.refill(a)
		}
		return
	}
	// A worker that keeps up holds about a third of its supply.
	supply := 3 * min(max(b.dueBy(now+ahead)-b.dueBy(now), b.dueBy(ahead))/uint64(len(working))+1, maxHeld)
	share := b.orphans.size/uint64(len(working)) + 1
	var able []*holding
	var room uint64
	for _, a := range working {
		if a.grant(b.orphans.take(min(share, a.room(supply)))...); a.room(supply) > 0 {
			able, room = append(able, a), room+a.room(supply)
		}
	}
	to, period := min(max(b.dueBy(now+ahead), b.next), b.next+room), fibersOf(able)
	for lane, a := range able {
		l := lease{Base: uint64(lane), Period: period, Stride: uint64(len(able)), Width: a.fibers} //nolint:gosec // It is an index.
		l.Lo, l.Hi = l.below(b.next), l.below(to)
		a.grant(l)
	}
	b.next = to
}

// remove closes a holding, and gives the units that it held, which are now orphans.
func (b *allocator) remove(a *holding) (held queue) {
	b.holdings = slices.DeleteFunc(b.holdings, func(other *holding) bool { return other == a })
	for _, unit := range a.open {
		held.push(span(unit, unit+1))
	}
	held.push(a.waiting.leases...)
	b.orphans.push(held.leases...)
	return held
}

func (b *allocator) finished() bool {
	return b.next == b.units && b.orphans.size == 0 && !slices.ContainsFunc(b.holdings, func(a *holding) bool { return a.held() > 0 })
}

// finishedBelow reports whether all the units before the given one have run.
func (b *allocator) finishedBelow(end uint64) bool {
	hasEarlier := func(q *queue) bool {
		return slices.ContainsFunc(q.leases, func(l lease) bool { return min(l.below(end), l.Hi) > l.Lo })
	}
	return b.next >= end && !hasEarlier(&b.orphans) && !slices.ContainsFunc(b.holdings, func(a *holding) bool {
		return hasEarlier(&a.waiting) || slices.ContainsFunc(a.open, func(unit uint64) bool { return unit < end })
	})
}

// unclaimed calls visit for each range of units that no live worker has started.
func (b *allocator) unclaimed(visit func(from, to uint64)) {
	queues := []*queue{&b.orphans}
	for _, a := range b.holdings {
		queues = append(queues, &a.waiting)
	}
	for _, q := range queues {
		for unit := range q.units {
			visit(unit, unit+1)
		}
	}
	visit(b.next, b.units)
}
