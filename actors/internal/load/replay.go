package load

import (
	"slices"

	"github.com/pdrun/pdrun/actors/internal/ops"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// Reaches reports whether the phase's schedule has the cycle in it.
func (p *Phase) Reaches(cycle uint64) bool {
	if p.Plan.Ordered {
		cycle -= cycle % uint64(len(p.Plan.Stanza))
	}
	return cycle >= p.Schedule.Start && cycle-p.Schedule.Start < opsOf(p.Schedule)
}

// replay gives what it takes to run a cycle again. For a batch, that is a schedule of the whole batch, since any of its
// rows may have failed it. In an ordered phase it is that of the whole stanza. For another op it is a list: the cycles of
// its stanza whose captures it reads, directly or not, and then the cycle itself.
func (p *Phase) replay(cycle uint64) (plan.Schedule, []uint64) {
	if size := uint64(p.Plan.Ops[0].Batch); size > 0 && p.Reaches(cycle) {
		before := (cycle - p.Schedule.Start) / size * size
		return plan.Schedule{Concurrency: 1, Start: p.Schedule.Start + before, Ops: min(size, opsOf(p.Schedule)-before)}, nil
	}
	length := uint64(len(p.Plan.Stanza))
	if p.Plan.Ordered {
		return plan.Schedule{Concurrency: 1, Start: cycle - cycle%length, Ops: length}, nil
	}
	opAt := func(c uint64) *ops.Program { return p.Ops[p.Plan.Stanza[c%length]] }
	cycles := []uint64{cycle}
	for c := cycle; c%length > 0; c-- {
		if slices.ContainsFunc(cycles, func(later uint64) bool { return opAt(c - 1).Feeds(opAt(later)) }) {
			cycles = append(cycles, c-1)
		}
	}
	slices.Reverse(cycles)
	return plan.Schedule{Concurrency: 1}, cycles
}
