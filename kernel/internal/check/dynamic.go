package check

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"regexp"

	"github.com/pdrun/pdrun/kernel/internal/adapt"
	"github.com/pdrun/pdrun/kernel/internal/decimal"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// compareDynamic declares a comparison that goes by the types that its operands have when it runs. Numbers compare
// exactly, and anything else by its text. Against a float wire, which has lost its further digits, a decimal counts as a float.
// Text in a dyn is read as a number beside one, since some servers send nothing but text.
func compareDynamic(op string, left, right value.Type) *fn.Decl {
	holds, floats := orders[op], left.IsFloat() || right.IsFloat()
	equality, read := op == "==" || op == "!=", decimal.Read
	if equality {
		read = unlessCode
	}
	return &fn.Decl{Name: "dyn_" + comparisons[op], Unnamed: true, Sig: "(a: any, b: any) -> u64", Truth: true, Body: fn.General(func(r *fn.Row) error {
		a, b := r.Arg(0), r.Arg(1)
		if order, ok := adapt.Order(a, b); ok && !floats {
			r.SetWord(0, holds[1+order])
			return nil
		}
		switch a, b = decimal.Spelled(a), decimal.Spelled(b); {
		case left == value.Dyn && right == value.Dyn && !equality: // Only numbers have an order.
			a, b = read(a), read(b)
		case left == value.Dyn && (isNumber(b) || decimal.IsText(b)):
			a = read(a)
		case right == value.Dyn && (isNumber(a) || decimal.IsText(a)):
			b = read(b)
		}
		if floats {
			a, b = decimal.Float(a), decimal.Float(b)
		}
		if a.Type == value.U64 && b.Type == value.U64 {
			r.SetWord(0, holds[1+cmp.Compare(a.Word, b.Word)])
			return nil
		}
		if decimal.Applies(a, b) {
			order, err := decimal.Compare(a, b)
			r.SetWord(0, holds[1+order])
			return err
		}
		x, y := number(a), number(b)
		switch {
		case x != nil && y != nil:
			r.SetWord(0, holds[1+x.Cmp(y)])
		case equality:
			r.SetWord(0, holds[1+cmp.Compare(a.String(), b.String())])
		default:
			return inapplicable(op, a.Type, b.Type)
		}
		return nil
	})}
}

// code matches digits that a number would write without their first zeros, as a postcode may be.
var code = regexp.MustCompile(`^0+[1-9]\d*$`)

func unlessCode(v value.Value) value.Value {
	if v.Type == value.Str && code.MatchString(v.Span) {
		return v
	}
	return decimal.Read(v)
}

// exact has the operators under which integers stay integers, whatever their signs.
var exact = map[string]func(z, x, y *big.Float) *big.Float{"+": (*big.Float).Add, "-": (*big.Float).Sub, "*": (*big.Float).Mul}

// computeDynamic declares arithmetic on a dyn. Integers give a u64, or an i64 below zero; decimals are exact, but a
// float wire with another float gives an f64.
func computeDynamic(op string, floats bool) *fn.Decl {
	return &fn.Decl{Name: "dyn_" + arithmetic[op], Unnamed: true, Sig: "(a: any, b: any) -> dyn", Body: fn.General(func(r *fn.Row) error {
		if word, ok := computeWords(op[0], r.Arg(0), r.Arg(1)); ok {
			return r.Set(0, value.OfU64(word))
		}
		if r.Arg(0).Type.IsTime() || r.Arg(1).Type.IsTime() {
			return applyToTimes(op, r)
		}
		a, errA := digits(r.Arg(0))
		b, errB := digits(r.Arg(1))
		if err := cmp.Or(errA, errB); err != nil {
			return err
		}
		compute := decimal.Compute
		if exact[op] == nil {
			compute = decimal.Divide
		}
		decimals := !floats && (a.Type.IsFloat() || b.Type.IsFloat()) && decimal.IsFinite(a) && decimal.IsFinite(b)
		if decimals || decimal.Applies(a, b) || exact[op] == nil && isNumber(a) && isNumber(b) {
			v, err := compute(op[0], a, b)
			return cmp.Or(err, r.Set(0, v))
		}
		x, y := number(a), number(b)
		if exact[op] == nil || x == nil || y == nil || x.IsInf() || y.IsInf() {
			return fmt.Errorf("%w: '%s' needs finite numbers, and has %s and %s", value.ErrTypeMismatch, op, a.Type, b.Type)
		}
		z := exact[op](new(big.Float).SetPrec(256), x, y)
		if a.Type.IsFloat() || b.Type.IsFloat() {
			f, _ := z.Float64()
			return r.Set(0, value.OfF64(f))
		}
		switch n, _ := z.Int(nil); {
		case n.IsUint64():
			return r.Set(0, value.OfU64(n.Uint64()))
		case n.IsInt64():
			return r.Set(0, value.OfI64(n.Int64()))
		default:
			return fmt.Errorf("the result of '%s' does not fit in 64 bits", op)
		}
	})}
}

// computeWords is the usual case, which allocates nothing: two u64s whose sum, difference or product is one too.
func computeWords(op byte, a, b value.Value) (word uint64, ok bool) {
	overflow := uint64(1)
	switch {
	case a.Type != value.U64 || b.Type != value.U64:
	case op == '+':
		word, overflow = bits.Add64(a.Word, b.Word, 0)
	case op == '-':
		word, overflow = bits.Sub64(a.Word, b.Word, 0)
	case op == '*':
		overflow, word = bits.Mul64(a.Word, b.Word)
	}
	return word, overflow == 0
}

// digits reads text as a number, since servers often send money or a large id as a string.
func digits(v value.Value) (value.Value, error) {
	if v = decimal.Read(decimal.Spelled(v)); v.Type == value.Str {
		return adapt.Convert(v, value.U64)
	}
	return v, nil
}

func isNumber(v value.Value) bool { return isWhole(v.Type) || v.Type.IsFloat() }

// wholeDynamic refuses a fraction, which the conversion to a shared integer would cut off.
var wholeDynamic = &fn.Decl{Name: "dyn_whole", Unnamed: true, Sig: "(input: any) -> dyn", Body: fn.General(func(r *fn.Row) error {
	v := r.Arg(0)
	if v.Type.IsFloat() && v.Float() != math.Trunc(v.Float()) || int64(v.Word)%value.Pow10(v.Type.Scale()) != 0 {
		return fmt.Errorf("%w: the shared wire is an integer, and cannot take %s", value.ErrTypeMismatch, v)
	}
	return r.Set(0, v)
})}

func number(v value.Value) *big.Float {
	switch {
	case isWhole(v.Type):
		return new(big.Float).SetInt(v.BigInt())
	case v.Type.IsFloat() && !math.IsNaN(v.Float()):
		return big.NewFloat(v.Float())
	default:
		return nil
	}
}
