package cql

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pdrun/pdrun/fiber/driver/internal/fail"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload/sqllex"
)

// appendConstant writes a term as CQL that can mean nothing but its value.
func (t *term) appendConstant(dst []byte, args []kernel.Value) (_ []byte, err error) {
	// Without a space, a minus sign before a negative number would start a comment, and LIMIT would join its number.
	if n := len(dst); n > 0 && (dst[n-1] == '-' || dst[n-1] == '\'' || sqllex.IsWordByte(dst[n-1])) {
		dst = append(dst, ' ')
	}
	v, whole := t.whole(args)
	switch typ := v.Type(); {
	case t.collection != noLiteral:
		return t.appendLiteralConstant(dst, args)
	case whole && v.IsNone():
		return append(dst, "null"...), nil
	case t.quoted:
	case !whole: // It is a constant within a collection.
		return t.appendText(dst, args)
	case typ == kernel.Bytes:
		return kernel.DisplayForm.Append(append(dst, "0x"...), v), nil
	case typ.IsFloat():
		return appendFloatConstant(dst, v.String()), nil
	case typ.IsInteger(), typ.IsDecimal(), typ == kernel.Bool, typ == kernel.UUID:
		return kernel.DisplayForm.Append(dst, v), nil
	case typ == kernel.StrList, typ.Elem().IsInteger(), typ.Elem().IsFloat():
		return appendListConstant(dst, v)
	}
	start := len(dst)
	dst, err = t.appendText(dst, args)
	if v.Type() == kernel.Timestamp && !t.quoted && len(dst)-start > len("2006-01-02T15:04:05.000Z") {
		return dst, t.failure(errFinerThanMillis)
	}
	return quote(dst, start, "'"), err
}

func appendFloatConstant(dst []byte, text string) []byte {
	return append(dst, strings.Replace(text, "inf", "Infinity", 1)...)
}

func appendListConstant(dst []byte, v kernel.Value) ([]byte, error) {
	dst = append(dst, '[')
	for i, item := range gjson.ParseBytes(kernel.JSONForm.Append(nil, v)).Array() {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		switch item.Type {
		case gjson.String:
			dst = quote(append(dst, item.Str...), len(dst), "'")
		case gjson.Null:
			return dst, fail.Bind(errNullItem)
		default:
			dst = append(dst, item.Raw...)
		}
	}
	return append(dst, ']'), nil
}

// isMapOfConstants reports whether text is one map, such as {'class': 'SimpleStrategy', 'replication_factor': 1}, that
// holds no code.
func isMapOfConstants(text string) bool {
	inner, opened := strings.CutPrefix(strings.TrimSpace(text), "{")
	inner, closed := strings.CutSuffix(inner, "}")
	if !opened || !closed {
		return false
	}
	for dialect := sqllex.CQL(); inner != ""; {
		t, err := dialect.Scan(inner)
		switch {
		case err != nil:
			return false
		case t.Kind == sqllex.String, t.Kind == sqllex.Blank, t.Kind == sqllex.Symbol && strings.ContainsAny(t.Text, ":,.-"):
		case t.Kind == sqllex.Word && (strings.Trim(t.Text, "0123456789") == "" || t.Text == "true" || t.Text == "false"):
		default:
			return false
		}
		inner = inner[len(t.Text):]
	}
	return true
}
