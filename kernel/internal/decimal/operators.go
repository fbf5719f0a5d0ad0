package decimal

import (
	"cmp"
	"math/big"
	"regexp"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Applies reports whether both values are numbers, and at least one is held as text. A float then stands for the digits
// that it shows.
func Applies(a, b value.Value) bool {
	return IsText(a) && (IsText(b) || IsFinite(b)) || IsText(b) && IsFinite(a)
}

// IsFinite reports whether v is an integer or a finite float.
func IsFinite(v value.Value) bool {
	return v.Type.IsInteger() || v.Type.IsFloat() && value.IsFinite(v.Float())
}

func (n *Number) set(v value.Value) error {
	if v.Type == value.F16 || v.Type == value.F32 {
		return n.Parse(value.View(value.AppendFloat(nil, v.Float(), 32)))
	}
	return n.Parse(v.String())
}

// Compare gives -1, 0 or 1 as a is below, equal to or above b.
func Compare(a, b value.Value) (int, error) {
	var x, y Number
	if err := cmp.Or(x.set(a), y.set(b)); err != nil {
		return 0, err
	}
	return x.Cmp(&y), nil
}

// Compute gives a + b, a - b or a * b exactly.
func Compute(op byte, a, b value.Value) (value.Value, error) {
	var x, y Number
	if err := cmp.Or(x.set(a), y.set(b)); err != nil {
		return value.Value{}, err
	}
	x.Apply(op, &y)
	return x.Value(), nil
}

// AppendFixed appends the text of a number with so many decimals. One too long to round is appended as it is.
func AppendFixed(dst []byte, text string, decimals int) []byte {
	var n Number
	if n.Parse(text) != nil {
		return append(dst, text...)
	}
	return append(dst, n.fraction().FloatString(decimals)...)
}

var plainNumber = regexp.MustCompile(`^[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?$`)

// Read gives text that spells a number as that number, with every digit, and any other value as it is.
func Read(v value.Value) value.Value {
	var n Number
	if v.Type != value.Str || !plainNumber.MatchString(v.Span) || n.Parse(v.Span) != nil {
		return v
	}
	return n.Value()
}

// IsLong reports whether v is a number with more digits than a float shows.
func IsLong(v value.Value) bool {
	if !IsText(v) && !v.Type.IsInteger() && !v.Type.IsDecimal() {
		return false
	}
	order, err := Compare(v, value.OfF64(nearest(v)))
	return order != 0 || err != nil
}

// Fraction gives a finite number exactly.
func Fraction(v value.Value) (*big.Rat, error) {
	var n Number
	err := n.set(v)
	return n.fraction(), err
}

func (n *Number) fraction() *big.Rat {
	var one Number
	one.units.SetInt64(1)
	one.widen(n.scale)
	return new(big.Rat).SetFrac(&n.units, &one.units)
}
