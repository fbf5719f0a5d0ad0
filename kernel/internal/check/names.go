package check

import (
	"maps"
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/comprehension"
	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// maxSpellings bounds the names compared for spelling hints, which would be slow with many errors in a large program.
const maxSpellings = 100_000

// env holds the names of the program, or of one expansion of a module.
type env struct {
	unit    *unit
	names   map[string]*declaration
	order   []*declaration
	pragmas pragmas
	// lexical, if set, is the env whose names this one adds to.
	lexical *env
	// module and caller are set in an expansion.
	module *syntax.Module
	caller *env
	// table is set in a table's bindings, and inRows then lists the tables that have one row in view: the table, its
	// ancestors, and those that an aggregate around goes over.
	table  *table
	inRows []*graph.Table
}

func newEnv(u *unit) *env { return &env{unit: u, names: map[string]*declaration{}} }

type progress uint8

const (
	pending progress = iota
	resolving
	resolved
)

// declaration is a name whose expression is checked when it is first needed, so statements may come in any order.
type declaration struct {
	syntax.Name
	env   *env
	owner *checker
	role  graph.Role
	build func() graph.Ref
	state progress
	operand
	// bound marks the target of a binding, and parameter a module's parameter.
	bound, parameter bool
	producer         *comprehension.Plan
}

// wireName is what messages call the declaration.
func (d *declaration) wireName() string {
	if d.env.table != nil {
		return d.env.table.Name + "." + d.Text
	}
	return d.Text
}

func (c *checker) declare(e *env, name syntax.Name, role graph.Role, build func() graph.Ref) *declaration {
	d := &declaration{Name: name, env: e, owner: c, role: role, build: build}
	if first := e.names[name.Text]; first != nil {
		err := name.Errorf("duplicate name: '%s' is already bound in this scope", name.Text)
		if first.File != nil {
			err.Hint = "the first is at " + first.String()
		}
		c.fail(err)
		return d
	}
	e.names[name.Text], e.order = d, append(e.order, d)
	return d
}

// define declares a name whose result is in the graph already.
func (c *checker) define(e *env, name syntax.Name, role graph.Role, ref graph.Ref) *declaration {
	d := c.declare(e, name, role, nil)
	d.state, d.ref = resolved, ref
	return d
}

func (c *checker) resolve(d *declaration, use diag.Pos) graph.Ref {
	switch d.state {
	case resolving:
		return c.fail(use.Errorf("cycle detected: '%s' depends on itself", d.wireName()))
	case pending:
		wire, volatile := c.wire, c.volatile
		if d.env == c.top || d.env.table != nil {
			c.wire, c.volatile = d.wireName(), false
		}
		d.state = resolving
		d.ref = d.build()
		d.state = resolved
		c.wire, c.volatile = wire, volatile
	case resolved:
	}
	return d.ref
}

func (c *checker) name(e *env, n *syntax.Name) operand {
	e = e.holding(n.Text)
	d := e.names[n.Text]
	switch {
	case e.table != nil:
		return c.nameInTable(e, n)
	case d == nil:
		return operand{ref: c.free(e, n)}
	case e.lexical != nil && d.state == resolving:
		return c.name(e.lexical, n)
	case e == c.top && d.state == resolving && c.wire == n.Text:
		// A binding that reads its own name means the wire that it shadows.
		if ref, ok := c.inherit(n); ok {
			return operand{ref: ref}
		}
	}
	c.resolve(d, n.Pos)
	if d.parameter {
		return d.operand
	}
	return operand{ref: d.ref, guessed: d.bound && d.File == n.File && d.Offset > n.Offset}
}

func (c *checker) outer(name string) (t value.Type, shared, ok bool) {
	if c.Outer == nil || c.parent != nil {
		return value.None, false, false
	}
	return c.Outer.Lookup(name)
}

// free binds a name that no statement declares: to an outer wire (auto-extern), to the resolver, or to a coordinate.
func (c *checker) free(e *env, n *syntax.Name) graph.Ref {
	if e == c.top {
		if ref, ok := c.inherit(n); ok {
			return c.define(e, *n, graph.OuterWire, ref).ref
		}
	}
	if ordinal := n.Text + "__ordinal"; c.bindsWire(e, ordinal) { // A bare cursor is its ordinal.
		return c.name(e, &syntax.Name{Pos: n.Pos, Text: ordinal}).ref
	}
	if t, field := c.field(n.Text); t != nil {
		return c.fieldName(e, n, t, field)
	}
	if n.Text == "true" || n.Text == "false" {
		return c.literal(value.OfBool(n.Text == "true"))
	}
	if n.Text == nullName {
		return c.nullLiteral()
	}
	if e == c.top && c.infers {
		return c.coordinate(c.declare(e, *n, graph.CoordinateWire, nil), value.U64)
	}
	err := n.Errorf("%w: '%s'", ErrUnknownWire, n.Text)
	for _, t := range slices.Backward(e.inRows) {
		if c.tables[t.Name].wires[n.Text] != nil && t != e.table.Table {
			return c.fail(err.WithHint("did you mean '" + t.Name + "." + n.Text + "'?"))
		}
	}
	if c.failedAt(n.Pos) || len(c.errs)*len(e.names) > maxSpellings {
		return c.fail(err)
	}
	known := c.visible(e)
	return c.fail(err.WithHint(diag.Suggest(n.Text, known)))
}

// failedAt reports whether a place has its error already, as it has from the second expansion of a module on.
func (c *checker) failedAt(at diag.Pos) bool {
	return slices.ContainsFunc(c.errs, func(e *diag.Error) bool { return e.Pos == at })
}

// binds reports whether a name would resolve without becoming a coordinate.
func (c *checker) binds(e *env, name string) bool {
	t, _ := c.field(name)
	return t != nil || c.bindsWire(e, name)
}

// bindsWire is binds for all but the fields of tables.
func (c *checker) bindsWire(e *env, name string) bool {
	switch e = e.holding(name); {
	case e.table != nil:
		return e.names[name] != nil || c.bindsWire(c.top, name)
	case e.names[name] != nil || e != c.top:
		return e.names[name] != nil
	case c.parent != nil:
		return c.parent.bindsWire(c.around, name)
	}
	_, _, ok := c.outer(name)
	if !ok && c.Resolve != nil {
		_, ok = c.Resolve(name)
	}
	return ok || c.isCapture(name) || c.infers && name == "cycle"
}

// holding is the closest env that declares a name, or else the outermost of the lexical chain.
func (e *env) holding(name string) *env {
	for e.names[name] == nil && e.lexical != nil {
		e = e.lexical
	}
	return e
}

// declaration finds the statement that declares a name, in this graph or in one around it.
func (c *checker) declaration(e *env, name string) *declaration {
	if e = e.holding(name); e.table != nil && e.names[name] == nil {
		e = c.top
	}
	if d := e.names[name]; e != c.top || c.parent == nil || d != nil && d.role != graph.OuterWire {
		return d
	}
	return c.parent.declaration(c.around, name)
}

func (c *checker) visible(e *env) []string {
	names := slices.DeleteFunc(slices.Collect(maps.Keys(e.names)), func(name string) bool { return name == rowKey || name == scopeKey })
	switch {
	case e.lexical != nil:
		return append(names, c.visible(e.lexical)...)
	case e.table != nil:
		return append(names, c.visible(c.top)...)
	case e == c.top && c.parent != nil:
		return append(names, c.parent.visible(c.around)...)
	case e == c.top && c.Outer != nil:
		return append(names, c.Outer.Names()...)
	default:
		return names
	}
}
