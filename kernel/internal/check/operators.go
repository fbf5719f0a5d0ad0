package check

import (
	"github.com/pdrun/pdrun/kernel/internal/adapt"
	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/library"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// maxTerms bounds the terms carried through module parameters, where they can double at each call.
const maxTerms = 1024

// These give the end of the name of an operator's function.
var (
	arithmetic  = map[string]string{"+": "add", "-": "sub", "*": "mul", "/": "div", "%": "mod"}
	bitwise     = map[string]string{"&": "and", "|": "or", "^": "xor", "<<": "shl", ">>": "shr"}
	comparisons = map[string]string{"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
	logical     = map[string]string{"&&": "and", "||": "or"}
)

// selectAny is the conditional for the types that have no select function.
var selectAny = &fn.Decl{Name: "if", Sig: "(a: any, b: any, cond: u64) -> any", Body: fn.General(func(r *fn.Row) error {
	return r.Set(0, r.Arg(int(value.Bit(r.Word(2) == 0))))
})}

// kind is the type by which an operator picks its function.
func (o operand) kind() value.Type {
	if t := o.ref.Type(); !o.guessed || !fitsU64(t) {
		return t
	}
	return value.U64
}

func fitsU64(t value.Type) bool { return adapt.InGraph(t, value.U64) }

func (c *checker) builtin(name string, at diag.Pos, args ...graph.Ref) graph.Ref {
	return c.apply(library.Lookup(name), at, args...)
}

func (c *checker) unary(e *env, x *syntax.Unary) graph.Ref {
	ref := c.expr(e, x.Operand).ref
	if x.Op == "!" {
		return c.builtin("u64_not", x.Pos, ref)
	}
	return c.builtin("f64_sub", x.Pos, c.literal(value.OfF64(0)), ref)
}

func (c *checker) binary(op string, at diag.Pos, l, r operand) graph.Ref {
	if !l.ref.OK() || !r.ref.OK() {
		return graph.Ref{}
	}
	a, b := l.kind(), r.kind()
	if c.Stanza && exact[op] != nil && (a == value.Dyn || b == value.Dyn) && a != value.Str && b != value.Str {
		return c.apply(computeDynamic(op), at, l.ref, r.ref)
	}
	if c.Stanza && arithmetic[op] != "" && (a == value.Dyn && b == value.U64 || a == value.U64 && b == value.Dyn) {
		a, b = value.U64, value.U64 // A captured id would lose digits as a float.
	}
	text := a == value.Str || b == value.Str
	var name string
	switch {
	case logical[op] != "":
		zero := operand{ref: c.literal(value.OfU64(0))}
		return c.builtin("u64_"+logical[op], at, c.binary("!=", at, l, zero), c.binary("!=", at, r, zero))
	case c.Stanza && comparisons[op] != "" && (a == value.Dyn || b == value.Dyn):
		return c.apply(compareDynamic(op), at, l.ref, r.ref)
	case text && (op == "==" || op == "!="):
		name = "str_" + comparisons[op]
		c.refuseText(at, l.ref, r.ref)
	case text:
		return c.fail(at.Errorf("%w: '%s' does not apply to strings", value.ErrTypeMismatch, op))
	case op == "**":
		name = "pow"
	case bitwise[op] != "":
		name = "u64_" + bitwise[op]
	case arithmetic[op] != "" && a == value.U64 && b == value.U64:
		name = "u64_" + arithmetic[op]
	case arithmetic[op] != "":
		name = "f64_" + arithmetic[op]
	case a.IsFloat() || b.IsFloat():
		name = "f64_" + comparisons[op]
	case isWhole(a) && isWhole(b) && (!fitsU64(a) || !fitsU64(b)):
		return c.apply(compareIntegers(op, a, b), at, l.ref, r.ref)
	default:
		name = "u64_" + comparisons[op]
	}
	return c.builtin(name, at, l.ref, r.ref)
}

// sum checks a whole tree of "+" at once, because one string among its terms makes it a concatenation of them all.
func (c *checker) sum(e *env, x *syntax.Binary) operand {
	leaves := c.leaves(e, x, nil)
	var terms []graph.Ref
	text := false
	for _, leaf := range leaves {
		if !leaf.ref.OK() {
			return operand{}
		}
		text = text || leaf.ref.Type() == value.Str
		if leaf.terms != nil && len(terms)+len(leaf.terms) <= maxTerms {
			terms = append(terms, leaf.terms...)
		} else {
			terms = append(terms, leaf.ref)
		}
	}
	if text {
		return operand{ref: c.builtin("str_concat", x.Pos, terms...)}
	}
	return operand{ref: c.add(x, &leaves).ref, terms: terms}
}

func asSum(x syntax.Expr) *syntax.Binary {
	if b, ok := x.(*syntax.Binary); ok && b.Op == "+" {
		return b
	}
	return nil
}

func (c *checker) leaves(e *env, x syntax.Expr, leaves []operand) []operand {
	b := asSum(x)
	if b == nil {
		return append(leaves, c.expr(e, x))
	}
	c.enter(x)
	defer c.leave()
	return c.leaves(e, b.Right, c.leaves(e, b.Left, leaves))
}

// add builds a numeric sum in the shape of its tree, taking its operands from the front of leaves.
func (c *checker) add(x syntax.Expr, leaves *[]operand) operand {
	if b := asSum(x); b != nil {
		return operand{ref: c.binary("+", b.Pos, c.add(b.Left, leaves), c.add(b.Right, leaves))}
	}
	leaf := (*leaves)[0]
	*leaves = (*leaves)[1:]
	return leaf
}

func (c *checker) conditional(e *env, x *syntax.Call) graph.Ref {
	if len(x.Args) != 3 {
		return c.fail(x.Errorf("'if' takes 3 arguments (condition, then, else), not %d", len(x.Args)))
	}
	test := argument{c.expr(e, x.Args[0].Value).ref, x.Args[0].Value.Position()}
	c.refuseConversion(e, test, value.U64)
	cond := c.connect(test.ref, value.U64, test.at)
	l, r := c.passed(e, x.Args[1].Value), c.passed(e, x.Args[2].Value)
	if valid(cond, l, r) == nil {
		return graph.Ref{}
	}
	switch a, b := l.Type(), r.Type(); {
	case a == value.Str || b == value.Str:
		c.refuseText(x.Pos, l, r)
		return c.builtin("select_str", x.Pos, cond, l, r)
	case a == value.F64 || b == value.F64:
		return c.builtin("select_f64", x.Pos, cond, l, r)
	case a == b && a != value.Dyn && !fitsU64(a):
		return c.apply(selectAny, x.Pos, l, r, cond)
	default:
		return c.builtin("select_u64", x.Pos, cond, l, r)
	}
}
