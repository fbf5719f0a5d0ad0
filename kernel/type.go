package kernel

import (
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Type is the type of a wire or a value.
type Type uint8

// The types, but for vectors and registers, which are known by their Elem.
const (
	U8     = Type(value.U8)
	U16    = Type(value.U16)
	U32    = Type(value.U32)
	U64    = Type(value.U64)
	U128   = Type(value.U128)
	I8     = Type(value.I8)
	I16    = Type(value.I16)
	I32    = Type(value.I32)
	I64    = Type(value.I64)
	I128   = Type(value.I128)
	F16    = Type(value.F16)
	F32    = Type(value.F32)
	F64    = Type(value.F64)
	Bool   = Type(value.Bool)
	Str    = Type(value.Str)
	Bytes  = Type(value.Bytes)
	JSON   = Type(value.JSON)
	Handle = Type(value.Handle)
	Dyn    = Type(value.Dyn)

	Timestamp = Type(value.Timestamp)
	Date      = Type(value.Date)
	UUID      = Type(value.UUID)
	// StrList is vec_str, a list of text.
	StrList = Type(value.StrList)
)

// Decimal is the type decimal(precision,scale). Unless the precision is from 1 to 18, and the scale from 0 to the precision,
// it is the type of None.
func Decimal(precision, scale int) Type { return Type(value.Decimal(precision, scale)) }

// IsDecimal reports whether t is a decimal of any precision and scale.
func (t Type) IsDecimal() bool { return value.Type(t).IsDecimal() }

// Precision is the number of digits of a decimal, and 0 for other types.
func (t Type) Precision() int { return value.Type(t).Precision() }

// Scale is the number of digits after a decimal's point, and 0 for other types.
func (t Type) Scale() int { return value.Type(t).Scale() }

// String is the keyword, such as u64 or vec_f32.
func (t Type) String() string { return value.Type(t).String() }

// IsInteger reports whether t is an integer of any width and sign.
func (t Type) IsInteger() bool { return value.Type(t).IsInteger() }

// IsSigned reports whether t is a signed integer of any width.
func (t Type) IsSigned() bool { return value.Type(t).IsSigned() }

// IsUnsigned reports whether t is an unsigned integer of any width.
func (t Type) IsUnsigned() bool { return value.Type(t).IsUnsigned() }

// IsFloat reports whether t is f16, f32 or f64.
func (t Type) IsFloat() bool { return value.Type(t).IsFloat() }

// IsVector reports whether t is a vector of numbers.
func (t Type) IsVector() bool { return value.Type(t).IsVector() }

// IsRegister reports whether t is a view of a 16-byte register.
func (t Type) IsRegister() bool { return value.Type(t).IsRegister() }

// IsWord reports whether t is bool, a time, a decimal or another number of up to 64 bits, whose columns [Batch.Bits] views.
func (t Type) IsWord() bool { return value.Type(t).IsWord() }

// Size is the width in bytes of an integer, a float or a bool, and 0 for other types.
func (t Type) Size() int { return value.Type(t).Size() }

// Elem is the type of a vector's elements or of a register's lanes. For other types it is the type of None.
func (t Type) Elem() Type { return Type(value.Type(t).Elem()) }
