package load

import (
	"slices"

	"github.com/pdrun/pdrun/scopetree/workload"
)

// Replay lists the cycles that it takes to run one again: those of its stanza whose captures it reads, directly or not,
// and then the cycle itself.
func Replay(plan *workload.Phase, ops []*Op, cycle uint64) []uint64 {
	length := uint64(len(plan.Stanza))
	opAt := func(c uint64) *Op { return ops[plan.Stanza[c%length]] }
	cycles := []uint64{cycle}
	for c := cycle; c%length > 0; c-- {
		if slices.ContainsFunc(cycles, func(later uint64) bool { return opAt(c - 1).Feeds(opAt(later)) }) {
			cycles = append(cycles, c-1)
		}
	}
	slices.Reverse(cycles)
	return cycles
}

// WritesShared reports whether a success of the op writes a shared wire.
func (op *Op) WritesShared() bool { return len(op.shared) > 0 || op.Scope.Program().WritesThrough() }
