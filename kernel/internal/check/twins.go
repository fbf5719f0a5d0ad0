package check

import (
	"sync"

	"github.com/pdrun/pdrun/kernel/internal/decimal"
	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// twin is the exact form of a float that is made only of written numbers, such as a choice of two rates. It is built if that float
// meets a decimal, so everywhere else the float stays as it is.
type twin struct {
	scale int
	build func() graph.Ref
}

// twinOf gives the twin of a result. That of a written number is the number as a decimal.
func (c *checker) twinOf(ref graph.Ref) (twin, bool) {
	if !ref.OK() {
		return twin{}, false
	}
	if t, ok := c.twins[ref.Node]; ok {
		return t, true
	}
	v := writtenDecimal(ref)
	return twin{v.Type.Scale(), func() graph.Ref { return c.literalFrom(v, ref) }}, !v.IsNone()
}

// withTwin gives a float that was made of two operands a twin, if both have one. The twin's scale is the larger of theirs,
// or their sum for a product.
func (c *checker) withTwin(float, l, r graph.Ref, product bool, build func(l, r graph.Ref) graph.Ref) graph.Ref {
	a, ok := c.twinOf(l)
	if !ok || !float.OK() {
		return float
	}
	b, ok := c.twinOf(r)
	scale := max(a.scale, b.scale)
	if product {
		scale = a.scale + b.scale
	}
	if ok && scale <= value.MaxPrecision {
		c.twins[float.Node] = twin{scale, sync.OnceValue(func() graph.Ref { return build(a.build(), b.build()) })}
	}
	return float
}

// twinOperator is withTwin for the result of "+", "-" or "*". A constant holds its exact value itself, for inner scopes too.
func (c *checker) twinOperator(float graph.Ref, op string, at diag.Pos, l, r graph.Ref) graph.Ref {
	if !float.OK() {
		return float
	}
	if a, b := writtenDecimal(l), writtenDecimal(r); !a.IsNone() && !b.IsNone() && c.twins[l.Node].build == nil && c.twins[r.Node].build == nil {
		float.Node.Exact, _ = decimal.Compute(op[0], a, b) // Decimals are always numbers.
		return float
	}
	return c.withTwin(float, l, r, op == "*", func(l, r graph.Ref) graph.Ref {
		return c.binary(op, at, operand{ref: l}, operand{ref: r})
	})
}

// besideDecimal gives the exact form of an operand whose other side is a decimal, if it has one.
func (c *checker) besideDecimal(ref graph.Ref) graph.Ref {
	if t, ok := c.twins[ref.Node]; ok {
		return t.build()
	}
	return c.asDecimal(ref)
}
