// Package value holds the types of the language and their two storage classes: a word, or a span of bytes.
//
// Integers up to 64 bits, floats, times, decimals and bool are words. Signed integers are sign-extended; f16 and f32 are their bit
// patterns. All else is a span: text, bytes, compact JSON text, and the little-endian bytes of 128-bit integers,
// registers and vector elements. So a slot or a column never needs to box anything.
package value

import (
	"fmt"
	"slices"
)

// Type is the type of a port.
type Type uint8

// The types. None is no port's type: it marks the absent value. The numbers are public, so new ones go last.
const (
	None Type = iota
	U8
	U16
	U32
	U64
	I8
	I16
	I32
	I64
	F16
	F32
	F64
	Bool
	U128
	I128
	Str
	Bytes
	JSON
	VecF16
	VecF32
	VecF64
	VecI8
	VecI16
	VecI32
	VecI64
	Reg128
	RegI8
	RegI16
	RegI32
	RegI64
	RegF16
	RegF32
	RegF64
	Ext
	Handle
	Dyn
	UUID
	// StrList is a list of text. Its span is a compact JSON array of strings.
	StrList
	// Timestamp is signed microseconds since 1970, and Date is signed days. From here on, every type is a word.
	Timestamp
	Date
	firstDecimal
)

// End is one past the last type.
const End = firstDecimal + decimalTypes

var keywords = func() []string {
	names := []string{"none", "u8", "u16", "u32", "u64", "i8", "i16", "i32", "i64", "f16", "f32", "f64", "bool", "u128", "i128",
		"str", "bytes", "json", "vec_f16", "vec_f32", "vec_f64", "vec_i8", "vec_i16", "vec_i32", "vec_i64",
		"reg128", "reg_i8x16", "reg_i16x8", "reg_i32x4", "reg_i64x2", "reg_f16x8", "reg_f32x4", "reg_f64x2",
		"ext", "handle", "dyn", "uuid", "vec_str", "timestamp", "date"}
	for t := firstDecimal; t < End; t++ {
		names = append(names, fmt.Sprintf("decimal(%d,%d)", t.Precision(), t.Scale()))
	}
	return names
}()

// Keywords lists the type keywords in the order of the constants, from U8, without the decimals.
func Keywords() []string { return slices.Clone(keywords[U8:firstDecimal]) }

// ParseType finds the type with the given keyword. That of a decimal has no spaces, as in decimal(12,2).
func ParseType(keyword string) (Type, bool) {
	i := slices.Index(keywords, keyword)
	return Type(max(i, 0)), i > 0
}

func (t Type) String() string { return keywords[t] }

// IsWord reports whether values of the type are stored in a word, and not in a span.
func (t Type) IsWord() bool { return t != None && !t.IsSpan() }

// IsSpan reports whether values of the type are stored in a span. It is one comparison, since the subtraction wraps.
func (t Type) IsSpan() bool { return t-U128 < Timestamp-U128 }

// IsUnsigned reports whether t is an unsigned integer of any width.
func (t Type) IsUnsigned() bool { return t >= U8 && t <= U64 || t == U128 }

// IsSigned reports whether t is a signed integer of any width.
func (t Type) IsSigned() bool { return t >= I8 && t <= I64 || t == I128 }

// IsInteger reports whether t is an integer of any width and sign.
func (t Type) IsInteger() bool { return t.IsUnsigned() || t.IsSigned() }

// IsFloat reports whether t is f16, f32 or f64.
func (t Type) IsFloat() bool { return t >= F16 && t <= F64 }

// IsLogical reports whether t gives a meaning to its word or span that is not that of a machine's number or of text.
func (t Type) IsLogical() bool { return t > Dyn }

// IsVector reports whether t is a vector of numbers.
func (t Type) IsVector() bool { return t >= VecF16 && t <= VecI64 }

// IsRegister reports whether t is a view of a 16-byte register.
func (t Type) IsRegister() bool { return t >= Reg128 && t <= RegF64 }

var elems = [End]Type{
	VecF16: F16, VecF32: F32, VecF64: F64, VecI8: I8, VecI16: I16, VecI32: I32, VecI64: I64,
	RegI8: I8, RegI16: I16, RegI32: I32, RegI64: I64, RegF16: F16, RegF32: F32, RegF64: F64,
}

// Elem is the type of a vector's elements or of a register's lanes, and None for other types.
func (t Type) Elem() Type { return elems[t] }

var sizes = [End]uint8{
	U8: 1, I8: 1, Bool: 1, U16: 2, I16: 2, F16: 2, U32: 4, I32: 4, F32: 4, U64: 8, I64: 8, F64: 8, U128: 16, I128: 16,
}

// Size is the width in bytes of an integer, a float or a bool, and 0 for other types.
func (t Type) Size() int { return int(sizes[t]) }
