package main

import (
	"fmt"
	"slices"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
)

// checkProgram refuses the flags that do not suit the program.
func (r *runFlags) checkProgram(scope *actors.Scope, fibersGiven bool) error {
	cursor, n, err := scope.Partitions()
	switch {
	case err != nil:
		return err
	case n > 0 && (!fibersGiven || r.fibers.n != n): // As in Polydat, that many fibers ask for all the partitions.
		return fmt.Errorf("cursor '%s' has %d partitions; pass --partition I to run one, or --fibers %d to run each in turn", cursor, n, n)
	case r.start.n != 0 && ignoresStart(scope.Program()):
		return usagef("--start has no effect here: each activation counts its own cycles from 0; to write a part of the rows, use --shard")
	}
	return nil
}

// ignoresStart reports whether a program's rows come from traversals that read nothing which depends on its own cycle.
func ignoresStart(program *kernel.Program) bool {
	traversals := link.Traversals(program)
	return len(traversals) > 0 && !slices.ContainsFunc(traversals, func(t link.Traversal) bool {
		_, reads := t.ReadsInputs()
		return reads
	})
}
