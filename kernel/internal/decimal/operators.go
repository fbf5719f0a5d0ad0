package decimal

import (
	"cmp"
	"math/big"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Applies reports whether both values are numbers, and at least one is held as text. A float then stands for the digits
// that it shows.
func Applies(a, b value.Value) bool {
	return IsText(a) && (IsText(b) || isFinite(b)) || IsText(b) && isFinite(a)
}

func isFinite(v value.Value) bool {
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
	var one Number
	one.units.SetInt64(1)
	one.widen(n.scale)
	return append(dst, new(big.Rat).SetFrac(&n.units, &one.units).FloatString(decimals)...)
}
