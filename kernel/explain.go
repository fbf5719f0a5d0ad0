package kernel

import "github.com/pdrun/pdrun/kernel/internal/explain"

func (p *Program) view() *explain.View {
	return explain.New(p.graph, p.engine.String(), p.engine != Interpreter)
}

// Explain describes the program to a person, without running it. The wording may change between versions.
//
// With no names it gives the sections inputs, wires, constants, fusion, engines, outputs and nodes. The section
// provenance and the names of Polydat's other phases may be asked for too; any other name is an error. An auto-extern
// is taken to be read once per batch, unless the program writes through to it.
func (p *Program) Explain(sections ...string) (string, error) { return p.view().Text(sections...) }

// Draw gives the program's dataflow as the text of a diagram, in the format "dot" or "mermaid".
func (p *Program) Draw(format string) (string, error) { return p.view().Draw(format) }

// Stats counts what is left of a program after folding, fusion and pruning. The counts depend on the engine.
type Stats struct {
	// Nodes are the function calls.
	Nodes int
	// ColumnNodes are those that a batch evaluates as columns, and RowNodes those that it evaluates row by row.
	ColumnNodes, RowNodes int
}

// Stats counts the program's nodes.
func (p *Program) Stats() Stats {
	v := p.view()
	return Stats{
		Nodes:       v.Calls(explain.AtStart, explain.RowByRow, explain.OncePerBatch, explain.Columns),
		ColumnNodes: v.Calls(explain.Columns),
		RowNodes:    v.Calls(explain.RowByRow),
	}
}
