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
	// units follows the rate in a timed phase, so it may fall below next. Those leased past it do not run.
	units, next uint64
	// end is when time ends the phase, or 0 if it does not.
	end time.Duration
	// due gives a unit's scheduled start. It is nil if the phase is not paced.
	due         func(unit uint64) time.Duration
	concurrency int
	// holdings are those of the live workers. Their fibers differ by one at most, and those with more come first.
	holdings []*holding
	orphans  queue
	// dealt counts the orphans that have been dealt in turn.
	dealt int
}

// holding is what a worker held at its last report, and has been granted since.
type holding struct {
	fibers, claimed uint64
	waiting         queue
	open            []uint64
	// recalled says that it has been asked to give back what is waiting, and is granted nothing until it has.
	recalled bool
	// unsent has the grants that the worker has yet to be told of.
	unsent []lease
	// throughput is how many units it finishes in the time ahead, as of the time measured.
	throughput uint64
	measured   time.Duration
}

func newAllocator(units uint64, due func(uint64) time.Duration, concurrency, workers int) *allocator {
	b := &allocator{units: units, due: due}
	for range workers {
		b.holdings = append(b.holdings, &holding{})
	}
	b.resize(concurrency)
	return b
}

// partOf is the i'th worker's part of the fibers.
func partOf(fibers, i, workers int) uint32 {
	return uint32((fibers + workers - 1 - i) / workers) //nolint:gosec // It is a number of fibers.
}

func (b *allocator) resize(concurrency int) {
	b.concurrency = concurrency
	for i, a := range b.holdings {
		a.fibers = uint64(partOf(concurrency, i, len(b.holdings)))
	}
}

// misplaced reports whether a worker holds units that it should give back: it has no fiber left, or the rate has fallen
// and they are so far ahead that they would stand in the way of others.
func (b *allocator) misplaced(a *holding, now time.Duration) bool {
	return !a.recalled && a.waiting.size > 0 && (a.fibers == 0 || b.due != nil && a.waiting.has(b.dueBy(now+2*ahead), b.next))
}

// takeBack follows the report with which a worker answers a recall.
func (b *allocator) takeBack(a *holding) {
	b.orphans.push(a.waiting.leases...)
	a.waiting, a.recalled = queue{}, false
}

func (a *holding) held() uint64 { return a.waiting.size + uint64(len(a.open)) }

// room is how many more units it may hold, if it is to have a supply besides the work in hand.
func (a *holding) room(supply uint64) uint64 {
	if a.recalled || a.fibers == 0 {
		return 0
	}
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
// As the end nears it gives no more than there is time for, so that little is left to do after it.
func (b *allocator) refill(a *holding, now time.Duration) {
	working := b.working()
	if !slices.Contains(working, a) {
		return
	}
	left := b.units - min(b.next, b.units)
	supply := a.throughput
	if remains := b.end - now; remains > 0 && remains < ahead {
		supply = supply * uint64(remains) / uint64(ahead)
	}
	n := min(a.room(supply), (b.orphans.size+left)/uint64(len(working))+1)
	fresh := min(n-min(n, b.orphans.size), left)
	a.grant(b.orphans.take(n)...)
	a.grant(span(b.next, b.next+fresh))
	b.next += fresh
}

// deal grants what can be granted now. Paced units go round the fibers of all the workers that are keeping up.
func (b *allocator) deal(now time.Duration) {
	working := b.working()
	if b.due == nil || len(working) == 0 {
		for _, a := range working {
			b.refill(a, now)
		}
		return
	}
	// A worker that keeps up holds about a third of its supply.
	supply := 3 * min(max(b.dueBy(now+ahead)-b.dueBy(now), b.dueBy(ahead))/uint64(len(working))+1, maxHeld)
	soon := b.dueBy(now + ahead)
	b.dealOrphans(soon, supply)
	var able []*holding
	var room uint64
	for _, a := range working {
		if a.room(supply) > 0 {
			able, room = append(able, a), room+a.room(supply)
		}
	}
	to, period := min(max(soon, b.next), b.next+room), fibersOf(able)
	for lane, a := range able {
		l := lease{Base: uint64(lane), Period: period, Stride: uint64(len(able)), Width: a.fibers} //nolint:gosec // It is an index.
		l.Lo, l.Hi = l.below(b.next), l.below(to)
		a.grant(l)
	}
	b.next = to
}

// dealOrphans grants those below a unit, in order and in turn, since a worker claims its units in the order of their grant.
func (b *allocator) dealOrphans(end, supply uint64) {
	due, later := b.orphans.split(end)
	able := slices.DeleteFunc(slices.Clone(b.working()), func(a *holding) bool { return a.room(supply) == 0 })
	if due.size == 0 || len(able) == 0 {
		return
	}
	b.orphans = later
	turn := b.dealt
	for _, r := range due.ranges() {
		for ; r[0] < r[1] && len(able) > 0; r[0], turn = r[0]+1, turn+1 {
			a := able[turn%len(able)]
			if a.grant(span(r[0], r[0]+1)); a.room(supply) == 0 {
				able = slices.DeleteFunc(able, func(other *holding) bool { return other == a })
			}
		}
		b.orphans.push(span(r[0], r[1]))
	}
	b.dealt = turn
}

// remove closes a holding, and gives the units that it held, which are now orphans.
func (b *allocator) remove(a *holding) (held queue) {
	b.holdings = slices.DeleteFunc(b.holdings, func(other *holding) bool { return other == a })
	for _, unit := range a.open {
		held.push(span(unit, unit+1))
	}
	held.push(a.waiting.leases...)
	b.orphans.push(held.leases...)
	b.resize(b.concurrency)
	return held
}

// idle lists the units that have been leased and not started.
func (b *allocator) idle() []*queue {
	queues := []*queue{&b.orphans}
	for _, a := range b.holdings {
		queues = append(queues, &a.waiting)
	}
	return queues
}

// progress gives the lowest unit that has not finished, and how many have been started.
func (b *allocator) progress() (oldest, started uint64) {
	oldest, started = b.next, b.next
	for _, q := range b.idle() {
		started -= q.size
		for _, l := range q.leases {
			oldest = min(oldest, l.unit(l.Lo))
		}
	}
	for _, a := range b.holdings {
		for _, unit := range a.open {
			oldest = min(oldest, unit)
		}
	}
	return oldest, started
}

// stopAtLastStarted leaves only those units to run that lie before one that has started. All must have been recalled.
func (b *allocator) stopAtLastStarted() {
	if idle := b.orphans.ranges(); len(idle) > 0 && idle[len(idle)-1][1] == b.next {
		b.next = idle[len(idle)-1][0]
	}
	b.units = b.next
	b.orphans, _ = b.orphans.split(b.next)
}

// finished reports whether no unit is running, and none is left to run.
func (b *allocator) finished() bool {
	return b.next >= b.units && !slices.ContainsFunc(b.holdings, func(a *holding) bool { return len(a.open) > 0 }) &&
		!slices.ContainsFunc(b.idle(), func(q *queue) bool { return q.has(0, b.units) })
}

// finishedBelow reports whether all the units before the given one have run.
func (b *allocator) finishedBelow(end uint64) bool {
	oldest, _ := b.progress()
	return oldest >= end
}

// unclaimed calls visit for each range of scheduled units that no live worker has started.
func (b *allocator) unclaimed(visit func(from, to uint64)) {
	for _, q := range b.idle() {
		for _, r := range q.ranges() {
			visit(r[0], min(r[1], b.units))
		}
	}
	visit(b.next, b.units)
}
