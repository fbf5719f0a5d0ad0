// Package calltest calls a single function without a program around it, for the tests of its family.
package calltest

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Call is a function with its constants. Every constant must be given.
type Call struct {
	Decl   *fn.Decl
	Consts []value.Value
}

// Of finds a function in its family.
func Of(family fn.Family, name string, consts ...value.Value) Call {
	i := slices.IndexFunc(family.Decls, func(d fn.Decl) bool { return d.Name == name })
	return Call{&family.Decls[i], consts}
}

// Try builds the function and runs it on one row. It gives the display forms of the results.
func (c Call) Try(args ...value.Value) ([]string, error) {
	call := &fn.Call{Consts: c.Consts}
	for _, arg := range args {
		call.Wires = append(call.Wires, arg.Type)
	}
	body, err := c.Decl.Make(call)
	if err != nil {
		return nil, err
	}
	results, err := body.Apply(args, c.Decl.Signature().Results)
	var texts []string
	for _, v := range results {
		texts = append(texts, v.String())
	}
	return texts, err
}

// Text is the display form of the first result of a call that must succeed.
func (c Call) Text(tb testing.TB, args ...value.Value) string {
	tb.Helper()
	texts, err := c.Try(args...)
	require.NoError(tb, err)
	return texts[0]
}

// Column makes a column of the given number of rows.
func Column(rows int, row func(i uint64) value.Value) *value.Column {
	column := value.NewColumn(row(0).Type, rows)
	for i := range rows {
		column.Push(row(uint64(i)))
	}
	return column
}

// Agree checks that the column form gives what the scalar body does, and allocates nothing once it has run.
func (c Call) Agree(tb testing.TB, in ...*value.Column) {
	tb.Helper()
	body := c.build(tb, in)
	want, got, form := c.result(in), c.result(in), body.NewColumns()
	require.NoError(tb, body.Loop(len(in), 1)(want, in))
	require.Zero(tb, testing.AllocsPerRun(10, func() {
		if err := form(got, in); err != nil {
			tb.Fatal(err)
		}
	}))
	for i := range in[0].Words {
		require.Equal(tb, want[0].Value(i), got[0].Value(i), "%s, row %d", c.Decl.Name, i)
	}
}

// Bench times the column form and the generic loop over the scalar body.
func (c Call) Bench(b *testing.B, in ...*value.Column) {
	body, out := c.build(b, in), c.result(in)
	run := func(kind string, form fn.Columns) {
		b.Run(c.Decl.Name+"/"+kind, func(b *testing.B) {
			for b.Loop() {
				if err := form(out, in); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(in[0].Words)), "ns/row")
		})
	}
	run("tuned", body.NewColumns())
	run("generic", body.Loop(len(in), 1))
}

func (c Call) build(tb testing.TB, in []*value.Column) fn.Body {
	tb.Helper()
	call := &fn.Call{Consts: c.Consts}
	for _, column := range in {
		call.Wires = append(call.Wires, column.Type)
	}
	body, err := c.Decl.Make(call)
	require.NoError(tb, err)
	return body
}

func (c Call) result(in []*value.Column) []*value.Column {
	rows := len(in[0].Words)
	column := value.NewColumn(c.Decl.Signature().Results[0], rows)
	column.Words = column.Words[:rows]
	return []*value.Column{column}
}
