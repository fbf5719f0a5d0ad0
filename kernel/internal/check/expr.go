package check

import (
	"math"

	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/library/text"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// operand is a checked expression, with what an operator needs to know of how it was written.
type operand struct {
	ref graph.Ref
	// guessed marks what Polydat assumes to be u64 when it picks an operator: an if, a module call, a forward name.
	guessed bool
	// negated is the literal after a minus sign, if that is the whole expression.
	negated value.Value
}

// value checks the whole value of a binding, which alone may be a list.
func (c *checker) value(e *env, x syntax.Expr) graph.Ref {
	if list, ok := x.(*syntax.List); ok {
		return c.list(e, list)
	}
	return c.expr(e, x).ref
}

// results checks an expression that may give several values. It is nil after an error.
func (c *checker) results(e *env, x syntax.Expr) []graph.Ref {
	if call, ok := x.(*syntax.Call); ok {
		refs, _ := c.call(e, call)
		return refs
	}
	return valid(c.expr(e, x).ref)
}

func valid(refs ...graph.Ref) []graph.Ref {
	for _, r := range refs {
		if !r.OK() {
			return nil
		}
	}
	return refs
}

func (c *checker) enter(x syntax.Expr) {
	c.exprs++
	c.depth++
	if c.exprs > maxExprs {
		c.refuse(x.Position(), "expressions, with its modules expanded", maxExprs)
	}
	if c.depth > maxDepth {
		c.refuse(x.Position(), "expressions that wait on one another", maxDepth)
	}
}

func (c *checker) leave() { c.depth-- }

func (c *checker) expr(e *env, x syntax.Expr) operand {
	if isSum(x) {
		r := c.sum(e, x)
		if !r.terms[0].ref.OK() {
			return operand{}
		}
		return c.end(r, r.kind())
	}
	c.enter(x)
	defer c.leave()
	switch x := x.(type) {
	case *syntax.Literal:
		return operand{ref: c.number(x)}
	case *syntax.Name:
		return c.name(e, x)
	case *syntax.Interpolation:
		return operand{ref: c.interpolate(e, x)}
	case *syntax.Call:
		if refs, guessed := c.call(e, x); len(refs) > 0 {
			return operand{ref: refs[0], guessed: guessed}
		}
		return operand{}
	case *syntax.Unary:
		return c.unary(e, x)
	case *syntax.Binary:
		if x.Op == "&&" || x.Op == "||" {
			return operand{ref: c.logic(e, x)}
		}
		return operand{ref: c.compared(x, c.expr(e, x.Left), c.expr(e, x.Right))}
	case *syntax.Cast:
		return operand{ref: c.cast(e, x)}
	case *syntax.Producer:
		return operand{ref: c.fail(x.Errorf("a 'for' can only be the whole value of a binding"))}
	default:
		return operand{ref: c.fail(x.Position().Errorf("a list can only be the whole value of a binding"))}
	}
}

// passed checks an argument of a function, an if or an interpolation. There Polydat reads "-0.0" as a literal, which
// keeps its sign; elsewhere it is 0.0 - 0.0, which has none.
func (c *checker) passed(e *env, x syntax.Expr) operand {
	o := c.expr(e, x)
	if o.negated == value.OfU64(0) || o.negated == value.OfF64(0) {
		o.ref = c.literal(value.OfF64(math.Copysign(0, -1)))
	}
	return o
}

func (c *checker) interpolate(e *env, x *syntax.Interpolation) graph.Ref {
	holes := make([]graph.Ref, len(x.Holes))
	for i, hole := range x.Holes {
		holes[i] = c.passed(e, hole).ref
	}
	return c.apply(text.Interpolation(x.Text), x.Pos, holes...)
}

// cast makes an automatic conversion, or one that is checked when it runs: between integers, from text to a number, or
// to or from a logical type.
func (c *checker) cast(e *env, x *syntax.Cast) graph.Ref {
	ref := c.signedBeside(c.expr(e, readAs(x.Type, x.Operand)), x.Type).ref
	switch {
	case !ref.OK():
		return ref
	case c.isNull(ref):
		return c.null(x.Type)
	case ref.Type() == value.Str && (x.Type.IsInteger() || x.Type.IsFloat()):
		c.checkRoundTrip(e, ref, x)
		return c.coerce(ref, x.Type, x.Pos)
	case ref.Type().IsInteger() && x.Type.IsInteger(), ref.Type().IsLogical() || x.Type.IsLogical():
		return c.coerce(ref, x.Type, x.Pos)
	default:
		return c.connect(ref, x.Type, x.Pos)
	}
}

// readAs reads an expression as a condition if a bool is expected of it.
func readAs(t value.Type, x syntax.Expr) syntax.Expr {
	if t == value.Bool {
		return syntax.AsCondition(x)
	}
	return x
}
