package load

import (
	"sort"

	"github.com/pdrun/pdrun/actors/internal/pace"
)

// Backlog has, in order, the ops that had not started when a phase on workers was given a rate. Without one, each worker
// goes through its leases at its own speed, so those ops are not all the last ones. In the schedule they follow one another
// all the same. It is nil if every op's place there is its number.
type Backlog []Range

// Range is the ops from one up to another, and the place of the first in the schedule.
type Range struct{ From, To, Place uint64 }

// newBacklog takes the ranges of units that were leased and not started, in order, and the first that was never leased.
func (j *Job) newBacklog(idle [][2]uint64, unleased uint64) Backlog {
	place, _ := j.ops(unleased)
	b := make(Backlog, len(idle)+1)
	b[len(idle)] = Range{place, pace.Countless, place}
	for i := len(idle) - 1; i >= 0; i-- {
		from, _ := j.ops(idle[i][0])
		to, _ := j.ops(idle[i][1])
		place -= to - from
		b[i] = Range{from, to, place}
	}
	return b
}

// place never falls as op rises: one that had started shares the place of the next that had not.
func (b Backlog) place(op uint64) uint64 {
	if len(b) == 0 || op < b[0].From {
		return op
	}
	r := b[sort.Search(len(b)-1, func(i int) bool { return b[i].To > op })]
	return r.Place + op - min(op, r.From)
}

// opAt gives the op that is still to run at a place, or the first of them all if the place is before it.
func (b Backlog) opAt(place uint64) uint64 {
	if len(b) == 0 {
		return place
	}
	r := b[max(sort.Search(len(b), func(i int) bool { return b[i].Place > place })-1, 0)]
	return r.From + place - min(place, r.Place)
}
