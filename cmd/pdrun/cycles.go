package main

import (
	"math"
	"slices"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/kernel"
)

// cyclesOf gives the Cycles of a scope's rows. The flag's default is only for a program that has no length of its own.
func (r *runFlags) cyclesOf(scope *actors.Scope) uint64 {
	program := scope.Program()
	switch traverses := len(program.Traversals()) > 0; {
	case traverses && r.cyclesGiven:
		return max(r.cycles.n, 1) // To a traversal, 0 means no cap.
	case traverses:
		return 0
	case r.cyclesGiven || len(program.Cursors()) == 0:
		return r.cycles.n
	}
	shortest := uint64(math.MaxUint64)
	for _, cursor := range program.Cursors() {
		shortest = min(shortest, cursorEdge(scope, cursor, "end")-cursorEdge(scope, cursor, "start"))
	}
	return shortest - min(shortest, r.start.n)
}

// ignoresStart reports whether a program's rows come from traversals that read nothing which depends on its own cycle.
func ignoresStart(program *kernel.Program) bool {
	traversals := program.Traversals()
	return len(traversals) > 0 && !slices.ContainsFunc(traversals, func(t *kernel.Traversal) bool {
		_, reads := t.ReadsInputs()
		return reads
	})
}

// cursorEdge reads a u64 const, which was evaluated when the scope started and so cannot fail.
func cursorEdge(scope *actors.Scope, cursor, edge string) uint64 {
	v, _ := scope.Pull(cursor + ".cursor." + edge + "_ordinal")
	ordinal, _ := kernel.As[uint64](v)
	return ordinal
}
