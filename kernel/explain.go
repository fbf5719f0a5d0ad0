package kernel

import (
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/explain"
	"github.com/pdrun/pdrun/kernel/internal/native"
)

func (p *Program) view(mapper native.Mapper) *explain.View {
	v := explain.New(p.graph, p.engine.String(), p.engine != Interpreter)
	switch p.engine {
	case Native:
		v.Reasons = native.Reasons(p.graph)
	case Closure:
		v.NoNative = native.Probe(mapper)
	}
	for _, t := range p.traversals {
		reads := slices.Clone(t.checked.Reads)
		for _, c := range t.checked.Captures {
			reads = append(reads, c.From)
		}
		v.Traversals = append(v.Traversals, explain.Traversal{Head: t.String(), Reads: reads, Body: t.body.view(mapper)})
	}
	return v
}

// Explain describes the program to a person, without running it. The wording may change between versions.
//
// With no names it gives the sections inputs, wires, constants, fusion, engines, outputs and nodes, and then the
// same for the body of each traversal. The sections provenance, traversals, tiles and the names of Polydat's other
// phases may be asked for too; any other name is an error. An auto-extern is taken to be read once per batch,
// unless the program writes through to it.
func (p *Program) Explain(sections ...string) (string, error) {
	return p.view(native.Map).Text(sections...)
}

// Draw gives the program's dataflow as the text of a diagram, in the format "dot" or "mermaid".
func (p *Program) Draw(format string) (string, error) { return p.view(native.Map).Draw(format) }

// Stats counts what is left of a program after folding, fusion and pruning. The counts depend on the engine.
type Stats struct {
	// Nodes are the function calls.
	Nodes int
	// ColumnNodes are those that a batch evaluates as columns, and RowNodes those that it evaluates row by row.
	ColumnNodes, RowNodes int
}

// Stats counts the program's nodes, with those of its traversals.
func (p *Program) Stats() Stats {
	v := explain.New(p.graph, p.engine.String(), p.engine != Interpreter)
	stats := Stats{
		Nodes:       v.Calls(explain.AtStart, explain.RowByRow, explain.OncePerBatch, explain.Columns),
		ColumnNodes: v.Calls(explain.Columns),
		RowNodes:    v.Calls(explain.RowByRow),
	}
	for _, t := range p.traversals {
		body := t.body.Stats()
		stats = Stats{stats.Nodes + body.Nodes, stats.ColumnNodes + body.ColumnNodes, stats.RowNodes + body.RowNodes}
	}
	return stats
}
