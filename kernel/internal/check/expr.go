package check

import (
	"math"
	"strings"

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
	// terms are the operands of a sum, which a string "+" around it joins one by one.
	terms []graph.Ref
	// minusZero marks a negated literal zero.
	minusZero bool
}

// value checks the whole value of a binding, which alone may be a list.
func (c *checker) value(e *env, x syntax.Expr) graph.Ref {
	list, ok := x.(*syntax.List)
	if !ok {
		return c.expr(e, x).ref
	}
	items := make([]string, len(list.Items))
	for i, item := range list.Items {
		switch item := item.(type) {
		case *syntax.Literal:
			items[i] = item.Value.String()
		case *syntax.Interpolation:
			items[i] = item.Raw
		case *syntax.Name:
			items[i] = item.Text
		default:
			items[i] = "?"
		}
	}
	return c.literal(value.OfStr(strings.Join(items, ", ")))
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
	c.enter(x)
	defer c.leave()
	switch x := x.(type) {
	case *syntax.Literal:
		return operand{ref: c.literal(x.Value)}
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
		lit, ok := x.Operand.(*syntax.Literal)
		zero := ok && (lit.Value == value.OfU64(0) || lit.Value == value.OfF64(0))
		return operand{ref: c.unary(e, x), minusZero: zero && x.Op == "-"}
	case *syntax.Binary:
		if x.Op == "+" {
			return c.sum(e, x)
		}
		return operand{ref: c.binary(x.Op, x.Pos, c.expr(e, x.Left), c.expr(e, x.Right))}
	case *syntax.Cast:
		return operand{ref: c.cast(e, c.expr(e, x.Operand).ref, x)}
	case *syntax.Producer:
		return operand{ref: c.fail(x.Errorf("a 'for' can only be the whole value of a binding"))}
	default:
		return operand{ref: c.fail(x.Position().Errorf("a list can only be the whole value of a binding"))}
	}
}

// passed checks an argument of a function, an if or an interpolation. There Polydat reads "-0.0" as a literal, which
// keeps its sign; elsewhere it is 0.0 - 0.0, which has none.
func (c *checker) passed(e *env, x syntax.Expr) graph.Ref {
	o := c.expr(e, x)
	if o.minusZero {
		return c.literal(value.OfF64(math.Copysign(0, -1)))
	}
	return o.ref
}

func (c *checker) interpolate(e *env, x *syntax.Interpolation) graph.Ref {
	holes := make([]graph.Ref, len(x.Holes))
	for i, hole := range x.Holes {
		holes[i] = c.passed(e, hole)
	}
	return c.apply(text.Interpolation(x.Text), x.Pos, holes...)
}

func (c *checker) cast(e *env, ref graph.Ref, x *syntax.Cast) graph.Ref {
	if ref.OK() && ref.Type() == value.Str && x.Type == value.U64 {
		c.checkRoundTrip(e, ref, x)
		return c.heal(ref, x.Type, x.Pos)
	}
	return c.connect(ref, x.Type, x.Pos)
}
