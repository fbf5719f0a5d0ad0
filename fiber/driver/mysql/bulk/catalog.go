package bulk

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/fiber/driver/tableload"
)

// table is one of the server's tables.
type table struct {
	schema, name string
	// short leaves out the session's own schema.
	short string
	keys  []*foreignKey
}

type foreignKey struct {
	name             string
	parent           *table
	columns, targets []string
}

func (t *table) sql() string { return quote(t.schema) + "." + quote(t.name) }

func (t *table) refersTo(parent *table) bool {
	return slices.ContainsFunc(t.keys, func(k *foreignKey) bool { return k.parent == parent })
}

// where is the condition that finds the table in a view of information_schema.
func (t *table) where(schema, name string) string {
	return fmt.Sprintf("%s = _utf8mb4 X'%x' AND %s = _utf8mb4 X'%x'", schema, t.schema, name, t.name)
}

func names(tables []*table) string {
	return tableload.List(tables, func(t *table) string { return t.short })
}

// catalog has the tables that the user can see, in all schemas, since a key may cross them.
type catalog struct {
	schema string
	tables []*table
}

const (
	ownSchemas  = " NOT IN ('information_schema', 'performance_schema', 'mysql', 'sys')"
	tablesQuery = "SELECT table_schema, table_name FROM information_schema.tables WHERE table_type <> 'VIEW' AND table_schema" + ownSchemas
	keysQuery   = `SELECT table_schema, table_name, constraint_name, column_name, referenced_table_schema, referenced_table_name, referenced_column_name
FROM information_schema.key_column_usage WHERE referenced_table_name IS NOT NULL AND table_schema` + ownSchemas + " ORDER BY ordinal_position"
)

func readCatalog(ctx context.Context, c conn, schema string) (*catalog, error) {
	db, byName := &catalog{schema: schema}, map[[2]string]*table{}
	get := func(schema, name string) *table {
		id := [2]string{schema, name}
		if byName[id] == nil {
			byName[id] = &table{schema: schema, name: name, short: strings.TrimPrefix(schema+"."+name, db.schema+".")}
		}
		return byName[id]
	}
	rows, err := c.query(ctx, tablesQuery)
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		db.tables = append(db.tables, get(row[0], row[1]))
	}
	rows, err = c.query(ctx, keysQuery)
	for _, row := range rows {
		t := get(row[0], row[1])
		i := slices.IndexFunc(t.keys, func(k *foreignKey) bool { return k.name == row[2] })
		if i < 0 {
			i, t.keys = len(t.keys), append(t.keys, &foreignKey{name: row[2], parent: get(row[4], row[5])})
		}
		k := t.keys[i]
		k.columns, k.targets = append(k.columns, row[3]), append(k.targets, row[6])
	}
	return db, err
}

func (db *catalog) find(path []string) (*table, error) {
	name := strings.Join(path, ".")
	if len(path) == 1 {
		if db.schema == null {
			return nil, fmt.Errorf("the address names no database for the table %s: end it with /NAME", name)
		}
		path = []string{db.schema, path[0]}
	}
	found := tableload.Named(db.tables, func(t *table, same func(a, b string) bool) bool {
		return slices.EqualFunc(path, []string{t.schema, t.name}, same)
	})
	switch len(found) {
	case 0:
		return nil, fmt.Errorf("the database has no table %s that this user can see: create it first; a view is loaded through its table", name)
	case 1:
		return found[0], nil
	}
	return nil, fmt.Errorf("the name %s fits each of the tables %s: give its exact letter case", name, names(found))
}
