package check

import (
	"slices"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/library"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// maxExpanded is the limit in bytes on the text of modules, counted at each call. It bounds the work that is no
// expression, such as long strings and lists.
const maxExpanded = 4 * syntax.MaxSource

// unit is the modules that can call one another directly: those of one source, or the standard ones.
type unit struct {
	modules map[string]*syntax.Module
	// outer is the unit around a traversal's body, whose modules the body inherits.
	outer *unit
	// templates are those of the tiles declared in the unit, for splices.
	templates map[*declaration]*template
}

func (u *unit) find(name string) (*syntax.Module, *unit) {
	for ; u != nil; u = u.outer {
		if m := u.modules[name]; m != nil {
			return m, u
		}
	}
	return nil, nil
}

func newUnit(stmts []syntax.Stmt) *unit {
	u := &unit{modules: map[string]*syntax.Module{}, templates: map[*declaration]*template{}}
	for _, s := range stmts {
		if m, ok := s.(*syntax.Module); ok && u.modules[m.Text] == nil {
			u.modules[m.Text] = m
		}
	}
	return u
}

func (c *checker) standardUnit() *unit {
	if c.standard == nil {
		var all []syntax.Stmt
		c.standardFiles = library.Standard()
		for _, file := range c.standardFiles {
			stmts, _ := syntax.Parse(file) // The tests of the standard modules show that they parse.
			all = append(all, stmts...)
		}
		c.standard = newUnit(all)
	}
	return c.standard
}

// expands reports whether e lies within an expansion of m.
func (e *env) expands(m *syntax.Module) bool {
	return e != nil && (e.module == m || e.caller.expands(m))
}

func (e *env) callDepth() int {
	if e.caller == nil {
		return 0
	}
	return 1 + e.caller.callDepth()
}

// expandStandard moves errors from the module's text, which the user cannot see, to the call.
func (c *checker) expandStandard(e *env, x *syntax.Call, m *syntax.Module) []graph.Ref {
	before := len(c.errs)
	results := c.expand(e, x, m, c.standard)
	for _, err := range c.errs[before:] {
		if err.Pos.File != x.File && slices.Contains(c.standardFiles, err.Pos.File) {
			*err = *x.Errorf("in %s: %w", m.Text, err.Err)
		}
	}
	return results
}

// expand checks a module's body afresh for one call, so that a literal argument can fill a constant position.
func (c *checker) expand(caller *env, x *syntax.Call, m *syntax.Module, u *unit) []graph.Ref {
	if caller.expands(m) {
		c.fail(x.Errorf("module '%s' calls itself", m.Text))
		return nil
	}
	if caller.callDepth() == maxCallDepth {
		c.refuse(x.Pos, "nested module calls", maxCallDepth)
	}
	if c.expanded += m.Size; c.expanded > maxExpanded {
		c.refuse(x.Pos, "MiB of module text, counted at each call", maxExpanded>>20)
	}
	e := newEnv(u)
	e.module, e.caller, e.pragmas = m, caller, c.pragmasOf(m.Body, pragmas{})
	if c.shareRow(e); !c.bindArguments(e, x) {
		return nil
	}
	for _, stmt := range m.Body {
		switch s := stmt.(type) {
		case *syntax.Binding:
			if x, ok := s.Value.(*syntax.Producer); ok {
				c.declareProducer(e, s, x)
			} else {
				c.declare(e, s.Name, graph.ComputedWire, func() graph.Ref { return c.value(e, s.Value) }).bound = true
			}
		case *syntax.Traversal:
			c.fail(s.Errorf("a module cannot hold a traversal"))
		case *syntax.Tile:
			c.declareTile(e, s)
		case *syntax.Unpack:
			c.declareUnpack(e, s)
		}
	}
	for _, d := range e.order {
		c.resolve(d, d.Pos)
	}
	results := make([]graph.Ref, len(m.Results))
	for i, result := range m.Results {
		if d := e.names[result.Text]; d != nil {
			results[i] = c.asDeclared(d.ref, result.Type, result.Pos)
		} else {
			c.fail(result.Errorf("module '%s' does not bind its output '%s'", m.Text, result.Text))
		}
	}
	if len(results) == 0 {
		c.fail(x.Errorf("module '%s' has no output", m.Text))
		return nil
	}
	return valid(results...)
}

func (c *checker) bindArguments(e *env, x *syntax.Call) (ok bool) {
	m := e.module
	names := make([]string, len(m.Params))
	places := make(map[string]int, len(m.Params))
	for i, p := range m.Params {
		names[i], places[p.Text] = p.Text, i
	}
	args := make([]syntax.Expr, len(m.Params))
	next := 0
	for _, a := range x.Args {
		i, known := places[a.Label.Text]
		if a.Label.Text == "" {
			if c.Strict && next == 0 && e.caller.unit != c.standard {
				c.fail(a.Value.Position().Errorf("strict mode: the arguments of module '%s' need their names", m.Text).
					WithHint("write '" + strings.Join(names, ": .., ") + ": ..'"))
			}
			i, known, next = next, true, next+1
		}
		switch {
		case !known:
			c.fail(a.Label.Errorf("module '%s' has no parameter '%s'", m.Text, a.Label.Text).WithHint(diag.Suggest(a.Label.Text, names)))
			return false
		case i >= len(args):
			c.fail(a.Value.Position().Errorf("wrong number of inputs for '%s': it takes %d", m.Text, len(args)))
			return false
		case args[i] != nil:
			c.fail(a.Value.Position().Errorf("'%s' is given twice", names[i]))
			return false
		default:
			args[i] = a.Value
		}
	}
	for i, p := range m.Params {
		if args[i] == nil {
			c.fail(x.Errorf("module '%s' needs the argument '%s'", m.Text, p.Text))
			return false
		}
		if lit, ok := args[i].(*syntax.Literal); ok && !literalFits(lit.Value.Type, p.Type) {
			c.fail(lit.Errorf("%w: parameter '%s' of '%s' takes %s, not %s", value.ErrTypeMismatch, p.Text, m.Text, p.Type, lit.Value.Type))
			return false
		}
		d := c.declare(e, p.Name, graph.ComputedWire, nil)
		d.state, d.parameter, d.operand = resolved, true, c.parameter(e.caller, args[i], p.Type)
	}
	return true
}

// parameter checks a module's argument.
func (c *checker) parameter(caller *env, x syntax.Expr, t value.Type) operand {
	o := c.signedBeside(c.expr(caller, readAs(t, x)), t)
	o.ref = c.numberFor(o.ref, t)
	if ref := c.asDeclared(o.ref, t, x.Position()); ref != o.ref {
		return operand{ref: ref}
	}
	return o
}

// asDeclared gives an integer, or what is to be of a logical type, the type that a module declares for it, since operators go by that type. One that is out
// of range fails when it runs.
func (c *checker) asDeclared(ref graph.Ref, t value.Type, at diag.Pos) graph.Ref {
	switch {
	case !ref.OK():
		return ref
	case ref.Type().IsInteger() && (t == value.F64 || t == value.Str || t.IsInteger()):
		return c.coerce(ref, t, at)
	case t.IsLogical(), ref.Type().IsLogical() && (t == value.F64 || t == value.Str):
		return c.coerce(ref, t, at)
	case (ref.Type().IsFloat() || ref.Type().IsLogical()) && t.IsInteger():
		return c.connect(ref, t, at)
	default:
		return ref
	}
}

func literalFits(literal, param value.Type) bool {
	return literal == param || param == value.Dyn || literal == value.U64 && param.IsWord() ||
		literal == value.Str && param.IsLogical() || literal == value.F64 && param.IsDecimal()
}
