package check

import (
	"fmt"
	"math"
	"math/big"

	"github.com/pdrun/pdrun/kernel/internal/decimal"
	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// A dyn, such as a capture or a numeral, may have more digits than a float shows. This file keeps those digits where such a
// number meets a literal or a function of floats.

// number makes a literal that, if it is a float, remembers how it was written.
func (c *checker) number(x *syntax.Literal) graph.Ref {
	ref := c.literal(x.Value)
	ref.Node.Numeral = x.Numeral
	if x.Value.Type == value.F64 {
		ref.Node.Digits = x.Value
		if v := decimal.Read(value.OfStr(x.Text)); decimal.HasFraction(v) || decimal.IsLong(v) {
			ref.Node.Digits = v
		}
	}
	return ref
}

// digitsOf gives the number that was written for a float literal or param, or None.
func digitsOf(ref graph.Ref) value.Value {
	switch n := ref.Node; {
	case !ref.OK() || ref.Type() != value.F64:
		return value.Value{}
	case !n.Digits.IsNone():
		return n.Digits
	case n.Kind == graph.Outer && len(n.Values) > 0:
		return n.Values[0]
	}
	return value.Value{}
}

// asWritten gives a float literal or param as a dyn with the digits that were written, and any other result as it is.
func (c *checker) asWritten(ref graph.Ref, at diag.Pos) graph.Ref {
	if v := digitsOf(ref); !v.IsNone() {
		return c.coerce(c.literalFrom(v, ref), value.Dyn, at)
	}
	return ref
}

var isLong = &fn.Decl{Name: "dyn_long", Unnamed: true, Sig: "(input: any) -> u64", Body: fn.General(func(r *fn.Row) error {
	r.SetWord(0, value.Bit(decimal.IsLong(decimal.Read(r.Arg(0)))))
	return nil
})}

var refuseLong = &fn.Decl{Name: "dyn_short", Unnamed: true, Sig: "(input: any) -> dyn", Body: fn.General(func(r *fn.Row) error {
	if decimal.IsLong(decimal.Read(r.Arg(0))) {
		return fmt.Errorf("%w: the number has more digits than an f64 shows; write 'as f64' after it to accept the rounding", value.ErrTypeMismatch)
	}
	return r.Set(0, r.Arg(0))
})}

var formatLong = &fn.Decl{Name: "dyn_format", Unnamed: true, Sig: "(input: any, precision: u64 = 2) -> str", Body: fn.General(func(r *fn.Row) error {
	if r.Word(1) > value.MaxSize {
		return value.ErrTooLarge
	}
	return r.SetSpan(0, decimal.AppendFixed(r.Buffer(0), decimal.Read(r.Arg(0)).String(), int(r.Word(1))))
})}

// roundLong declares a rounding to a u64, which stays within that type's range. Up says whether the rest adds one.
func roundLong(up func(rest, whole *big.Int) bool) *fn.Decl {
	return &fn.Decl{Name: "dyn_round", Unnamed: true, Sig: "(input: any) -> u64", Body: fn.General(func(r *fn.Row) error {
		x, err := decimal.Fraction(decimal.Read(r.Arg(0)))
		n, rest := new(big.Int).DivMod(x.Num(), x.Denom(), new(big.Int))
		if up(rest, x.Denom()) {
			n.Add(n, big.NewInt(1))
		}
		switch {
		case n.IsUint64():
			r.SetWord(0, n.Uint64())
		case n.Sign() < 0:
			r.SetWord(0, 0)
		default:
			r.SetWord(0, math.MaxUint64)
		}
		return err
	})}
}

// longForm gives what stands in for a function of the library when its first argument is too long for a float, or nil.
func longForm(name string) *fn.Decl {
	switch name {
	case "format_f64":
		return formatLong
	case "floor_to_u64", "f64_to_u64", "trunc_u64":
		return roundLong(func(_, _ *big.Int) bool { return false })
	case "ceil_to_u64":
		return roundLong(func(rest, _ *big.Int) bool { return rest.Sign() > 0 })
	case "round_to_u64", "round_u64":
		return roundLong(func(rest, whole *big.Int) bool { return rest.Lsh(rest, 1).Cmp(whole) >= 0 })
	}
	return nil
}

func isDyn(ref graph.Ref) bool { return ref.OK() && ref.Type() == value.Dyn }

// short fails when it runs if a float would round the result.
func (c *checker) short(ref graph.Ref, at diag.Pos) graph.Ref {
	if isDyn(ref) {
		return c.apply(refuseLong, at, ref)
	}
	return ref
}

// invokeUnrounded is invoke, but a number that is too long for an f64 parameter gets the exact result or an error.
func (c *checker) invokeUnrounded(decl *fn.Decl, at diag.Pos, args []argument) graph.Ref {
	if ref, ok := c.logicalExtreme(decl, at, args); ok {
		return ref
	}
	const floatDigits = 15
	if long := longForm(decl.Name); long != nil && c.Funcs[decl.Name] == nil && len(args) > 0 && isLogical(args[0].ref) {
		if t := args[0].ref.Type(); t.Precision() > floatDigits || t.IsDecimal() && long == formatLong {
			return c.invoke(long, at, args)
		}
	}
	if long := longForm(decl.Name); long != nil && c.Funcs[decl.Name] == nil && len(args) > 0 && isDyn(args[0].ref) {
		ordinary := c.invoke(decl, at, args)
		if !ordinary.OK() {
			return ordinary
		}
		return c.apply(selectAny, at, c.apply(isLong, at, args[0].ref), c.invoke(long, at, args), ordinary)
	}
	for i, a := range args {
		if p, _ := paramAt(c.signature(decl), i); p.Type == value.F64 {
			args[i].ref = c.short(a.ref, a.at)
		}
	}
	return c.invoke(decl, at, args)
}
