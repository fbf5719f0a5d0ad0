package load

import (
	"slices"
)

// replay lists the cycles that it takes to run one again: those of its stanza whose captures it reads, directly or not,
// and then the cycle itself.
func (p *Phase) replay(cycle uint64) []uint64 {
	length := uint64(len(p.Plan.Stanza))
	opAt := func(c uint64) *Op { return p.Ops[p.Plan.Stanza[c%length]] }
	cycles := []uint64{cycle}
	for c := cycle; c%length > 0; c-- {
		if slices.ContainsFunc(cycles, func(later uint64) bool { return opAt(c - 1).feeds(opAt(later)) }) {
			cycles = append(cycles, c-1)
		}
	}
	slices.Reverse(cycles)
	return cycles
}

// WritesShared reports whether a success of the op writes a shared wire.
func (op *Op) WritesShared() bool { return len(op.shared) > 0 || op.scope.Program().WritesThrough() }
