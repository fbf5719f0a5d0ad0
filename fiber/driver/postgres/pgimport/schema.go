package pgimport

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pdrun/pdrun/fiber/driver/postgres/catalog"
	"github.com/pdrun/pdrun/fiber/driver/postgres/pgimport/internal/sqlexpr"
)

type schema struct {
	tables []*table
	rows   int64
	// retreats counts the changes of mind that call for a new plan.
	retreats int
}

// table holds what is known of a table for good. What each plan decides anew is in its tablePlan.
type table struct {
	*catalog.Table
	name    string
	columns []*column
	byName  map[string]*column
	rules   []rule
	keys    []key
	foreign []*foreignKey
	// wishes are conditions to meet if the rules allow.
	wishes []*sqlexpr.Expr
	// refused says why the table gets no rows.
	refused string
	// attempts counts, by a condition's SQL, the ways of meeting it that the server has rejected.
	attempts map[string]int
	// most is the number of rows beyond which a trial fails, or 0.
	most int64
	// guarded says that a trigger may refuse a row by what it looks up, and triggered that one inserts into this table.
	guarded, triggered bool
	tablePlan
}

type tablePlan struct {
	shape
	links []*link
	// limits are products of sizes, of which the number of rows may pass none.
	limits [][]*counter
	rows   int64
}

// rule is a condition that must not be false. Its reason explains an empty table, or a column that is always null.
type rule struct {
	condition *sqlexpr.Expr
	reason    string
}

type column struct {
	catalog.Column
	table *table
	index int
	wire  string
	// words is the name in lower case, with _ between its words.
	words string
	kind
	foreign, referenced, keyed bool
	// watched says that a trigger which can refuse rows mentions the column.
	watched bool
	// copied says that a trigger inserts its value elsewhere, where a null may not be allowed.
	copied bool
	note   string
	columnPlan
}

type columnPlan struct {
	counter
	// link and target say where a column of a foreign key gets its value, and same that it repeats a column of its own row.
	link         *link
	target, same *column
	window
	// common asks for the values that the columns of other tables have in the same row, and rising for values that rise.
	common, rising bool
	generator      generator
	code           string
}

type foreignKey struct {
	catalog.ForeignKey
	parent           *table
	columns, targets []*column
}

func (c *column) domain() *domain { return &c.table.domains[c.index] }

func newSchema(listed []*catalog.Table, rows int64) *schema {
	s, byOID, names := &schema{rows: rows}, map[uint32]*table{}, map[string]bool{}
	shared := map[string]int{}
	used := 0
	for _, t := range listed {
		if t.Used {
			used++
		}
		shared[strings.ToLower(t.Name)]++
	}
	for _, listed := range listed {
		t := &table{Table: listed, name: listed.Name, byName: map[string]*column{}, attempts: map[string]int{}}
		if shared[strings.ToLower(t.Name)] > 1 && t.Schema != "public" {
			t.name = t.Schema + "_" + t.Name
		}
		t.name = identifier(t.name, names)
		s.tables, byOID[t.OID] = append(s.tables, t), t
	}
	for _, t := range s.tables {
		for i, listed := range t.Columns {
			c := &column{Column: listed, table: t, index: i, words: wordsOf(listed.Name), kind: kindOf(listed.Type)}
			t.columns, t.byName[c.Name] = append(t.columns, c), c
		}
	}
	for _, t := range s.tables {
		t.readForeignKeys(byOID)
		t.readKeys()
		t.readChecks(shared)
		t.readSequences()
		t.readPartitions()
		t.nameWires()
		switch {
		case !t.Writable:
			t.refused = "this user may not copy rows into it"
		case t.Used && migrationLog.MatchString(t.Name):
			t.refused = "it records the schema's migrations"
		case t.Used && 2*used < len(listed): // A database that is mostly filled is a model for another, or for --truncate.
			t.refused = "it has rows already"
		}
	}
	s.readTriggers()
	return s
}

var (
	// migrationLog names the tables of migration tools, which made-up rows would mislead.
	migrationLog = regexp.MustCompile(`(?i)migrations?(_lock|_?history)?$|^(ar_internal_metadata|alembic_version|goose_db_version|flyway_schema_history|schema_(version|info)|databasechangelog(lock)?|sequelizemeta)$`)
	notInName    = regexp.MustCompile(`[^A-Za-z0-9]+`)
	wordStart    = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	reserved     = strings.Fields("as const cursor cycle else extern false for if in input null pragma rows seed shared tile true volatile")
)

func wordsOf(name string) string {
	return strings.ToLower(notInName.ReplaceAllString(wordStart.ReplaceAllString(name, "${1}_$2"), "_"))
}

// identifier makes a Polydat name that is not yet taken in any letter case, and takes it.
func identifier(name string, taken map[string]bool) string {
	name = strings.Trim(notInName.ReplaceAllString(name, "_"), "_")
	if name == "" || name[0] <= '9' {
		name = "n" + name
	}
	free := name
	for n := 1; taken[strings.ToLower(free)] || slices.Contains(reserved, free); n++ {
		if free = name + "_"; n > 1 {
			free += strconv.Itoa(n)
		}
	}
	taken[strings.ToLower(free)] = true
	return free
}

// nameWires keeps each wire from hiding a table that the bindings read.
func (t *table) nameWires() {
	taken := map[string]bool{}
	for _, f := range t.foreign {
		taken[strings.ToLower(f.parent.name)] = true
	}
	for _, c := range t.columns {
		c.wire = identifier(c.Name, taken)
	}
}

// parse reads SQL about the table's row, in which a generated column stands for its formula.
func (t *table) parse(sql string) *sqlexpr.Expr { return sqlexpr.Parse(sqlexpr.Tokens(sql), t.resolve) }

func (t *table) resolve(name string) *sqlexpr.Expr {
	switch c := t.byName[name]; {
	case c == nil:
		return nil
	case c.Generated:
		return sqlexpr.Parse(sqlexpr.Tokens(c.Default), func(name string) *sqlexpr.Expr {
			if c := t.byName[name]; c != nil && !c.Generated {
				return sqlexpr.Named(name)
			}
			return nil
		})
	}
	return sqlexpr.Named(name)
}

func (t *table) named(names []string) []*column {
	columns := make([]*column, len(names))
	for i, name := range names {
		columns[i] = t.byName[name]
	}
	return columns
}

func (t *table) require(condition *sqlexpr.Expr, format string, args ...any) {
	t.rules = append(t.rules, rule{condition, fmt.Sprintf(format, args...)})
}

func (t *table) readForeignKeys(byOID map[uint32]*table) {
	for _, listed := range t.ForeignKeys {
		f := &foreignKey{ForeignKey: listed, parent: byOID[listed.Table], columns: t.named(listed.Columns)}
		if f.parent == nil {
			t.require(nullTests(sqlexpr.Or, f.columns), "%s refers to a table of an extension", f.Name)
			continue
		}
		f.targets = f.parent.named(listed.Targets)
		if slices.ContainsFunc(t.foreign, func(g *foreignKey) bool {
			return slices.Equal(f.columns, g.columns) && slices.Equal(f.targets, g.targets) && f.Partition == g.Partition
		}) {
			continue // Partitions repeat their keys.
		}
		if f.MatchFull && len(f.columns) > 1 {
			full := sqlexpr.Test(sqlexpr.Not, nullTests(sqlexpr.Or, f.columns))
			t.require(sqlexpr.Join(sqlexpr.Or, full, nullTests(sqlexpr.And, f.columns)), "%s needs all of its columns, or none", f.Name)
		}
		if slices.ContainsFunc(slices.Concat(f.columns, f.targets), func(c *column) bool { return c.Generated }) {
			t.require(nullTests(sqlexpr.Or, f.columns), "%s has a generated column", f.Name)
			continue
		}
		if f.Partition != "" {
			f.parent.require(f.parent.parse(f.Partition), "its rows cannot all lie in the partition that %s refers to", f.Name)
		}
		for i, c := range f.columns {
			c.foreign, f.targets[i].referenced = true, true
		}
		t.foreign = append(t.foreign, f)
	}
}

// nullTests is the condition that any of the columns is null, or that all are.
func nullTests(join sqlexpr.Kind, columns []*column) *sqlexpr.Expr {
	tests := make([]*sqlexpr.Expr, len(columns))
	for i, c := range columns {
		tests[i] = sqlexpr.Test(sqlexpr.IsNull, c.table.resolve(c.Name))
	}
	return sqlexpr.Join(join, tests...)
}

// readChecks makes a rule of each check. One that may read one of the tables, by their names in lower case, is never tried.
func (t *table) readChecks(tables map[string]int) {
	require := func(check catalog.Check, condition *sqlexpr.Expr) {
		tokens := sqlexpr.Tokens(strings.Join(check.Sources, "\n"))
		for i := 1; i < len(tokens); i++ {
			if sqlexpr.Is(tokens[i-1], "from", "join", ".") && tables[strings.ToLower(tokens[i].Value)] > 0 {
				t.require(asLookUps(condition), "the check %s reads the table %s", check.Name, tokens[i].Value)
				return
			}
		}
		t.require(condition, "found no values that pass the check %s", check.Name)
	}
	for _, c := range t.columns {
		for _, check := range c.Type.Checks {
			require(check, parseDomainCheck(check, t.resolve(c.Name)))
		}
		if c.Generated {
			t.requireFit(c)
		}
		if c.Generated && c.NotNull {
			for _, input := range t.named(t.resolve(c.Name).Columns()) {
				input.referenced = true
			}
		}
	}
	for _, check := range t.Checks {
		require(check, t.parse(check.SQL))
	}
}

var nextValue = regexp.MustCompile(`^nextval\('(?:[^']|'')+'::regclass\)$`)

// readSequences wishes that a column hold only what its sequence could give. The server does not check that, so it is no rule.
func (t *table) readSequences() {
	for _, c := range t.columns {
		low, high := max(c.SequenceMin, c.whole.low), min(c.SequenceMax, c.whole.high)
		if c.class == integer && !c.foreign && (c.Identity || c.Sequence != "" && nextValue.MatchString(c.Default)) && (low > 1 || high < c.whole.high) {
			t.wishes = append(t.wishes, t.parse(fmt.Sprintf("((%[1]s >= '%[2]d'::bigint) AND (%[1]s <= '%[3]d'::bigint))", sqlexpr.Named(c.Name).SQL, low, high)))
		}
	}
}

// requireFit has a generated column's formula give, without an error, a value that its type holds. It wishes for room to
// spare, because a trial sees only some of the rows.
func (t *table) requireFit(c *column) {
	var inputs []*column
	var standIns []string // A trial has no rows to refer to, so 1 stands for a reference.
	for _, input := range t.named(t.resolve(c.Name).Columns()) {
		switch {
		case input.class == other, input.foreign && !input.numeric() && input.class != text:
			return
		case input.foreign:
			standIns = append(standIns, fmt.Sprintf("1::%s AS %s", input.Type.SQL, sqlexpr.Named(input.Name).SQL))
		default:
			inputs = append(inputs, input)
		}
	}
	if inputs == nil {
		return
	}
	fits := func(format string) *sqlexpr.Expr {
		e := &sqlexpr.Expr{Kind: sqlexpr.Unknown, SQL: fmt.Sprintf(format, c.Default, c.Type.SQL, c.whole.longest)}
		e.SQL = fmt.Sprintf("(SELECT %s FROM (SELECT %s) stand_ins)", e.SQL, strings.Join(standIns, ", "))
		for _, input := range inputs {
			e.Args = append(e.Args, sqlexpr.Named(input.Name))
		}
		return e
	}
	exactly := "(pg_column_size((%[1]s)::%[2]s) >= 0)"
	if c.class == text && c.whole.longest < boundless { // A cast would cut the text short.
		exactly, t.wishes = "(length((%[1]s)::text) <= %[3]d)", append(t.wishes, fits("(length((%[1]s)::text) * 1.25 <= %[3]d)"))
	} else if c.numeric() {
		t.wishes = append(t.wishes, fits("(pg_column_size(((%[1]s)::numeric * 2)::%[2]s) >= 0)"))
	}
	t.require(fits(exactly), "found no values from which %s can be computed", c.Name)
}

// asLookUps has each call in a condition stand for something unknown, which only the condition's other branches can get around.
func asLookUps(e *sqlexpr.Expr) *sqlexpr.Expr {
	if e.Kind == sqlexpr.Call || e.Kind == sqlexpr.Unknown {
		return &sqlexpr.Expr{Kind: sqlexpr.Variable, SQL: e.SQL}
	}
	changed := *e
	changed.Args = nil
	for _, a := range e.Args {
		changed.Args = append(changed.Args, asLookUps(a))
	}
	return &changed
}

func parseDomainCheck(check catalog.Check, value *sqlexpr.Expr) *sqlexpr.Expr {
	return sqlexpr.Parse(sqlexpr.Tokens(check.SQL), func(name string) *sqlexpr.Expr {
		if name == "value" {
			return value
		}
		return nil
	})
}
