package syntax

import (
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/link/stanza"
)

// Table declares a table. No source can spell one: it comes from a stanza.
type Table struct {
	Name
	Per  string
	Rows Expr
	Body []Stmt
	// Columns bind the names that a row shows.
	Columns []*Binding
}

func (*Table) stmt() {}

// ParseTable reads a table that is written in f.
func ParseTable(f *diag.File, t stanza.Table) (Stmt, []error) {
	table := &Table{Name: Name{Pos: diag.Pos{File: f, Offset: t.Offset}, Text: t.Name}, Per: t.Per}
	var errs []error
	parse := func(kind stanza.Kind, name string, source stanza.Source) []Stmt {
		stmts, more := ParsePart(f, stanza.Part{Kind: kind, Name: name, Text: source.Text, Offset: source.Offset})
		errs = slices.Concat(errs, more)
		return stmts
	}
	for _, s := range parse(stanza.Const, "rows", t.Rows) {
		table.Rows = s.(*Binding).Value
	}
	table.Body = parse(stanza.Statements, "", t.Bindings)
	for _, column := range t.Columns {
		for _, s := range parse(stanza.Const, column.Name, column.Value) {
			table.Columns = append(table.Columns, s.(*Binding))
		}
	}
	return table, errs
}
