package bulk

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pdrun/pdrun/fiber/driver/postgres/catalog"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload/sqllex"
)

// target is a source with the table that it fills.
type target struct {
	*catalog.Table
	source Source
	// columns are in the source's order.
	columns []*column
}

type column struct {
	catalog.Column
	// fit is nil if the server takes the wire's text as it is, or else refuses it.
	fit fitter
	// rounded says that a float became the nearest real.
	rounded bool
}

func (l *load) match(ctx context.Context, sources []Source) error {
	cents, err := l.conn.ask(ctx, "SELECT scale(0::money::numeric)")
	if err != nil {
		return err
	}
	moneyScale, _ := strconv.Atoi(cents) // The server wrote an integer.
	for _, s := range sources {
		table, err := l.find(s.Path)
		if err != nil {
			return err
		}
		if slices.Contains(l.tables(), table) {
			return fmt.Errorf("table %s is named twice", table.SQL)
		}
		t := &target{Table: table, source: s}
		if err := t.matchColumns(moneyScale); err != nil {
			return &Error{Table: t.SQL, Err: err}
		}
		l.targets = append(l.targets, t)
	}
	return nil
}

func (l *load) find(path []string) (*catalog.Table, error) {
	found := named(l.database, func(t *catalog.Table, same func(a, b string) bool) bool {
		shortest, _ := sqllex.SplitName(t.SQL) // The server wrote the name.
		return slices.EqualFunc(path, shortest, same) || slices.EqualFunc(path, []string{t.Schema, t.Name}, same)
	})
	name := strings.Join(path, ".")
	switch {
	case len(found) > 1:
		return nil, fmt.Errorf("the name %s fits each of the tables %s: give its exact letter case", name, names(found))
	case len(found) == 1 && !found[0].Writable:
		return nil, fmt.Errorf("table %s: this user may not insert into it, or row security applies, which rules out COPY", name)
	case len(found) == 1:
		return found[0], nil
	}
	for _, t := range l.database {
		if strings.EqualFold(t.Name, path[len(path)-1]) {
			return nil, fmt.Errorf("the database has no table %s, but it has %s.%s", name, t.Schema, t.Name)
		}
	}
	return nil, fmt.Errorf("the database has no table %s: create it first; a view or a partition is loaded through its table", name)
}

// named gives the items that have a name exactly, or failing that, in another letter case.
func named[T any](items []T, has func(item T, same func(a, b string) bool) bool) (found []T) {
	for _, same := range []func(a, b string) bool{func(a, b string) bool { return a == b }, strings.EqualFold} {
		for _, item := range items {
			if has(item, same) {
				found = append(found, item)
			}
		}
		if len(found) > 0 {
			break
		}
	}
	return found
}

func (t *target) matchColumns(moneyScale int) error {
	for _, wire := range t.source.Columns {
		found := named(t.Columns, func(c catalog.Column, same func(a, b string) bool) bool {
			return same(c.Name, wire.Name) || quote(c.Name) == wire.Name
		})
		if len(found) != 1 {
			return fmt.Errorf("it has no column %s, only %s: list those to load in 'columns'",
				wire.Name, list(t.Columns, func(c catalog.Column) string { return c.Name }))
		}
		c := &column{Column: found[0]}
		if t.sends(c.Name) {
			return fmt.Errorf("the column %s is given twice", c.Name)
		}
		if wire.Type == kernel.Dyn && c.Type.Name == "bytea" {
			return fmt.Errorf("the wire of the column %s may hold any type: write 'as bytes' after it", c.Name)
		}
		c.fit = c.fitterFor(wire.Type, moneyScale)
		t.columns = append(t.columns, c)
	}
	if t.columnList() == "" {
		return errors.New("none of its columns is given")
	}
	return nil
}

func (t *target) sends(name string) bool {
	return slices.ContainsFunc(t.columns, func(c *column) bool { return c.Name == name && !c.Generated })
}

// columnList has the columns that are sent, as SQL.
func (t *target) columnList() string {
	sent := slices.DeleteFunc(slices.Clone(t.columns), func(c *column) bool { return c.Generated })
	return list(sent, func(c *column) string { return quote(c.Name) })
}

func (t *target) copyInto(table string) string {
	return "COPY " + table + " (" + t.columnList() + ") FROM STDIN"
}

func (t *target) notes() (notes []string) {
	for _, c := range t.columns {
		if c.Generated {
			notes = append(notes, fmt.Sprintf("table %s: the column %s is generated, so the server computed it", t.SQL, c.Name))
		} else if c.rounded {
			notes = append(notes, fmt.Sprintf("table %s: the column %s is a real, so floats were rounded to 32 bits", t.SQL, c.Name))
		}
	}
	return notes
}
