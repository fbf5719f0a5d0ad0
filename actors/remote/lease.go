package remote

import (
	"cmp"
	"slices"

	"github.com/pdrun/pdrun/actors/internal/wire"
)

// lease is a stripe of units: in every Period of them, the Width that lie Stride apart from Base. It holds those from
// the Lo'th up to the Hi'th, so its size on the wire does not depend on how many they are.
type lease struct{ Base, Period, Stride, Width, Lo, Hi uint64 }

// span is the lease of every unit from one up to another.
func span(from, to uint64) lease { return lease{Period: 1, Stride: 1, Width: 1, Lo: from, Hi: to} }

func (l lease) encode() *wire.Lease {
	return &wire.Lease{Base: l.Base, Period: l.Period, Stride: l.Stride, Width: l.Width, Lo: l.Lo, Hi: l.Hi}
}

// decodeLease gives no lease that would divide by zero.
func decodeLease(m *wire.Lease) lease {
	return lease{m.Base, m.Period, m.Stride, max(m.Width, 1), m.Lo, m.Hi}
}

func (l lease) unit(i uint64) uint64 { return l.Base + i/l.Width*l.Period + i%l.Width*l.Stride }

// below counts the stripe's units before the given one. Base must be less than Stride.
func (l lease) below(unit uint64) uint64 {
	return unit/l.Period*l.Width + (unit%l.Period+l.Stride-1-l.Base)/l.Stride
}

// queue is units in the order in which they are to be claimed.
type queue struct {
	leases []lease
	size   uint64
}

func (q *queue) push(leases ...lease) {
	for _, l := range leases {
		if l.Lo < l.Hi {
			q.leases, q.size = append(q.leases, l), q.size+l.Hi-l.Lo
		}
	}
}

// pop takes up to n units from the first lease, which must exist.
func (q *queue) pop(n uint64) lease {
	l := q.leases[0]
	if n < l.Hi-l.Lo {
		l.Hi = l.Lo + n
		q.leases[0].Lo = l.Hi
	} else {
		q.leases = q.leases[1:]
	}
	q.size -= l.Hi - l.Lo
	return l
}

// take takes up to n units.
func (q *queue) take(n uint64) (taken []lease) {
	for n > 0 && q.size > 0 {
		l := q.pop(n)
		taken, n = append(taken, l), n-(l.Hi-l.Lo)
	}
	return taken
}

// split parts the units below one from the rest.
func (q *queue) split(unit uint64) (below, rest queue) {
	for _, l := range q.leases {
		low, high := l, l
		low.Hi = min(max(l.below(unit), l.Lo), l.Hi)
		high.Lo = low.Hi
		below.push(low)
		rest.push(high)
	}
	return below, rest
}

// has reports whether there is a unit from one up to another.
func (q *queue) has(from, to uint64) bool {
	return slices.ContainsFunc(q.leases, func(l lease) bool { return max(l.below(from), l.Lo) < min(l.below(to), l.Hi) })
}

// ranges gives the units in order, as the fewest ranges from one up to another.
func (q *queue) ranges() (joined [][2]uint64) {
	var all [][2]uint64
	for _, l := range q.leases {
		if l.Period == 1 {
			all = append(all, [2]uint64{l.Lo, l.Hi})
			continue
		}
		for i := l.Lo; i < l.Hi; i++ {
			all = append(all, [2]uint64{l.unit(i), l.unit(i) + 1})
		}
	}
	slices.SortFunc(all, func(a, b [2]uint64) int { return cmp.Compare(a[0], b[0]) })
	for _, r := range all {
		if last := len(joined) - 1; last >= 0 && joined[last][1] == r[0] {
			joined[last][1] = r[1]
		} else {
			joined = append(joined, r)
		}
	}
	return joined
}

func (q *queue) units(yield func(uint64) bool) {
	for _, l := range q.leases {
		for i := l.Lo; i < l.Hi; i++ {
			if !yield(l.unit(i)) {
				return
			}
		}
	}
}
