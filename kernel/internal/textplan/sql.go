package textplan

import (
	"encoding/hex"
	"math"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/jsontext"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// AppendArray appends a list of text as PostgreSQL writes an array.
func AppendArray(dst []byte, list string) []byte {
	dst = append(dst, '{')
	first := len(dst)
	var room [64]byte
	for quoted := range jsontext.Elements(list) {
		item := jsontext.AppendUnquoted(room[:0], quoted)
		if len(dst) > first {
			dst = append(dst, ',')
		}
		dst = append(dst, '"')
		for i := range len(item) {
			if item[i] == '"' || item[i] == '\\' {
				dst = append(dst, '\\')
			}
			dst = append(dst, item[i])
		}
		dst = append(dst, '"')
	}
	return append(dst, '}')
}

// appendSQL appends a value as a constant of PostgreSQL's SQL. What is quoted takes the type of its column.
func appendSQL(dst []byte, v value.Value) []byte {
	at := len(dst)
	switch t := v.Type; {
	case v.IsNone():
		return append(dst, "NULL"...)
	case t.IsFloat() && !hasNumeral(v.Float()):
		dst = Display.encode(dst, v)
	case t.IsInteger() || t.IsFloat() || t.IsDecimal() || t == value.Bool:
		return Display.encode(dst, v)
	case t == value.Bytes:
		return append(hex.AppendEncode(append(dst, "decode('"...), value.Raw(v.Span)), "', 'hex')"...)
	case t.Elem().IsInteger() || t.Elem().IsFloat():
		dst = Display.encode(dst, v)
		dst[at], dst[len(dst)-1] = '{', '}'
	case t == value.StrList:
		dst = AppendArray(dst, v.Span)
	default:
		dst = Display.encode(dst, v)
	}
	dst = enclose(dst, at, '\'')
	if text := value.View(dst[at:]); strings.Contains(text, "\x00") {
		// psql drops the rest of a line at a NUL, and would read the next line's text as SQL.
		dst = append(dst[:at], strings.ReplaceAll(text, "\x00", "' || chr(0) || '")...)
	}
	return dst
}

// isPlainSQL reports whether the constants of a column are its display forms, in quotes or not.
func isPlainSQL(t value.Type, words []uint64) bool {
	if t == value.F64 {
		return !slices.ContainsFunc(words, func(w uint64) bool { return !hasNumeral(math.Float64frombits(w)) })
	}
	return isIntegerWord(t) || isPlainLogical(t) || t == value.Bool || t == value.Str || t == value.JSON
}

// hasNumeral is false for NaN, the infinities and -0.
func hasNumeral(x float64) bool { return value.IsFinite(x) && math.Float64bits(x) != 1<<63 }

// quote is what encloses text in the form.
func (f Form) quote() string {
	if f == SQL {
		return "'"
	}
	return `"`
}
