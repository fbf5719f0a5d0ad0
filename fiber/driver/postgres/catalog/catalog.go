// Package catalog reads the tables of a PostgreSQL database from its system catalog, and none of their rows.
//
// It is public only because the loader of tables and the importer of schemas share it. An embedder does not need it.
package catalog

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"

	"github.com/jackc/pgx/v5/pgconn"
)

// Table is an ordinary or a partitioned table. A partition is not listed: its keys, checks and triggers count as those of
// the table at its root.
type Table struct {
	OID          uint32
	Schema, Name string
	// SQL names the table in a statement, with quotes where needed, and with its schema if that is not on the search path.
	SQL         string
	Columns     []Column
	Keys        []Key
	ForeignKeys []ForeignKey
	Checks      []Check
	// Partitioned tables take a row only if it meets one of Partitions, which has the condition of each leaf.
	Partitioned bool
	Partitions  []Check
	// Triggers are those that an insert fires.
	Triggers []Trigger
	// Writable is false if the user may not insert, or if row security applies, under which COPY is refused.
	Writable bool
	// Used says that the table seems to have rows, by the size of its file and the server's statistics.
	Used bool
}

// Column is a column of a table, or a field of a composite type.
type Column struct {
	Name    string
	Type    Type
	NotNull bool
	// Default is an SQL expression, or empty. For a Generated column it is the formula, and no value may be sent.
	Default   string
	Generated bool
	Identity  bool
	// Sequence names, as SQL, the sequence of an identity column or the one that Default draws from.
	Sequence string
	// SequenceMin and SequenceMax bound its values.
	SequenceMin, SequenceMax int64
}

// Type is a column's type, with its domains resolved.
type Type struct {
	// Name is the base type's name in pg_type, such as int4, and SQL is how the column declares it.
	Name, SQL string
	// Kind is pg_type's typtype: b for base, c for composite, e for enum, r for range and m for multirange.
	Kind string
	// Modifier is the typmod, which holds a length or a precision, or -1.
	Modifier int
	// NotNull and Checks come from domains. In those checks the column is called VALUE.
	NotNull bool
	Checks  []Check
	Labels  []string
	// Element is the type of an array's items, a range's bounds or a multirange's ranges.
	Element *Type
	Array   bool
	Fields  []Column
}

// Key is a primary key, a unique index or an exclusion constraint.
type Key struct {
	Name string
	// Parts are SQL: quoted names of columns, or expressions.
	Parts []string
	// Where is the condition of a partial index, or empty.
	Where                             string
	Primary, Exclusion, NullsAreEqual bool
}

// ForeignKey says that Columns hold the values of Targets in a row of the table whose OID is Table.
type ForeignKey struct {
	Name             string
	Columns, Targets []string
	Table            uint32
	// Partition is the condition of the one partition of Table that the key refers to, if it refers to a partition.
	Partition             string
	Deferrable, MatchFull bool
}

// Check is a named SQL condition.
type Check struct {
	Name, SQL string
	// Sources are the bodies of the user's functions that it calls and that are not immutable.
	Sources []string
}

// Trigger is an enabled trigger, with the source and the arguments of its function.
type Trigger struct {
	Name, Source string
	Arguments    []string
	// Called are the sources of the user's volatile functions that it names, and of those that they name.
	Called []string
}

//go:embed tables.sql
var tablesQuery string

//go:embed types.sql
var typesQuery string

// Read gives the tables outside the system's schemas and extensions, by schema and name.
func Read(ctx context.Context, conn *pgconn.PgConn) ([]*Table, error) {
	// Both queries go in one message, so that the settings last for them alone.
	results, err := conn.Exec(ctx, "SET LOCAL jit = off; SET LOCAL datestyle = ISO; SET LOCAL intervalstyle = postgres; SET LOCAL timezone = UTC; "+
		"SET LOCAL standard_conforming_strings = on;\n"+tablesQuery+";\n"+typesQuery).ReadAll()
	if err != nil {
		return nil, fmt.Errorf("reading the catalog: %w", err)
	}
	results = results[len(results)-2:]
	tables, err := decode[*Table](results[0])
	if err != nil {
		return nil, err
	}
	listed, err := decode[listedType](results[1])
	if err != nil {
		return nil, err
	}
	types := make(typeList, len(listed))
	for _, t := range listed {
		types[t.ID] = t
	}
	for _, t := range tables {
		t.Columns = types.resolveColumns(t.Columns)
	}
	return tables, nil
}

func decode[T any](result *pgconn.Result) ([]T, error) {
	items := make([]T, len(result.Rows))
	for i, row := range result.Rows {
		if err := json.Unmarshal(row[0], &items[i]); err != nil {
			return nil, fmt.Errorf("reading the catalog: %w", err)
		}
	}
	return items, nil
}

// listedType is a row of pg_type. Until a Type is resolved, its Name is the ID of such a row.
type listedType struct {
	Type
	ID string
	// Inner is the ID of a domain's base, or of the Element.
	Inner string
}

type typeList map[string]listedType

func (l typeList) resolveColumns(columns []Column) []Column {
	var resolved []Column
	for _, c := range columns {
		declared := c.Type.SQL
		c.Type = l.resolve(c.Type.Name, c.Type.Modifier)
		c.Type.SQL = declared
		resolved = append(resolved, c)
	}
	return resolved
}

func (l typeList) resolve(id string, modifier int) Type {
	listed := l[id]
	t := listed.Type
	if t.Kind == "d" {
		base := l.resolve(listed.Inner, t.Modifier)
		base.NotNull = base.NotNull || t.NotNull
		base.Checks = append(base.Checks, t.Checks...)
		return base
	}
	t.Modifier, t.Fields = modifier, l.resolveColumns(t.Fields)
	if listed.Inner != "" {
		element := l.resolve(listed.Inner, modifier)
		t.Element = &element
	}
	return t
}
