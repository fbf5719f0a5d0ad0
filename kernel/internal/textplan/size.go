package textplan

import (
	"encoding/base64"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/decimal"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// measured is the length from which a span is worth measuring before it is encoded.
const measured = 1 << 16

// leastSize is a lower bound on the size of an encoded value, close enough that what passes a limit by much is
// refused unbuilt.
func (s *step) leastSize(v value.Value) int {
	if !s.formatted && len(v.Span) < measured {
		return len(v.Span) / 16 // The densest case is a u128 of one digit.
	}
	return s.measure(v)
}

func (s *step) measure(v value.Value) int {
	n := s.form.leastSpanSize(v)
	if hole := s.form.isHole(); s.format.Fixed && (hole && isUnsignedWord(v.Type) || v.Type.IsDecimal() || decimal.HasFraction(v) ||
		(hole && v.Type.IsFloat() || v.Type == value.F64) && value.IsFinite(v.Float())) {
		n = s.format.Decimals
	}
	if s.form.isHole() || v.Type != value.Bool && !v.IsNone() {
		n = max(n, s.format.Width)
	}
	return min(n, value.MaxSize+1) // So that sums cannot overflow.
}

func (f Form) leastSpanSize(v value.Value) int {
	switch t, n := v.Type, len(v.Span); {
	case t.IsVector():
		return listSize(f, v)
	case t == value.Bytes && f == JSONValue:
		return base64.StdEncoding.EncodedLen(n)
	case t == value.Bytes && f != Plain:
		return 2 * n
	case isText(t) && n >= measured && (f.isCSV() || f == HoleCSV):
		return n + strings.Count(v.Span, `"`)
	case isText(t) && n >= measured && (f == Escaped || f == HoleString || (f.isJSON() || f == HoleValue) && t == value.Str):
		return escapedSize(v.Span)
	case isText(t) || t == value.Bytes:
		return n
	default:
		return 0
	}
}

// listSize measures a long vector element by element, and stops at the limit.
func listSize(f Form, v value.Value) int {
	if len(v.Span) < value.MaxSize/16 { // No element takes more than 16 times its own size.
		return 2 * v.Len()
	}
	var buf []byte
	size := 0
	for rest := v.Span; rest != "" && size <= value.MaxSize; rest = rest[len(v.Span):] {
		v.Span = rest[:min(len(rest), measured)]
		buf = f.encode(buf[:0], v)
		size += len(buf) - len(`"["`)
	}
	return size
}

func escapedSize(s string) int {
	size := len(s)
	for i := range len(s) {
		switch c := s[i]; {
		case c == '"' || c == '\\' || c >= '\b' && c <= '\r' && c != '\v':
			size++
		case c < ' ':
			size += len(`u0000`)
		}
	}
	return size
}
