package kernel

import (
	"github.com/pdrun/pdrun/kernel/internal/host"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Value is a value of any Polydat type. The zero Value is None, and copying one never allocates. Its methods are:
//
//	IsNone() bool
//	String() string // the display form; empty for None
//	Type() Type
//	MarshalJSON() ([]byte, error)
type Value = host.Value

// ValueOf converts a Go value, as SetWire does: a non-negative int is u64, and nil is None.
func ValueOf(x any) (Value, error) {
	v, err := host.FromGo(x)
	return host.Wrap(v), err
}

// As converts a value to a Go type through the adapter catalog. None is [ErrNone].
func As[T any](v Value) (T, error) { return host.To[T](host.Unwrap(v)) }

// Type is the type of a wire. Its methods are:
//
//	String() string // the keyword, such as u64 or vec_f32
//	IsInteger() bool, IsSigned() bool, IsUnsigned() bool, IsFloat() bool, IsVector() bool, IsRegister() bool
//	IsWord() bool // a bool, or a number of up to 64 bits: the columns that Batch.Bits views
//	Elem() Type   // of a vector's elements, or a register's lanes
//	Size() int    // in bytes, of a number or a bool
type Type = value.Type

// The types, but for vectors and registers, which are known by their Elem.
const (
	U8     = value.U8
	U16    = value.U16
	U32    = value.U32
	U64    = value.U64
	U128   = value.U128
	I8     = value.I8
	I16    = value.I16
	I32    = value.I32
	I64    = value.I64
	I128   = value.I128
	F16    = value.F16
	F32    = value.F32
	F64    = value.F64
	Bool   = value.Bool
	Str    = value.Str
	Bytes  = value.Bytes
	JSON   = value.JSON
	Handle = value.Handle
	Dyn    = value.Dyn
)
