package actors

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/actors/internal/contain"
	"github.com/pdrun/pdrun/fiber"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// ErrNoPhases is the refusal to start a workload that has only tables.
var ErrNoPhases = errors.New("the workload has tables and no phase to run")

// Tables are the live tables of a workload. They are safe for concurrent use.
type Tables struct {
	outermost *Scope
	all       []*Table
}

// Table is a scope beneath the top scope of its workload. To [Scope.Write] and [RowsOf] it has a length of its own, so the
// zero [Rows] is all of it.
type Table struct {
	*Scope
	Name string
	// SQLName is what a database calls the table, as [emit.SQL] takes it. SQLPath has its parts, without their quotes.
	SQLName string
	SQLPath []string
	// Parent is the table that 'per' names, or empty.
	Parent  string
	Columns []kernel.Wire
	// DeclaredEmpty says that the file gives it or an ancestor 0 rows, and not just a count that is 0 in each parent.
	DeclaredEmpty bool

	plan *plan.Plan
}

// OpenTables starts the tables of a workload beneath s, whose wires they see, as [Scope.StartWorkload] starts its phases.
// It runs no phase, and uses only the Workload, Drivers and Secret of l. The caller must Close them.
func (s *Scope) OpenTables(name string, l Load) (*Tables, error) {
	p, err := s.planOf(l)
	if err != nil {
		return nil, err
	}
	if len(p.Root.Tables) == 0 {
		return nil, fmt.Errorf("%s has no 'tables'", p.File)
	}
	t := &Tables{}
	if err := contain.Call(func() error { return t.open(s, name, p) }); err != nil {
		if t.outermost != nil {
			t.Close()
		}
		return nil, p.RedactError(err)
	}
	return t, nil
}

func (t *Tables) open(host *Scope, name string, p *plan.Plan) error {
	params, err := host.Prepare("", p.Options()...)
	if err != nil {
		return err
	}
	if t.outermost, err = host.Spawn(name, params.Unnamed("params")); err != nil {
		return err
	}
	src, program := p.NodeProgram(p.Root, nil)
	top, err := t.outermost.Child(name, src, program)
	if err != nil {
		return err
	}
	for _, declared := range p.Root.Tables {
		scope, err := top.Child(declared.Name, "", p.TableProgram(declared))
		if err != nil {
			return err
		}
		table := &Table{Scope: scope, Name: declared.Name, SQLName: declared.SQLName, SQLPath: declared.SQLPath, Parent: declared.Parent.Value, plan: p}
		if table.Columns, err = fiber.TableColumns(scope.tree); err != nil {
			return err
		}
		if table.DeclaredEmpty, err = fiber.TableDeclaredEmpty(scope.tree); err != nil {
			return badRowCount(p, declared, err)
		}
		scope.table, t.all = table, append(t.all, table)
	}
	return nil
}

func badRowCount(p *plan.Plan, t *plan.Table, err error) error {
	return p.Errorf(t.Rows.Offset, "the rows of the table '%s': %w", t.Name, err)
}

// outlineTables builds the scope of each table beneath the top scope of a check.
func outlineTables(top *scopetree.Scope, p *plan.Plan, visit func(scope *scopetree.Scope, rows string)) error {
	for _, t := range p.Root.Tables {
		scope, err := top.Child(t.Name, "", p.TableProgram(t))
		if err != nil {
			return err
		}
		_, count, err := fiber.TableExtent(scope, Rows{})
		if err != nil {
			return badRowCount(p, t, err)
		}
		if t.Parent.Value == "" {
			visit(scope, fmt.Sprint("rows: ", count))
		} else {
			visit(scope, "per: "+t.Parent.Value)
		}
		if err := scope.End(); err != nil {
			return err
		}
	}
	return nil
}

// All gives the tables in the order of the file.
func (t *Tables) All() []*Table { return slices.Clone(t.all) }

// Table finds a table by its name.
func (t *Tables) Table(name string) (*Table, error) {
	var names []string
	for _, table := range t.all {
		if names = append(names, table.Name); table.Name == name {
			return table, nil
		}
	}
	return nil, fmt.Errorf("there is no table '%s'; there are: %s", name, strings.Join(names, ", "))
}

// Pick gives the named tables, in the order of the file. With no names, it gives all.
func (t *Tables) Pick(names ...string) ([]*Table, error) {
	for _, name := range names {
		if _, err := t.Table(name); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(t.All(), func(table *Table) bool { return len(names) > 0 && !slices.Contains(names, table.Name) }), nil
}

// Close ends the tables and the scopes around them, and returns when their fibers have stopped. It may be called again.
func (t *Tables) Close() { _ = t.outermost.End() } // Its only error says that it has ended already.

// Count gives the number of rows that [Scope.Write] would write. For a table with a parent, it goes through them.
func (t *Table) Count(ctx context.Context, rows Rows) (count uint64, _ error) {
	err := contain.Call(func() (err error) {
		var first uint64
		if first, count, err = fiber.TableExtent(t.tree, rows); err == nil && t.Parent != "" {
			count, err = fiber.CountTable(ctx, t.tree, first, count)
		}
		return err
	})
	return count, t.plan.RedactError(err)
}

func (t *Table) write(ctx context.Context, w io.Writer, rows Rows) (Report, error) {
	job, err := fiber.WriteTable(t.tree, w, rows)
	if err != nil {
		return Report{}, t.plan.RedactError(err)
	}
	report, err := t.run(ctx, job, rows.Fibers)
	return report, t.plan.RedactError(err)
}
