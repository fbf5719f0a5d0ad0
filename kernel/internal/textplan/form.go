package textplan

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pdrun/pdrun/kernel/internal/decimal"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// encode appends one value in the step's form and format.
func (s *step) encode(dst []byte, v value.Value) []byte {
	if s.converts {
		v, _ = s.format.number(v) // The row has been checked.
	}
	if s.form.isHole() {
		return s.hole(dst, v)
	}
	if !s.formatted {
		return s.form.encode(dst, v)
	}
	f, at := &s.format, len(dst)
	switch {
	case f.Fixed && (v.Type.IsFloat() || v.Type.IsDecimal() || (v.Type.IsSigned() || s.converts) && f.Decimals > 0 || decimal.HasFraction(v)):
		dst = f.appendHole(dst, v)
	case f.Radix != 0 && isIntegerWord(v.Type):
		dst = appendRadix(dst, v, f.Radix)
	default:
		dst = s.form.encode(dst, v)
	}
	if f.Width == 0 || v.Type == value.Bool || v.IsNone() {
		return dst
	}
	return f.pad(dst, at, v, false)
}

func isIntegerWord(t value.Type) bool { return t.IsWord() && t.IsInteger() }

// pad widens dst[at:], the text of v. Zeros follow a number's sign, and go before other values only with zeroAny.
func (f *Format) pad(dst []byte, at int, v value.Value, zeroAny bool) []byte {
	n, end := f.Width-utf8.RuneCount(dst[at:]), len(dst)
	if n <= 0 {
		return dst
	}
	dst = slices.Grow(dst, n)[:end+n]
	fill := byte(' ')
	if f.Left {
		at = end
	} else if number := v.Type.IsInteger() || v.Type.IsFloat() || v.Type.IsDecimal() || decimal.HasFraction(v); f.Zero && (number || zeroAny) {
		fill = '0'
		at += int(value.Bit(number && dst[at] == '-'))
	}
	copy(dst[at+n:], dst[at:end])
	for i := range n {
		dst[at+i] = fill
	}
	return dst
}

func appendRadix(dst []byte, v value.Value, radix byte) []byte {
	x := v.Word
	if v.Type.IsSigned() && int64(x) < 0 {
		dst, x = append(dst, '-'), -x
	}
	switch radix {
	case 'b':
		return strconv.AppendUint(dst, x, 2)
	case 'o':
		return strconv.AppendUint(dst, x, 8)
	}
	at := len(dst)
	dst = strconv.AppendUint(dst, x, 16)
	for i := at; radix == 'X' && i < len(dst); i++ {
		if dst[i] >= 'a' {
			dst[i] -= 'a' - 'A'
		}
	}
	return dst
}

func (f Form) isJSON() bool { return f == JSON || f == JSONValue }

func (f Form) isCSV() bool { return f == CSV || f == Spreadsheet }

func isText(t value.Type) bool { return t == value.Str || t == value.JSON || t == value.StrList }

// encode appends one value in the form.
func (f Form) encode(dst []byte, v value.Value) []byte {
	switch t := v.Type; {
	case t >= value.U8 && t <= value.U64:
		return appendUint(dst, v.Word)
	case t >= value.I8 && t <= value.I64:
		return appendInt(dst, v.Word)
	case t == value.F64:
		return f.appendFloat(dst, v.F64())
	case t.IsFloat():
		return f.appendFloat(dst, v.Shown())
	case t == value.VecF32 || t == value.VecF64:
		return f.appendList(dst, v, appendElements)
	case t == value.Bytes && f == Plain:
		return value.AppendLossy(dst, v.Span)
	case t == value.Bytes && f == JSONValue:
		return append(base64.StdEncoding.AppendEncode(append(dst, '"'), value.Raw(v.Span)), '"')
	case t == value.Str && f.isJSON() && !containsGo(v.Span, &jsonSpecials):
		return append(append(append(dst, '"'), v.Span...), '"')
	case f.isJSON():
		return value.AppendJSON(dst, v)
	case f == Escaped && isText(t): // No other display form has anything to escape.
		return value.AppendEscaped(dst, v.Span)
	case f.isCSV() && t.IsSpan():
		return appendCell(dst, v, f == Spreadsheet)
	case t == value.Str:
		return append(dst, v.Span...)
	default:
		return value.AppendDisplay(dst, v)
	}
}

// appendCell appends a span value as a CSV cell. With guard, text that starts like a formula is kept as text.
func appendCell(dst []byte, v value.Value, guard bool) []byte {
	if !isText(v.Type) { // Its display form holds no quote to double.
		at := len(dst)
		if dst = value.AppendDisplay(dst, v); needsQuotes(value.View(dst[at:])) {
			dst = append(slices.Insert(dst, at, '"'), '"')
		}
		return dst
	}
	quoted := needsQuotes(v.Span)
	if quoted {
		dst = append(dst, '"')
	}
	if guard && isFormula(v.Span) {
		dst = append(dst, '\'')
	}
	if !quoted {
		return append(dst, v.Span...)
	}
	return append(appendDoubled(dst, v.Span), '"')
}

func needsQuotes(s string) bool { return s == "" || containsGo(s, &csvSpecials) }

func isFormula(s string) bool {
	const starts = 1<<'=' | 1<<'+' | 1<<'-' | 1<<'\t' | 1<<'\r'
	return s != "" && (uint64(starts)>>s[0]&1 != 0 || s[0] == '@')
}

// appendQuoted appends s as a quoted cell of CSV.
func appendQuoted(dst []byte, s string) []byte {
	return append(appendDoubled(append(dst, '"'), s), '"')
}

// appendDoubled appends s with each quote doubled.
func appendDoubled(dst []byte, s string) []byte { return escapeQuotesGo(dst, s, '"') }

// escapeQuotesGo appends s with escape before each quote. It has no branch on the text, as JSON is dense with quotes.
func escapeQuotesGo(dst []byte, s string, escape byte) []byte {
	n := len(dst)
	dst = slices.Grow(dst, len(s)+strings.Count(s, `"`)+1)
	dst = dst[:cap(dst)]
	for i := range len(s) {
		dst[n] = escape
		n += int(value.Bit(s[i] == '"'))
		dst[n] = s[i]
		n++
	}
	return dst[:n]
}
