package textplan

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/adapt"
	"github.com/pdrun/pdrun/kernel/internal/decimal"
	"github.com/pdrun/pdrun/kernel/internal/jsontext"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// needsNumber reports whether the format has decimals or a radix that a value of type t cannot take as it is.
func (f *Format) needsNumber(t value.Type) bool {
	return f.Fixed && !t.IsInteger() && !t.IsFloat() && !t.IsDecimal() || f.Radix != 0 && !isIntegerWord(t)
}

// number gives v as a number that the format applies to. None and null stay as they are.
func (f *Format) number(v value.Value) (value.Value, error) {
	if v.IsNone() || v.Type == value.JSON && v.Span == "null" {
		return v, nil
	}
	n := v
	if isText(v.Type) {
		n = spelledNumber(v)
	}
	switch {
	case !f.needsNumber(n.Type), f.Fixed && decimal.HasFraction(n):
		return n, nil
	case f.Fixed && decimal.IsText(n):
		return value.Value{Type: value.JSON, Span: n.Span + ".0"}, nil
	case f.Fixed:
		return v, fmt.Errorf("the format .%d takes a number, not the %s %.40q", f.Decimals, v.Type, v.String())
	case n.Type.IsFloat() && n.Float() == math.Trunc(n.Float()) && math.Abs(n.Float()) < 0x1p63:
		return value.OfI64(int64(n.Float())), nil
	case v.Type.IsFloat():
		return v, nil // A fraction has no digits in another radix. Its point or exponent shows that it is decimal.
	default:
		return v, fmt.Errorf("the format %c takes a whole number of up to 64 bits, not the %s %.40q", f.Radix, v.Type, v.String())
	}
}

// spelledNumber reads text or json as a number that keeps its digits, or gives it back.
func spelledNumber(v value.Value) value.Value {
	text := strings.TrimSpace(v.Span)
	if v.Type == value.JSON {
		text = strings.Trim(text, `"`)
	}
	if text != "" && jsontext.IsNumber(text) && json.Valid(value.Raw(text)) {
		return decimal.Value(text)
	}
	for _, t := range [...]value.Type{value.U64, value.I64, value.F64} { // JSON has no 007, +5 or .5.
		if n, err := adapt.Convert(value.OfStr(text), t); err == nil {
			return n
		}
	}
	return v
}
