package check

import (
	"github.com/pdrun/pdrun/kernel/internal/adapt"
	"github.com/pdrun/pdrun/kernel/internal/decimal"
	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/library"
	"github.com/pdrun/pdrun/kernel/internal/library/arith"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// These give the end of the name of an operator's function.
var (
	arithmetic  = map[string]string{"+": "add", "-": "sub", "*": "mul", "/": "div", "%": "mod"}
	bitwise     = map[string]string{"&": "and", "|": "or", "^": "xor", "<<": "shl", ">>": "shr"}
	comparisons = map[string]string{"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
)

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

// signedPair reports whether two types are integers whose "+", "-" and "*" are exact, with a signed result. A narrow
// unsigned type counts too, so that neither a large product nor a later "/" changes its value unseen.
func signedPair(a, b value.Type) bool {
	fitsSigned := func(t value.Type) bool { return t.IsSigned() || t.IsUnsigned() && t.Size() < value.U64.Size() }
	return isWhole(a) && isWhole(b) && (fitsSigned(a) || fitsSigned(b))
}

// signedResult is the type of what is computed from a signedPair.
func signedResult(a, b value.Type) value.Type {
	if a.IsWord() && b.IsWord() {
		return value.I64
	}
	return value.I128
}

// signedBeside reads a negated whole number, which by itself is a float, as an i64 if the other operand is signed.
func (c *checker) signedBeside(o operand, other value.Type) operand {
	if o.negated.Type == value.U64 && o.negated.Word <= 1<<63 && other.IsSigned() {
		return operand{ref: c.literal(value.OfI64(int64(-o.negated.Word)))}
	}
	return o
}

func (c *checker) unary(e *env, x *syntax.Unary) operand {
	o := c.expr(e, x.Operand)
	switch o.ref = c.asNumber(o.ref); {
	case x.Op == "!":
		return operand{ref: c.not(o, x)}
	case o.ref.OK() && o.ref.Type().IsDecimal():
		return operand{ref: c.negateDecimal(o.ref, x.Pos)}
	case isDyn(o.ref): // It would lose digits as a float.
		return operand{ref: c.binary("-", x.Pos, operand{ref: c.literal(value.OfU64(0))}, o)}
	case o.ref.OK() && o.ref.Type().IsSigned():
		return operand{ref: c.binary("*", x.Pos, o, operand{ref: c.literal(value.OfI64(-1))})}
	}
	result := operand{ref: c.builtin("f64_sub", x.Pos, c.literal(value.OfF64(0)), o.ref)}
	if v := digitsOf(o.ref); !v.IsNone() && result.ref.OK() {
		result.ref.Node.Digits, _ = decimal.Compute('-', value.OfU64(0), v) // Infinity has no digits.
	} else if result.ref.OK() && o.ref.Type() == value.F64 {
		c.twinOperator(result.ref, "-", x.Pos, c.literal(value.OfU64(0)), o.ref)
	}
	if literal, ok := x.Operand.(*syntax.Literal); ok && result.ref.OK() {
		result.negated = literal.Value
	}
	return result
}

// binary builds an operator. Sums of integers and of texts are not built here, but as runs.
func (c *checker) binary(op string, at diag.Pos, l, r operand) graph.Ref {
	if !l.ref.OK() || !r.ref.OK() {
		return graph.Ref{}
	}
	if ref, ok := c.logicalOperator(op, at, l.ref, r.ref); ok {
		return ref
	}
	l.ref, r.ref = c.numeralBeside(op, at, l.ref, r.ref), c.numeralBeside(op, at, r.ref, l.ref)
	l, r = c.signedBeside(l, r.kind()), c.signedBeside(r, l.kind())
	if (exact[op] != nil || comparisons[op] != "") && (isDyn(l.ref) || isDyn(r.ref)) {
		l.ref, r.ref = c.asWritten(l.ref, at), c.asWritten(r.ref, at)
	}
	a, b := l.kind(), r.kind()
	// A dyn divides as it is typed when it runs if the other side is an integer, and otherwise as a float.
	dynamic := exact[op] != nil || arithmetic[op] != "" && (a == value.U64 || b == value.U64 || op == "%" && (a.IsDecimal() || b.IsDecimal()))
	if dynamic && (a == value.Dyn || b == value.Dyn) && a != value.Str && b != value.Str {
		return c.apply(computeDynamic(op, a.IsFloat() || b.IsFloat()), at, l.ref, r.ref)
	}
	text := a == value.Str || b == value.Str
	var name string
	switch {
	case comparisons[op] != "" && (a == value.Dyn || b == value.Dyn):
		return c.apply(compareDynamic(op, a, b), at, l.ref, r.ref)
	case text && (op == "==" || op == "!="):
		name = "str_" + comparisons[op]
		c.refuseText(at, l.ref, r.ref)
	case text:
		return c.fail(at.Errorf("%w: '%s' does not apply to strings", value.ErrTypeMismatch, op))
	case op == "**":
		name = "pow"
	case op == "&" || op == "|" || op == "^":
		return truthOf(c.builtin("u64_"+bitwise[op], at, l.ref, r.ref), l.ref, r.ref)
	case bitwise[op] != "":
		name = "u64_" + bitwise[op]
	case exact[op] != nil && signedPair(a, b) && signedResult(a, b) == value.I128:
		return c.apply(arith.Wide(op, value.I128), at, l.ref, r.ref)
	case exact[op] != nil && isWhole(a) && isWhole(b) && (a == value.U128 || b == value.U128):
		return c.apply(arith.Wide(op, value.U128), at, l.ref, r.ref)
	case op == "*" && signedPair(a, b):
		return c.apply(arith.SignedProduct(a, b), at, l.ref, r.ref)
	case op == "%" && isWhole(a) && isWhole(b) && a.IsWord() && b.IsWord() && (a != value.U64 || b != value.U64):
		return c.apply(arith.FloatRemainder(a, b), at, l.ref, r.ref)
	case arithmetic[op] != "" && a == value.U64 && b == value.U64:
		name = "u64_" + arithmetic[op]
	case exact[op] != nil:
		return c.twinOperator(c.builtin("f64_"+arithmetic[op], at, l.ref, r.ref), op, at, l.ref, r.ref)
	case arithmetic[op] != "":
		if name = "f64_" + arithmetic[op]; op == "%" { // The remainder lies in the digits that a float drops.
			l.ref, r.ref = c.short(l.ref, at), c.short(r.ref, at)
		}
	case a.IsFloat() || b.IsFloat():
		name = "f64_" + comparisons[op]
	case isWhole(a) && isWhole(b) && (!fitsU64(a) || !fitsU64(b)):
		return c.apply(compareIntegers(op, a, b), at, l.ref, r.ref)
	default:
		name = "u64_" + comparisons[op]
	}
	return c.builtin(name, at, l.ref, r.ref)
}
