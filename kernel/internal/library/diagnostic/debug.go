package diagnostic

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pdrun/pdrun/kernel/internal/jsontext"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// appendDebug appends Polydat's debug text of v. Every loop stops once dst is past value.MaxSize.
func appendDebug(dst []byte, v value.Value) []byte {
	switch t := v.Type; {
	case t == value.None:
		return append(dst, "None"...)
	case t == value.Str:
		return append(appendQuoted(append(dst, "Str("...), v.Span), ')')
	case t == value.JSON:
		return append(appendDebugJSON(append(dst, "Json("...), v.Span), ')')
	case t == value.Bytes:
		dst = append(dst, "Bytes(["...)
		for i := 0; i < len(v.Span) && len(dst) <= value.MaxSize; i++ {
			if i > 0 {
				dst = append(dst, ", "...)
			}
			dst = strconv.AppendUint(dst, uint64(v.Span[i]), 10)
		}
		return append(dst, "])"...)
	case t.IsVector():
		return fmt.Appendf(dst, "Vec%s(SliceArc { len: %d, first: %s, .. })", title(t.Elem()), v.Len(), firstElement(v))
	case t == value.U128 || t == value.I128:
		return fmt.Appendf(dst, "%s(%s)", title(t), halves(v))
	case t == value.Reg128:
		return fmt.Appendf(dst, "Reg128(%s, Raw)", halves(v))
	case t.IsRegister():
		return fmt.Appendf(dst, "Reg128(%s, %sx%d)", halves(v), title(t.Elem()), v.Len())
	default:
		return fmt.Appendf(dst, "%s(%s)", title(carrier(t)), v)
	}
}

// carrier is the type that names a value of type t. As in Polydat, an integer goes by the widest of its sign.
func carrier(t value.Type) value.Type {
	switch {
	case t.IsSigned():
		return value.I64
	case t.IsUnsigned():
		return value.U64
	default:
		return t
	}
}

func title(t value.Type) string { return strings.ToUpper(t.String()[:1]) + t.String()[1:] }

func halves(v value.Value) string {
	return fmt.Sprintf("Bits128([%s, %s])",
		value.FromLittleEndian(value.U64, v.Span), value.FromLittleEndian(value.U64, v.Span[8:]))
}

func firstElement(v value.Value) string {
	if v.Len() == 0 {
		return "None"
	}
	v.Span = v.Span[:v.Type.Elem().Size()]
	return "Some(" + strings.Trim(v.String(), "[]") + ")"
}

func appendQuoted(dst []byte, text string) []byte {
	const special, letters = "\x00\t\n\r\"\\", `0tnr"\`
	dst = append(dst, '"')
	for _, r := range text {
		switch i := strings.IndexRune(special, r); {
		case len(dst) > value.MaxSize:
			return dst
		case i >= 0:
			dst = append(dst, '\\', letters[i])
		case !unicode.IsPrint(r) || unicode.In(r, unicode.Mn, unicode.Me, unicode.Other_Grapheme_Extend):
			dst = append(strconv.AppendInt(append(dst, `\u{`...), int64(r), 16), '}')
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return append(dst, '"')
}

func appendDebugJSON(dst []byte, document string) []byte {
	for token := range jsontext.Tokens(document) {
		switch c := token[0]; {
		case len(dst) > value.MaxSize:
			return dst
		case jsontext.IsKey(token):
			dst = append(appendQuoted(dst, jsontext.Unquote(token[:len(token)-1])), ": "...)
		case c == '"':
			dst = append(appendQuoted(append(dst, "String("...), jsontext.Unquote(token)), ')')
		default:
			dst = fmt.Appendf(dst, tokenFormat(c), token)
		}
	}
	return dst
}

func tokenFormat(first byte) string {
	switch first {
	case '[':
		return "Array %s"
	case '{':
		return "Object %s"
	case ']', '}':
		return "%s"
	case ',':
		return "%s "
	case 'n':
		return "Null%.0s"
	case 't', 'f':
		return "Bool(%s)"
	default:
		return "Number(%s)"
	}
}
