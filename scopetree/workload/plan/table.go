package plan

import (
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link/stanza"
)

// Table is a data set of the file, whose scope lies beneath the top-level bindings.
type Table struct {
	Name   string
	Offset int
	// SQLName is what a database calls it, and SQLPath the parts of that, without their quotes.
	SQLName string
	SQLPath []string
	// Parent names the table in each of whose rows Rows is computed. It is empty for most.
	Parent Text
	// Rows is an expression.
	Rows, Bindings Text
	// Columns is nil if every binding is one.
	Columns []Column
}

// Column gives any name to an expression.
type Column struct {
	Name string
	Expr Text
}

// TableProgram is the program of a table's scope, which is a child of the root's. Its wires are the columns.
func (p *Plan) TableProgram(t *Table) kernel.Option { return p.program(stanza.Program{Table: t.Name}) }

func declareTables(tables []*Table) (declared []stanza.Table) {
	for _, t := range tables {
		table := stanza.Table{Name: t.Name, Per: t.Parent.Value, Offset: t.Offset, Rows: t.Rows.source(), Bindings: t.Bindings.source()}
		for _, c := range t.Columns {
			table.Columns = append(table.Columns, stanza.Column{Name: c.Name, Value: c.Expr.source()})
		}
		declared = append(declared, table)
	}
	return declared
}

func (t Text) source() stanza.Source { return stanza.Source{Text: t.Value, Offset: t.Offset} }
