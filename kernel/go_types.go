package kernel

import (
	"encoding/json"
	"math/big"
	"reflect"
	"time"
	"unsafe"

	"github.com/x448/float16"

	"github.com/pdrun/pdrun/kernel/internal/adapt"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

var (
	valueType   = reflect.TypeFor[Value]()
	innerType   = reflect.TypeFor[value.Value]()
	bigType     = reflect.TypeFor[*big.Int]()
	rawJSONType = reflect.TypeFor[json.RawMessage]()
	timeType    = reflect.TypeFor[time.Time]()
	ratType     = reflect.TypeFor[*big.Rat]()
	uuidType    = reflect.TypeFor[[value.UUIDSize]byte]()
	halfType    = reflect.TypeFor[float16.Float16]()
	errorType   = reflect.TypeFor[error]()

	scalarKinds = [reflect.UnsafePointer + 1]value.Type{
		reflect.Bool: value.Bool, reflect.String: value.Str, reflect.Float32: value.F32, reflect.Float64: value.F64,
		reflect.Int: value.U64, reflect.Uint: value.U64, reflect.Uintptr: value.U64,
		reflect.Int8: value.I8, reflect.Int16: value.I16, reflect.Int32: value.I32, reflect.Int64: value.I64,
		reflect.Uint8: value.U8, reflect.Uint16: value.U16, reflect.Uint32: value.U32, reflect.Uint64: value.U64,
	}
	sliceKinds = [reflect.UnsafePointer + 1]value.Type{
		reflect.Uint8: value.Bytes, reflect.Float32: value.VecF32, reflect.Float64: value.VecF64,
		reflect.Int8: value.VecI8, reflect.Int16: value.VecI16, reflect.Int32: value.VecI32, reflect.Int64: value.VecI64,
	}
)

// wireTypeOf is the type on the wire for a Go type. An int is u64 and a *big.Int is i128. A time.Time is a timestamp,
// and an array of 16 bytes whose type is named UUID, as in the usual packages, is a uuid. Other maps, arrays and slices that
// are neither bytes nor a vector are json; any and Value are dyn; what has no form in the language is a handle.
func wireTypeOf(t reflect.Type) value.Type {
	switch kind := t.Kind(); {
	case kind == reflect.Uint16 && t == halfType:
		return value.F16
	case scalarKinds[kind] != value.None:
		return scalarKinds[kind]
	case t == valueType || t == innerType || kind == reflect.Interface && t.NumMethod() == 0:
		return value.Dyn
	case t == timeType:
		return value.Timestamp
	case kind == reflect.Array && t.Name() == "UUID" && t.ConvertibleTo(uuidType):
		return value.UUID
	case t == bigType:
		return value.I128
	case kind == reflect.Slice && t.Elem() == halfType:
		return value.VecF16
	case kind == reflect.Slice && t != rawJSONType && sliceKinds[t.Elem().Kind()] != value.None:
		return sliceKinds[t.Elem().Kind()]
	case kind == reflect.Slice || kind == reflect.Array || kind == reflect.Map:
		return value.JSON
	default:
		return value.Handle
	}
}

// readsAs reports whether a value of the wire type may become the Go type.
func readsAs(from value.Type, t reflect.Type) bool {
	return adapt.Boundary(from, wireTypeOf(t)) || t == ratType && from.IsDecimal()
}

// elements is the memory of a slice of numbers.
func elements(slice reflect.Value) []byte {
	return unsafe.Slice((*byte)(slice.UnsafePointer()), slice.Len()*int(slice.Type().Elem().Size()))
}
