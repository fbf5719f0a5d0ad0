package check

import (
	"maps"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/library/hashing"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// A table's bindings are checked once, in the scope that declares it, with a coordinate of the table's own for the row.
// A child reads its ancestors' results as they are, and any other row is a copy of them (table_rows.go). So a column has
// one meaning however it is reached, and a fault in it is reported once, where it is written.

const (
	// rowsName is the field of a table that counts its rows.
	rowsName = "rows"
	// maxLineage is the limit on the tables in one chain of "per".
	maxLineage = 16
)

// table is a table that the program can name. One of an outer scope has only its graph.Table.
type table struct {
	*graph.Table
	owner   *checker
	env     *env
	rows    *declaration
	columns []*declaration
	// wires are the columns and the bindings, by name.
	wires map[string]*declaration
	// outside turns the wires of the declaring scope into those of the table's row.
	outside *row
}

// declareTables makes known the tables of the outer scopes, and declares the program's own.
func (c *checker) declareTables(stmts []syntax.Stmt) (own []*table) {
	if c.parent != nil {
		return nil
	}
	for _, t := range c.Tables {
		c.tables[t.Name] = &table{Table: t}
	}
	var written []*syntax.Table
	for _, stmt := range stmts {
		if s, ok := stmt.(*syntax.Table); ok && c.tables[s.Text] != nil {
			c.fail(s.Errorf("duplicate name: there is a table '%s' already", s.Text))
		} else if ok {
			t := &table{Table: &graph.Table{Name: s.Text}, owner: c, wires: map[string]*declaration{}}
			c.tables[s.Text], own, written = t, append(own, t), append(written, s)
		}
	}
	for i, t := range own {
		c.nestTable(t, written[i])
	}
	for i, t := range own {
		if len(t.Lineage()) > maxLineage {
			c.refuse(written[i].Pos, "tables in one chain of 'per'", maxLineage)
		}
		c.declareTable(t, written[i])
	}
	return own
}

func (c *checker) nestTable(t *table, s *syntax.Table) {
	switch parent := c.tables[s.Per]; {
	case s.Per == "":
		return
	case parent == nil || parent.owner != c:
		c.fail(s.Errorf("table '%s' is per '%s', which is no table", s.Text, s.Per).
			WithHint(diag.Suggest(s.Per, slices.Sorted(maps.Keys(c.tables)))))
	case slices.Contains(parent.Lineage(), t.Table):
		c.fail(s.Errorf("table '%s' is per '%s', which makes it its own ancestor", s.Text, s.Per))
	default:
		t.Parent = parent.Table
		return
	}
	panic(abort{}) // Its bindings would give errors that follow from this one.
}

func (c *checker) declareTable(t *table, s *syntax.Table) {
	e := newEnv(newUnit(s.Body))
	e.unit.outer, e.pragmas, e.table, e.inRows = c.top.unit, c.pragmasOf(s.Body, c.top.pragmas), t, t.Lineage()
	cycle := syntax.Name{Text: "cycle"}
	t.env, t.Row, t.outside = e, c.source(graph.Coordinate, cycle, value.U64), newRow(nil)
	c.define(e, cycle, graph.CoordinateWire, t.Row.Result())
	c.declareKey(e, rowKey, func() graph.Ref {
		above, key := c.top, scopeKey
		if t.Parent != nil {
			above, key = c.tables[t.Parent.Name].env, rowKey
		}
		name := c.literal(value.OfU64(hashing.Text("\x00table " + t.Name))) // It must differ from a label of rand.
		return c.mix(s.Pos, c.mix(s.Pos, c.name(above, &syntax.Name{Text: key}).ref, name), t.Row.Result())
	})
	t.rows = &declaration{Name: syntax.Name{Pos: s.Rows.Position(), Text: rowsName}, env: e, owner: c}
	t.rows.build = func() graph.Ref { return c.rowCount(t, s.Rows) }
	for _, stmt := range s.Body {
		c.declareInTable(e, s, stmt)
	}
	for _, d := range e.order {
		if t.wires[d.Text] = d; len(s.Columns) == 0 && d.bound && !strings.HasPrefix(d.Text, "__") {
			t.columns = append(t.columns, d)
		}
	}
	shown := newEnv(e.unit)
	shown.table = t
	for _, column := range s.Columns {
		d := c.declare(shown, column.Name, graph.ComputedWire, func() graph.Ref { return c.value(e, column.Value) })
		if name, ok := column.Value.(*syntax.Name); ok && name.Text == column.Text && e.names[name.Text] != nil {
			d = e.names[name.Text]
		}
		t.wires[d.Text], t.columns = d, append(t.columns, d)
	}
}

func (c *checker) declareInTable(e *env, t *syntax.Table, stmt syntax.Stmt) {
	refuse := func(at diag.Pos, what string) {
		c.fail(at.Errorf("table '%s' cannot hold %s", t.Text, what).WithHint("a table's rows depend only on their numbers and on the scope above"))
	}
	switch s := stmt.(type) {
	case *syntax.Binding:
		if x, ok := s.Value.(*syntax.Producer); ok {
			c.declareProducer(e, s, x)
			return
		}
		if s.Shared || s.Volatile {
			refuse(s.Pos, "a shared or volatile wire")
		}
		c.declare(e, s.Name, graph.ComputedWire, func() graph.Ref {
			ref := c.value(e, s.Value)
			if !s.Const || !ref.OK() || ref.Node.Kind == graph.Literal {
				return ref
			}
			return c.atStart(graph.Captured, s.Name, ref, "const '"+s.Text+"'")
		}).bound = true
	case *syntax.Unpack:
		c.declareUnpack(e, s)
	case *syntax.Tile:
		c.declareTile(e, s)
	case *syntax.Module:
		if e.unit.modules[s.Text] != s {
			c.fail(s.Errorf("duplicate name: module '%s' is already defined", s.Text))
		}
	case *syntax.Input:
		refuse(s.Slots[0].Pos, "an input")
	case *syntax.Extern:
		refuse(s.Pos, "an extern")
	case *syntax.Cursor:
		refuse(s.Pos, "a cursor")
	case *syntax.Traversal:
		refuse(s.Pos, "a traversal")
	}
}

// rowCount checks a table's "rows". That of a top table is fixed when the scope starts.
func (c *checker) rowCount(t *table, x syntax.Expr) graph.Ref {
	e := c.top
	if t.Parent != nil {
		e = c.tables[t.Parent.Name].env
	}
	ref := c.asNumber(c.expr(e, x).ref)
	if ref.OK() && (ref.Type() != value.U64 || ref.Node.Nullable) {
		ref = c.apply(countOf, x.Position(), ref)
	}
	if !ref.OK() || t.Parent != nil || ref.Node.Kind == graph.Literal {
		return ref
	}
	return c.atStart(graph.Captured, syntax.Name{Pos: x.Position(), Text: c.wire}, ref, "the number of rows of '"+t.Name+"'")
}

// finishTables checks all of the program's own tables, and gives their results.
func (c *checker) finishTables(own []*table) (results []graph.Ref) {
	resolve := func(d *declaration) graph.Ref {
		ref := c.resolve(d, d.Pos)
		if ref.OK() && ref.Node.Reaches&fn.Volatile != 0 {
			c.fail(d.Errorf("'%s' is volatile, so a row would differ from one reading to the next", d.wireName()).
				WithHint("draw with rand, or take one reading with a const"))
		}
		results = append(results, ref)
		return ref
	}
	for _, t := range own {
		t.Rows, t.Wires = resolve(t.rows), map[string]graph.Ref{}
		for _, d := range t.env.order {
			t.Wires[d.Text] = resolve(d)
		}
		for _, d := range t.columns {
			t.Wires[d.Text] = resolve(d)
			t.Columns = append(t.Columns, graph.Wire{Name: d.Text, Role: graph.ComputedWire, Ref: d.ref})
		}
		c.graph.Tables = append(c.graph.Tables, t.Table)
	}
	return results
}

// count is the table's Rows, which may have yet to be checked.
func (t *table) count(use diag.Pos) graph.Ref {
	if t.owner == nil {
		return t.Rows
	}
	return t.owner.resolve(t.rows, use)
}

// wireOf is one of the table's Wires, which may have yet to be checked.
func (c *checker) wireOf(t *table, name string, use diag.Pos) graph.Ref {
	if d := t.wires[name]; d != nil {
		return t.owner.resolve(d, use)
	}
	if ref, ok := t.Wires[name]; ok {
		return ref
	}
	known := slices.Concat(slices.Sorted(maps.Keys(t.wires)), slices.Sorted(maps.Keys(t.Wires)), []string{rowsName})
	return c.fail(use.Errorf("%w: table '%s' has no column '%s'", ErrUnknownWire, t.Name, name).WithHint(diag.Suggest(name, known)))
}

// field splits a dotted name into a table and what follows it. The table is nil if there is none of that name.
func (c *checker) field(name string) (t *table, field string) {
	for i := len(name) - len("__x"); i > 0 && len(c.tables) > 0; i-- {
		if strings.HasPrefix(name[i:], "__") && c.tables[name[:i]] != nil {
			return c.tables[name[:i]], name[i+len("__"):]
		}
	}
	return nil, ""
}

// nameInTable resolves a name in a table's bindings.
func (c *checker) nameInTable(e *env, n *syntax.Name) operand {
	d, outside := e.names[n.Text], c.bindsWire(c.top, n.Text)
	switch {
	case d != nil && (!outside || d.state != resolving || c.wire != d.wireName()): // Otherwise it means the wire that it shadows.
		return operand{ref: c.resolve(d, n.Pos), guessed: d.bound && d.File == n.File && d.Offset > n.Offset}
	case !outside:
		return operand{ref: c.free(e, n)}
	}
	ref, r := c.name(c.top, n).ref, e.table.outside
	if !ref.OK() || !ref.Node.Varies {
		return operand{ref: ref}
	}
	for _, coordinate := range c.graph.Coordinates {
		r.copies[coordinate] = e.table.Row.Result()
	}
	if key := c.top.names[rowKey].ref; key.OK() {
		if r.copies[key.Node] = c.resolve(e.names[rowKey], n.Pos); !r.copies[key.Node].OK() {
			return operand{}
		}
	}
	inRow := c.inRow(e.table, r, ref)
	if t, ok := c.twins[ref.Node]; ok {
		c.twins[inRow.Node] = twin{t.scale, func() graph.Ref { return c.inRow(e.table, r, t.build()) }}
	}
	return operand{ref: inRow}
}

// tableProgram makes the graph that of one table of an outer scope, with a coordinate for each table of its lineage.
func (c *checker) tableProgram() {
	c.declareTables(nil)
	t := c.tables[c.Table]
	if t == nil {
		c.fail(diag.Pos{}.Errorf("there is no table '%s'", c.Table).WithHint(diag.Suggest(c.Table, slices.Sorted(maps.Keys(c.tables)))))
		return
	}
	g, r := &c.graph, newRow(nil)
	var results []graph.Ref
	for _, level := range t.Lineage() {
		rows := c.handle(rowsName, c.inRow(t, r, level.Rows)).Ref
		if results = append(results, rows); level.Parent == nil {
			g.Cycles = rows
		} else {
			g.Children = append(g.Children, rows)
		}
		coordinate := c.source(graph.Coordinate, syntax.Name{Text: "cycle"}, value.U64)
		g.Coordinates, r.copies[level.Row] = append(g.Coordinates, coordinate), coordinate.Result()
	}
	for _, column := range t.Columns {
		column.Ref = c.inRow(t, r, column.Ref)
		g.Wires, g.Columns, results = append(g.Wires, column), append(g.Columns, column.Name), append(results, column.Ref)
	}
	c.reportUnfolded(results...)
}
