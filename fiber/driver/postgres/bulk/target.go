package bulk

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pdrun/pdrun/fiber/driver/postgres/catalog"
	"github.com/pdrun/pdrun/fiber/driver/tableload"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload/sqllex"
)

// target is a source with the table that it fills.
type target struct {
	*catalog.Table
	source tableload.Source
	// columns are in the source's order.
	columns []*tableload.Column
}

func (l *load) match(ctx context.Context, sources []tableload.Source) error {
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
			return &tableload.Error{Table: t.SQL, Err: err}
		}
		l.targets = append(l.targets, t)
	}
	return nil
}

func (l *load) find(path []string) (*catalog.Table, error) {
	found := tableload.Named(l.database, func(t *catalog.Table, same func(a, b string) bool) bool {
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

func (t *target) matchColumns(moneyScale int) error {
	var names []string
	for _, c := range t.Columns {
		names = append(names, c.Name)
	}
	places, err := tableload.Match(t.source.Names(), names, quote)
	if err != nil {
		return err
	}
	for i, wire := range t.source.Columns {
		found := t.Columns[places[i]]
		c := &column{&tableload.Column{Name: found.Name, Declared: found.Type.SQL, Generated: found.Generated}, found.Type}
		if wire.Type == kernel.Dyn && c.Type.Name == "bytea" {
			return fmt.Errorf("the wire of the column %s may hold any type: write 'as bytes' after it", c.Name)
		}
		c.Fit = c.fitterFor(wire.Type, moneyScale)
		t.columns = append(t.columns, c.Column)
	}
	if t.columnList() == "" {
		return errors.New("none of its columns is given")
	}
	return nil
}

func (t *target) sends(name string) bool {
	return slices.ContainsFunc(t.columns, func(c *tableload.Column) bool { return c.Name == name && !c.Generated })
}

// columnList has the columns that are sent, as SQL.
func (t *target) columnList() string {
	return tableload.List(tableload.Sent(t.columns), func(c *tableload.Column) string { return quote(c.Name) })
}

func (t *target) copyInto(table string) string {
	return "COPY " + table + " (" + t.columnList() + ") FROM STDIN"
}
