package adapt

import (
	"errors"
	"math"
	"math/big"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

var errInexact = errors.New("it would not keep its value")

// Exact is Convert for a value that is written to a wire. It refuses a conversion that gives another number, as 2.5 to
// an integer, 2 to a bool and 2^53+1 to a float do. A narrow float holds any number that it shows with the same digits,
// such as 0.1.
func Exact(v value.Value, to value.Type) (value.Value, error) {
	out, err := Convert(v, to)
	if err == nil && out.Type != v.Type && !keeps(v, out) {
		return value.Value{}, mismatch(v, to, errInexact)
	}
	return out, err
}

// Whole is Convert, but never drops a fraction.
func Whole(v value.Value, to value.Type) (value.Value, error) {
	if to.IsInteger() || to.Elem().IsInteger() {
		return Exact(v, to)
	}
	return Convert(v, to)
}

// keeps reports whether out, which Convert made of v, has the same numbers.
func keeps(v, out value.Value) bool {
	switch from, to := v.Type, out.Type; {
	case from.IsLogical() || to.IsLogical():
		return keepsLogical(v, out)
	case from == value.Bytes:
		return to != value.Bool || v.Span[0] <= 1
	case isText(from):
		return keepsText(v, out)
	case from.IsVector() && to.IsVector():
		for i := range v.Len() {
			if !sameNumber(v.At(i), out.At(i)) {
				return false
			}
		}
		return true
	default:
		return !isScalar(to) || sameNumber(v, out)
	}
}

// keepsText holds text that became floats to the integers that it spells, or else to the nearest f64s. Parsing refuses
// all other losses itself.
func keepsText(text, out value.Value) bool {
	integers, floats := value.I128, value.F64
	switch {
	case out.Type.IsVector() && out.Type.Elem().IsFloat():
		integers, floats = value.VecI64, value.VecF64
	case !out.Type.IsFloat():
		return true
	case math.IsInf(out.Float(), 0):
		return !strings.ContainsAny(text.Span, "0123456789")
	}
	spelt, err := Convert(text, integers)
	if err != nil {
		spelt, err = Convert(text, floats)
	}
	return err == nil && keeps(spelt, out)
}

// sameNumber compares a scalar with the scalar that it was converted to.
func sameNumber(v, out value.Value) bool {
	switch from, to := v.Type, out.Type; {
	case !from.IsFloat() && to.IsInteger() || from == value.Bool: // The conversion has checked the range.
		return true
	case from.IsFloat() && to.IsFloat():
		return v.Float() == out.Float() || v.Shown() == out.Shown() || math.IsNaN(v.Float())
	case from.IsFloat() && to.IsInteger():
		return v.Float() == math.Trunc(v.Float())
	case from.IsFloat():
		return v.Float() == float64(out.Word)
	case from.IsWord() && to == value.Bool:
		return v.Word == out.Word
	case to == value.Bool:
		return v.BigInt().Cmp(out.BigInt()) == 0
	case from.IsWord():
		back, err := floatToWord(out.Float(), from)
		return err == nil && back == v.Word
	default:
		return new(big.Float).SetInt(v.BigInt()).Cmp(big.NewFloat(out.Float())) == 0
	}
}
