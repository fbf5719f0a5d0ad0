package link

import (
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/internal/core"
	"github.com/pdrun/pdrun/kernel/internal/explain"
	"github.com/pdrun/pdrun/kernel/internal/native"
)

// WritesThrough reports whether the program binds an outer shared wire, so that Commit has work to do.
func WritesThrough(p *kernel.Program) bool { return (*core.Program)(p).WritesThrough() }

// Dropped reports whether the source binds the name, but kernel.WithOutputs left the wire out.
func Dropped(p *kernel.Program, name string) bool { return (*core.Program)(p).Dropped(name) }

// Cursors names the program's cursors. Cursor c has the wires c.ordinal, c.extent, c.partitions (their number) and
// c.cursor (the partition that it is narrowed to, or None), with its fields.
// In a phase, an open-ended one also has c.fewest and c.most: the ordinals that it runs however long they take, and those
// that it may run in its time of c.until_millis.
func Cursors(p *kernel.Program) []string { return (*core.Program)(p).Cursors() }

// Stats counts what is left of a program after folding, fusion and pruning. The counts depend on the engine.
type Stats struct {
	// Nodes are the function calls.
	Nodes int
	// ColumnNodes are those that a batch evaluates as columns, and RowNodes those that it evaluates row by row.
	ColumnNodes, RowNodes int
}

// StatsOf counts the program's nodes, with those of its traversals.
func StatsOf(p *kernel.Program) Stats {
	v := (*core.Program)(p).View(native.Map)
	stats := Stats{
		Nodes:       v.Calls(explain.AtStart, explain.RowByRow, explain.OncePerBatch, explain.Columns),
		ColumnNodes: v.Calls(explain.Columns),
		RowNodes:    v.Calls(explain.RowByRow),
	}
	for _, t := range Traversals(p) {
		body := StatsOf(t.Body())
		stats = Stats{stats.Nodes + body.Nodes, stats.ColumnNodes + body.ColumnNodes, stats.RowNodes + body.RowNodes}
	}
	return stats
}
