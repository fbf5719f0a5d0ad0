package adapt

import (
	"cmp"

	"github.com/pdrun/pdrun/kernel/internal/decimal"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Order compares a time, a decimal or a uuid with another of its kind, or with text that spells one. It declines any other pair.
func Order(a, b value.Value) (order int, ok bool) {
	if !a.Type.IsLogical() && b.Type.IsLogical() {
		order, ok = Order(b, a)
		return -order, ok
	}
	switch t := a.Type; {
	case t.IsDecimal() && (isNumeric(b.Type) || isText(b.Type)):
		order, err := decimal.Compare(a, decimal.Read(b))
		return order, err == nil
	case t.IsTime() && (b.Type.IsTime() || isText(b.Type) && !decimal.IsText(b)):
		x, _ := toMicros(a)
		y, err := toMicros(b)
		return cmp.Compare(x, y), err == nil
	case t == value.UUID:
		b, err := Convert(b, t)
		return cmp.Compare(a.Span, b.Span), err == nil
	}
	return 0, false
}
