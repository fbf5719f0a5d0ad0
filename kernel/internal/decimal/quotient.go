package decimal

import (
	"cmp"
	"math"
	"math/big"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Divide gives a / b or a % b for two numbers. It is an integer if both are, and otherwise an f64, unless an operand is
// too long for one and the result can be exact. As everywhere in the language, a divisor of 0 gives 0.
func Divide(op byte, a, b value.Value) (value.Value, error) {
	if a.Type == value.U64 && b.Type == value.U64 {
		switch {
		case b.Word == 0:
			return b, nil
		case op == '/':
			return value.OfU64(a.Word / b.Word), nil
		default:
			return value.OfU64(a.Word % b.Word), nil
		}
	}
	if isInteger(a) && isInteger(b) {
		var x, y Number
		if err := cmp.Or(x.set(a), y.set(b)); err != nil || y.units.Sign() == 0 {
			return value.OfU64(0), err
		}
		if _, rest := x.units.QuoRem(&x.units, &y.units, new(big.Int)); op == '%' {
			x.units.Set(rest)
		}
		return x.Value(), nil
	}
	switch x, y := nearest(a), nearest(b); {
	case y == 0:
		return value.OfF64(0), nil
	case (IsLong(a) || IsLong(b)) && Applies(a, b):
		return divideLong(op, a, b)
	case op == '/':
		return value.OfF64(x / y), nil
	default:
		return value.OfF64(math.Mod(x, y)), nil
	}
}

func divideLong(op byte, a, b value.Value) (value.Value, error) {
	var x, y Number
	if err := cmp.Or(x.set(a), y.set(b)); err != nil {
		return value.Value{}, err
	}
	if x.align(&y); op == '%' {
		x.units.Rem(&x.units, &y.units)
		return x.Value(), nil
	}
	quotient := new(big.Rat).SetFrac(&x.units, &y.units)
	if decimals, ends := quotient.FloatPrec(); ends {
		return Value(quotient.FloatString(max(decimals, 1))), nil
	}
	f, _ := quotient.Float64()
	return value.OfF64(f), nil
}

func isInteger(v value.Value) bool { return v.Type.IsInteger() || IsText(v) && !HasFraction(v) }

func nearest(v value.Value) float64 {
	if v = Float(v); v.Type.IsFloat() {
		return v.Float()
	}
	x, _ := v.BigInt().Float64()
	return x
}
