package fiber

import (
	"math"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree"
)

// Extent gives the first cycle that [Write] would write, and the number of rows. Neither is known for a program with
// traversals.
func Extent(scope *scopetree.Scope, r Rows) (first, rows uint64, known bool) {
	if len(link.Traversals(scope.Program())) > 0 {
		return 0, 0, false
	}
	if r.ToEnd && len(link.Cursors(scope.Program())) > 0 {
		length := shortestCursor(scope)
		r.Cycles = length - min(length, r.Start)
	}
	first, rows = r.Shard.of(r.Cycles)
	return r.Start + first, rows, true
}

func shortestCursor(scope *scopetree.Scope) uint64 {
	// These wires are u64 consts, which were evaluated when the scope started. They fail only once it has ended.
	ordinal := func(wire string) uint64 {
		v, _ := scope.Pull(wire)
		n, _ := kernel.As[uint64](v)
		return n
	}
	shortest := uint64(math.MaxUint64)
	for _, cursor := range link.Cursors(scope.Program()) {
		shortest = min(shortest, ordinal(cursor+".cursor.end_ordinal")-ordinal(cursor+".cursor.start_ordinal"))
	}
	return shortest
}
