package check

import (
	"maps"
	"slices"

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
	// module and caller are set in an expansion.
	module *syntax.Module
	caller *env
	// expanded is the bytes of module text so far. Only the program's env counts it.
	expanded int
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
	role  graph.Role
	build func() graph.Ref
	state progress
	operand
	// bound marks the target of a binding, and parameter a module's parameter.
	bound, parameter bool
}

func (c *checker) declare(e *env, name syntax.Name, role graph.Role, build func() graph.Ref) *declaration {
	d := &declaration{Name: name, env: e, role: role, build: build}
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

func (c *checker) resolve(d *declaration, use diag.Pos) graph.Ref {
	switch d.state {
	case resolving:
		return c.fail(use.Errorf("cycle detected: '%s' depends on itself", d.Text))
	case pending:
		wire, volatile := c.wire, c.volatile
		if d.env == c.top {
			c.wire, c.volatile = d.Text, false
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
	d := e.names[n.Text]
	switch {
	case d == nil:
		return operand{ref: c.free(e, n)}
	case e == c.top && d.state == resolving && c.wire == n.Text:
		// A binding that reads its own name means the wire that it shadows.
		if t, _, ok := c.outer(n.Text); ok {
			return operand{ref: c.source(graph.Outer, *n, t).Result()}
		}
	}
	c.resolve(d, n.Pos)
	if d.parameter {
		return d.operand
	}
	return operand{ref: d.ref, guessed: d.bound && d.File == n.File && d.Offset > n.Offset}
}

func (c *checker) outer(name string) (t value.Type, shared, ok bool) {
	if c.Outer == nil {
		return value.None, false, false
	}
	return c.Outer.Lookup(name)
}

// free binds a name that no statement declares: to an outer wire (auto-extern), to the resolver, or to a coordinate.
func (c *checker) free(e *env, n *syntax.Name) graph.Ref {
	if e == c.top {
		t, _, ok := c.outer(n.Text)
		if !ok && c.Resolve != nil {
			t, ok = c.Resolve(n.Text)
		}
		if ok {
			d := c.declare(e, *n, graph.OuterWire, nil)
			d.state, d.ref = resolved, c.source(graph.Outer, *n, t).Result()
			return d.ref
		}
	}
	if n.Text == "true" || n.Text == "false" {
		return c.literal(value.OfBool(n.Text == "true"))
	}
	if e == c.top && c.infers {
		return c.coordinate(c.declare(e, *n, graph.CoordinateWire, nil), value.U64)
	}
	err := n.Errorf("%w: '%s'", ErrUnknownWire, n.Text)
	if c.failedAt(n.Pos) || len(c.errs)*len(e.names) > maxSpellings {
		return c.fail(err)
	}
	known := slices.Collect(maps.Keys(e.names))
	if e == c.top && c.Outer != nil {
		known = append(known, c.Outer.Names()...)
	}
	return c.fail(err.WithHint(diag.Suggest(n.Text, known)))
}

// failedAt reports whether a place has its error already, as it has from the second expansion of a module on.
func (c *checker) failedAt(at diag.Pos) bool {
	return slices.ContainsFunc(c.errs, func(e *diag.Error) bool { return e.Pos == at })
}

// binds reports whether a name would resolve without becoming a coordinate.
func (c *checker) binds(e *env, name string) bool {
	_, _, outer := c.outer(name)
	return e.names[name] != nil || e == c.top && outer
}
