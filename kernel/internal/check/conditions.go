package check

import (
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/adapt"
	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/library"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/tile"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// selectAny is the conditional for the types that have no select function. Both arms have the type of its result.
var selectAny = &fn.Decl{
	Name: "if", Origin: fn.Operator, Sig: "(cond: u64, a: any, b: any) -> any", Choice: fn.IfElse(),
	Shape: func(args []value.Type, _ int) (wires, results []value.Type, err error) { return args, args[1:2], nil },
	Build: func(call *fn.Call) (fn.Body, error) { // Choosing does not depend on what a word or a span means.
		if call.Wires[1].IsWord() {
			return library.Lookup("select_u64").Body, nil
		}
		return library.Lookup("select_str").Body, nil
	},
}

// holds tests text, JSON, or a value whose type is known only when it runs, as a tile's branch does.
var holds = &fn.Decl{Name: "holds", Sig: "(input: any) -> u64", Truth: true, Body: fn.General(func(r *fn.Row) error {
	r.SetWord(0, value.Bit(tile.Holds(r.Arg(0))))
	return nil
})}

// notDynamic is "!" outside a condition, on a value whose type is known only when it runs.
var notDynamic = &fn.Decl{Name: "dyn_not", Unnamed: true, Sig: "(input: any) -> u64", Body: fn.General(func(r *fn.Row) error {
	v, err := adapt.Convert(r.Arg(0), value.U64)
	if r.SetWord(0, ^v.Word); r.Arg(0).Type == value.Bool {
		r.SetWord(0, v.Word^1)
	}
	return err
})}

// isTruth reports whether a result is a bool, or the 0 or 1 of a comparison.
func isTruth(ref graph.Ref) bool { return ref.Type() == value.Bool || ref.Node.Truth }

// isBit reports whether a result is the literal 0 or 1.
func isBit(ref graph.Ref) bool {
	v, known := ref.Literal()
	return known && v.Type == value.U64 && v.Word <= 1
}

// truthOf marks a new result as a truth if all the others are, but for a 0 or a 1 beside them.
func truthOf(ref graph.Ref, from ...graph.Ref) graph.Ref {
	if ref.OK() && slices.ContainsFunc(from, isTruth) &&
		!slices.ContainsFunc(from, func(other graph.Ref) bool { return !isTruth(other) && !isBit(other) }) {
		ref.Node.Truth = true
	}
	return ref
}

// truth gives a condition as 0 or 1.
func (c *checker) truth(o operand, at diag.Pos) graph.Ref {
	switch o.ref = c.asNumber(o.ref); {
	case !o.ref.OK() || o.ref.Node.Truth && o.ref.Type() == value.U64:
		return o.ref
	case o.ref.Type() == value.Str || o.ref.Type() == value.JSON || o.ref.Type() == value.Dyn:
		return c.apply(holds, at, o.ref)
	default:
		return c.binary("!=", at, o, operand{ref: c.literal(value.OfU64(0))})
	}
}

func (c *checker) not(o operand, x *syntax.Unary) graph.Ref {
	switch {
	case !o.ref.OK():
		return o.ref
	case x.Logical || isTruth(o.ref):
		return c.builtin("u64_eq", x.Pos, c.truth(o, x.Pos), c.literal(value.OfU64(0)))
	case o.ref.Type() == value.Dyn:
		return c.apply(notDynamic, x.Pos, o.ref)
	}
	inverted := c.builtin("u64_not", x.Pos, o.ref)
	c.inverted[inverted.Node] = inverted.OK()
	return inverted
}

// condition checks an expression that is tested for truth.
func (c *checker) condition(e *env, x syntax.Expr) operand {
	o := c.expr(e, syntax.AsCondition(x))
	if c.inverted[o.ref.Node] {
		o.ref = c.fail(x.Position().Errorf("this condition is nearly always true, since its '!' inverts all 64 bits of an integer").
			WithHint("where the wire is bound, write 'x == 0' in place of '!x'"))
	}
	return o
}

// logic makes "&&" and "||" conditionals, so that the left side can guard the right.
func (c *checker) logic(e *env, x *syntax.Binary) graph.Ref {
	l := c.truth(c.condition(e, x.Left), x.Pos)
	r := c.truth(c.condition(e, x.Right), x.Pos)
	if x.Op == "&&" {
		return truthOf(c.builtin("select_u64", x.Pos, l, r, l), l, r)
	}
	return truthOf(c.builtin("select_u64", x.Pos, l, l, r), l, r)
}

func (c *checker) conditional(e *env, x *syntax.Call) graph.Ref {
	if len(x.Args) != 3 {
		return c.fail(x.Errorf("'if' takes 3 arguments (condition, then, else), not %d", len(x.Args)))
	}
	at := x.Args[0].Value.Position()
	test := c.condition(e, x.Args[0].Value)
	test.ref = c.asNumber(test.ref)
	c.refuseConversion(e, argument{test.ref, at}, value.U64)
	if test.ref.OK() && (test.ref.Type() == value.Dyn || test.ref.Type().IsSigned()) {
		test.ref = c.truth(test, at)
	}
	cond := c.connect(test.ref, value.U64, at)
	then, otherwise := c.passed(e, x.Args[1].Value), c.passed(e, x.Args[2].Value)
	if valid(cond, then.ref, otherwise.ref) == nil {
		return graph.Ref{}
	}
	if c.isNull(then.ref) || c.isNull(otherwise.ref) {
		return c.nullArm(x.Pos, cond, then.ref, otherwise.ref)
	}
	numeral := armsNumeral(then.ref, otherwise.ref)
	then.ref, otherwise.ref = c.numeralArm(x.Pos, then.ref, otherwise.ref), c.numeralArm(x.Pos, otherwise.ref, then.ref)
	l, r := c.signedBeside(then, otherwise.ref.Type()).ref, c.signedBeside(otherwise, then.ref.Type()).ref
	as := func(t value.Type) graph.Ref {
		return c.apply(selectAny, x.Pos, cond, c.coerce(l, t, x.Pos), c.coerce(r, t, x.Pos))
	}
	switch a, b := l.Type(), r.Type(); {
	case a == value.Str || b == value.Str:
		c.refuseText(x.Pos, l, r)
		return chosenNumeral(c.builtin("select_str", x.Pos, cond, l, r), l, r)
	case a == value.Dyn || b == value.Dyn: // It may be negative, a fraction or text.
		l, r = c.asWritten(l, x.Pos), c.asWritten(r, x.Pos)
		choice := as(value.Dyn)
		if choice.OK() {
			choice.Node.Numeral = numeral
		}
		return choice
	case a.IsLogical() || b.IsLogical():
		l, r = c.alike(x.Pos, l, r)
		return c.apply(selectAny, x.Pos, cond, l, r)
	case a == value.F64 || b == value.F64:
		return c.withTwin(c.builtin("select_f64", x.Pos, cond, l, r), l, r, false, func(l, r graph.Ref) graph.Ref {
			l, r = c.alike(x.Pos, l, r)
			return c.apply(selectAny, x.Pos, cond, l, r)
		})
	case a == b && !fitsU64(a):
		return as(a)
	case signedPair(a, b) && (a.IsSigned() || b.IsSigned()):
		return as(signedResult(a, b))
	default:
		return truthOf(c.builtin("select_u64", x.Pos, cond, l, r), l, r)
	}
}
