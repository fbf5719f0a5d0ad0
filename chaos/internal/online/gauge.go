// Package online plays rounds whose checks run as they go, in constant memory.
//
// They rest on cells that only rise, each with one writer. Two numbers beside such a cell then say what any read of it may
// give, where a cell with many writers would need its whole history.
package online

import (
	"sync/atomic"

	"github.com/pdrun/pdrun/chaos/internal/round"
)

// gauge follows a cell that one writer raises by 1 at a time, from 0.
type gauge struct {
	name  string
	write func(x uint64) error
	// floor is the highest value that a finished call has written or read, and ceiling the highest that one has begun to write.
	floor, ceiling atomic.Uint64
}

// raise makes the next write.
func (g *gauge) raise() error {
	x := g.ceiling.Add(1)
	err := g.write(x)
	if err == nil {
		g.lift(x)
	}
	return err
}

func (g *gauge) lift(x uint64) {
	for old := g.floor.Load(); old < x && !g.floor.CompareAndSwap(old, x); {
		old = g.floor.Load()
	}
}

// check judges a read that began when the floor was as given. No later read may give less than this one did.
func (g *gauge) check(r *round.Round, via string, floor, got uint64) bool {
	switch ceiling := g.ceiling.Load(); {
	case got < floor:
		r.Broke(round.NoStaleRead, "cell %s only rises:\na call that wrote or read %d returned\nthen %s read %d", g.name, floor, via, got)
	case got > ceiling:
		r.Broke(round.NoTornValue, "cell %s only rises:\n%s read %d\nthe last write to begin was of %d", g.name, via, got, ceiling)
	default:
		if got > floor {
			g.lift(got)
		}
		return true
	}
	return false
}
