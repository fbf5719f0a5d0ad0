package check

import (
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

const nullName = "null"

// ifNull chooses by whether a value is None. As a choice, it runs on masks.
var ifNull = &fn.Decl{
	Name: "is_null", Unnamed: true, Sig: "(input: any, absent: u64, present: u64) -> u64", Truth: true, Traits: fn.SeesNone | fn.NeverNone,
	Choice: fn.ChooseBy(func(v value.Value) int { return 2 - int(value.Bit(v.IsNone())) }),
	Body: fn.General(func(r *fn.Row) error {
		r.SetWord(0, r.Word(2-int(value.Bit(r.Arg(0).IsNone()))))
		return nil
	}),
}

// null is None as a literal of a type. It is a dyn until its place gives it another.
func (c *checker) null(t value.Type) graph.Ref {
	return c.graph.Add(&graph.Node{Kind: graph.Literal, Types: []value.Type{t}, Values: []value.Value{{}}, Wire: c.wire}).Result()
}

// isNull reports whether a result is the word null, which has no type yet.
func (c *checker) isNull(ref graph.Ref) bool { return c.nulls[ref.Node] }

func (c *checker) nullLiteral() graph.Ref {
	ref := c.null(value.Dyn)
	c.nulls[ref.Node] = true
	return ref
}

// nullArm is the conditional of which an arm is null. It has the type of the other.
func (c *checker) nullArm(at diag.Pos, cond, then, otherwise graph.Ref) graph.Ref {
	switch {
	case c.isNull(then) && c.isNull(otherwise):
		return then
	case c.isNull(then):
		return likeArm(c.apply(selectAny, at, cond, c.null(otherwise.Type()), otherwise), otherwise)
	default:
		return likeArm(c.apply(selectAny, at, cond, then, c.null(then.Type())), then)
	}
}

func likeArm(choice, arm graph.Ref) graph.Ref { return chosenNumeral(truthOf(choice, arm), arm) }

// compared is an operator, of which "==" and "!=" test for null if that is an operand.
func (c *checker) compared(x *syntax.Binary, l, r operand) graph.Ref {
	switch {
	case x.Op != "==" && x.Op != "!=", !c.isNull(l.ref) && !c.isNull(r.ref):
		return c.binary(x.Op, x.Pos, l, r)
	case c.isNull(l.ref):
		l = r
	}
	return c.apply(ifNull, x.Pos, l.ref, c.literal(value.OfU64(value.Bit(x.Op == "=="))), c.literal(value.OfU64(value.Bit(x.Op == "!="))))
}

// nullIsCoordinate reports whether a program with no input statement makes sense only if null is a name like any other,
// since it computes with null.
func (c *checker) nullIsCoordinate() bool {
	if len(c.nulls) == 0 || c.draws {
		return false
	}
	return slices.ContainsFunc(c.graph.Nodes, func(n *graph.Node) bool {
		needed, _ := n.Split()
		return n.Traits&fn.SeesNone == 0 && slices.ContainsFunc(needed, c.isNull)
	})
}
