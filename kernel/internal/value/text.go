package value

import (
	"encoding/hex"
	"math/big"
	"slices"
	"strconv"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// AppendDisplay appends the display form of v, which is what CSV, map output and interpolation show.
func AppendDisplay(dst []byte, v Value) []byte {
	switch t := v.Type; {
	case t == None:
		return dst
	case t == Str || t == JSON || t == StrList:
		return append(dst, v.Span...)
	case t == Timestamp:
		return AppendTimestamp(dst, int64(v.Word))
	case t == Date:
		return AppendDate(dst, int64(v.Word))
	case t.IsDecimal():
		return AppendDecimal(dst, int64(v.Word), t.Scale())
	case t == UUID:
		return AppendUUID(dst, v.Span)
	case t.IsFloat():
		return AppendFloat(dst, v.Shown(), 64)
	case t == Bool:
		return strconv.AppendBool(dst, v.Word != 0)
	case t == U128 || t == I128:
		return v.BigInt().Append(dst, 10)
	case t.IsSigned():
		return strconv.AppendInt(dst, int64(v.Word), 10)
	case t.IsWord():
		return strconv.AppendUint(dst, v.Word, 10)
	case t == Bytes:
		return hex.AppendEncode(dst, Raw(v.Span))
	case t == Ext:
		return appendExt(dst, v)
	case t == Reg128:
		return hex.AppendEncode(dst, bigEndian(v.Span))
	case t.IsVector():
		return appendList(dst, v, ",", appendLane)
	case t.IsRegister():
		return appendList(dst, v, ", ", appendLane)
	default:
		return append(append(append(dst, '<'), t.String()...), '>')
	}
}

// AppendJSON appends the JSON form of v, which is what JSONL output shows.
func AppendJSON(dst []byte, v Value) []byte {
	switch t := v.Type; {
	case t == None:
		return append(dst, "null"...)
	case t == Str:
		return append(AppendEscaped(append(dst, '"'), v.Span), '"')
	case t.IsFloat():
		return AppendJSONFloat(dst, v.Shown())
	case t.IsWord() && !t.IsTime() || t == JSON || t == StrList:
		return AppendDisplay(dst, v)
	case t == Ext:
		return appendJSONExt(dst, v)
	case t.Elem() != None:
		return appendList(dst, v, ",", appendJSONLane)
	default:
		return append(AppendDisplay(append(dst, '"'), v), '"')
	}
}

// AppendEscaped appends s as the inside of a JSON string. Unlike encoding/json it escapes only what JSON requires, as
// Polydat does, and allocates nothing.
func AppendEscaped(dst []byte, s string) []byte {
	const digits = "0123456789abcdef"
	const short = "........btn.fr.................."
	from := 0
	for i := range len(s) {
		c := s[i]
		if c >= ' ' && c != '"' && c != '\\' {
			continue
		}
		dst, from = append(append(dst, s[from:i]...), '\\'), i+1
		switch {
		case c >= ' ':
			dst = append(dst, c)
		case short[c] != '.':
			dst = append(dst, short[c])
		default:
			dst = append(dst, 'u', '0', '0', digits[c>>4], digits[c&15])
		}
	}
	return append(dst, s[from:]...)
}

func appendList(dst []byte, v Value, separator string, appendElem func([]byte, Value) []byte) []byte {
	dst = append(dst, '[')
	for i := range v.Len() {
		if i > 0 {
			dst = append(dst, separator...)
		}
		dst = appendElem(dst, v.At(i))
	}
	return append(dst, ']')
}

func appendLane(dst []byte, lane Value) []byte {
	if lane.Type == F16 || lane.Type == F32 {
		return AppendFloat(dst, lane.Float(), 32)
	}
	return AppendDisplay(dst, lane)
}

func appendJSONLane(dst []byte, lane Value) []byte {
	if lane.Type.IsFloat() {
		return AppendJSONFloat(dst, lane.Float())
	}
	return AppendDisplay(dst, lane)
}

// BigInt is the number held by an integer of any width.
func (v Value) BigInt() *big.Int {
	switch {
	case v.Type.IsWord() && v.Type.IsSigned():
		return big.NewInt(int64(v.Word))
	case v.Type.IsWord():
		return new(big.Int).SetUint64(v.Word)
	}
	n := new(big.Int).SetBytes(bigEndian(v.Span))
	if v.Type == I128 && n.Bit(127) == 1 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), 128))
	}
	return n
}

func bigEndian(span string) []byte {
	b := []byte(span)
	slices.Reverse(b)
	return b
}

// repairer keeps no state.
var repairer = unicode.UTF8.NewDecoder()

// AppendLossy appends s with one U+FFFD for each maximal part of an ill-formed sequence, as Unicode recommends and
// Polydat does. strings.ToValidUTF8 writes one for a whole run of them.
func AppendLossy(dst []byte, s string) []byte {
	if utf8.ValidString(s) {
		return append(dst, s...)
	}
	dst, _, _ = transform.Append(repairer, dst, Raw(s)) // It has all the text and makes its own room, so cannot fail.
	return dst
}
