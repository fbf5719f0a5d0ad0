package kernel

import (
	"encoding/json"
	"fmt"
	"math/big"
	"reflect"
	"time"
	"unsafe"

	"github.com/pdrun/pdrun/kernel/internal/adapt"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// toGo converts v to a Go type through the adapter catalog. None is ErrNone unless T is Value. A string or a Value may
// share the span of v; slices are copies. T may be any, for the Go form that is natural to the value.
func toGo[T any](v value.Value) (T, error) {
	var out T
	switch p := any(&out).(type) {
	case *uint64:
		if v.Type == value.U64 {
			*p = v.Word
			return out, nil
		}
	case *float64:
		if v.Type == value.F64 {
			*p = v.F64()
			return out, nil
		}
	case *string:
		if v.Type == value.Str {
			*p = v.Span
			return out, nil
		}
	case *time.Time:
		if v.Type.IsTime() {
			*p = v.Time()
			return out, nil
		}
	case *[value.UUIDSize]byte:
		if v.Type == value.UUID {
			copy(p[:], v.Span)
			return out, nil
		}
	case *Value:
		*p = wrap(v)
		return out, nil
	}
	t := reflect.TypeFor[T]()
	if scalarKinds[t.Kind()] != value.None {
		err := storeScalar(unsafe.Pointer(&out), t, v)
		return out, err
	}
	rv, err := toReflected(v, t)
	if err == nil {
		out, _ = reflect.TypeAssert[T](rv)
	}
	return out, err
}

// storeExactly converts v into dst, unless that would change a number.
func storeExactly(dst reflect.Value, v value.Value) (err error) {
	t := dst.Type()
	switch to := wireTypeOf(t); {
	case t.Kind() == reflect.Int:
		v, err = adapt.Exact(v, value.I64)
	case to.IsWord() || to.IsVector() || to == value.I128 && (v.Type.IsFloat() || v.Type.IsDecimal()):
		v, err = adapt.Exact(v, to)
	}
	if err != nil {
		return err
	}
	if scalarKinds[t.Kind()] != value.None {
		return storeScalar(dst.Addr().UnsafePointer(), t, v)
	}
	converted, err := toReflected(v, t)
	if err == nil {
		dst.Set(converted)
	}
	return err
}

// storeScalar converts v into the number, bool or string of type t at p.
func storeScalar(p unsafe.Pointer, t reflect.Type, v value.Value) error {
	to := wireTypeOf(t)
	if t.Kind() == reflect.Int {
		to = value.I64
	}
	v, err := adapt.Convert(v, to)
	switch {
	case err != nil:
		return err
	case v.IsNone():
		return ErrNone
	case to == value.Str:
		*(*string)(p) = v.Span
	default: // On a little-endian CPU, a narrow number is the start of its word.
		copy(unsafe.Slice((*byte)(p), t.Size()), (*[8]byte)(unsafe.Pointer(&v.Word))[:])
	}
	return nil
}

// toReflected is toGo for a type that is known only at run time.
func toReflected(v value.Value, t reflect.Type) (reflect.Value, error) {
	switch to := wireTypeOf(t); {
	case t == valueType:
		return reflect.ValueOf(wrap(v)), nil
	case t == innerType:
		return reflect.ValueOf(v), nil
	case v.IsNone():
		return reflect.Value{}, ErrNone
	case to == value.Dyn:
		return toNatural(v)
	case t == ratType && v.Type.IsDecimal():
		return reflect.ValueOf(big.NewRat(int64(v.Word), value.Pow10(v.Type.Scale()))), nil
	case to == value.Timestamp:
		v, err := adapt.Convert(v, to)
		return reflect.ValueOf(v.Time()), err
	case to == value.UUID || v.Type == value.UUID && t.Kind() == reflect.Array && t.ConvertibleTo(uuidType):
		v, err := adapt.Convert(v, value.UUID)
		var b [value.UUIDSize]byte
		copy(b[:], v.Span)
		return reflect.ValueOf(b).Convert(t), err
	case to == value.Handle:
		return toResource(v, t)
	case to == value.I128:
		n, err := toBig(v)
		return reflect.ValueOf(n), err
	case to.IsWord() || to == value.Str:
		p := reflect.New(t)
		return p.Elem(), storeScalar(p.UnsafePointer(), t, v)
	default:
		return toCollection(v, to, t)
	}
}

var naturalTypes = map[value.Type]reflect.Type{
	value.U8: reflect.TypeFor[uint8](), value.U16: reflect.TypeFor[uint16](),
	value.U32: reflect.TypeFor[uint32](), value.U64: reflect.TypeFor[uint64](),
	value.I8: reflect.TypeFor[int8](), value.I16: reflect.TypeFor[int16](),
	value.I32: reflect.TypeFor[int32](), value.I64: reflect.TypeFor[int64](),
	value.F16: reflect.TypeFor[float32](), value.F32: reflect.TypeFor[float32](), value.F64: reflect.TypeFor[float64](),
	value.Bool: reflect.TypeFor[bool](), value.U128: bigType, value.I128: bigType,
	value.Str: reflect.TypeFor[string](), value.Bytes: reflect.TypeFor[[]byte](), value.JSON: rawJSONType,
	value.VecF16: reflect.TypeFor[[]float32](), value.VecF32: reflect.TypeFor[[]float32](),
	value.Timestamp: timeType, value.Date: timeType, value.UUID: uuidType, value.StrList: reflect.TypeFor[[]string](),
	value.VecF64: reflect.TypeFor[[]float64](),
	value.VecI8:  reflect.TypeFor[[]int8](), value.VecI16: reflect.TypeFor[[]int16](),
	value.VecI32: reflect.TypeFor[[]int32](), value.VecI64: reflect.TypeFor[[]int64](),
}

// toNatural gives a handle's resource, and leaves as a Value what Go has no type for.
func toNatural(v value.Value) (reflect.Value, error) {
	if t, ok := naturalTypes[v.Type]; ok {
		return toReflected(v, t)
	}
	if v.Type == value.Handle {
		return toResource(v, reflect.TypeFor[any]())
	}
	return reflect.ValueOf(wrap(v)), nil
}

func toResource(v value.Value, t reflect.Type) (reflect.Value, error) {
	if v.Type != value.Handle {
		return reflect.Value{}, fmt.Errorf("%w: cannot convert %s to %s, which needs a handle", value.ErrTypeMismatch, v.Type, t)
	}
	rv := reflect.ValueOf(v.Resource())
	switch {
	case !rv.IsValid():
		return rv, ErrNone
	case !rv.Type().AssignableTo(t):
		return rv, fmt.Errorf("%w: the handle holds %s, not %s", value.ErrTypeMismatch, rv.Type(), t)
	case t.Kind() == reflect.Interface:
		return rv, nil
	default:
		return rv.Convert(t), nil
	}
}

func toBig(v value.Value) (*big.Int, error) {
	wide, err := adapt.Convert(v, value.U128)
	if err != nil {
		if wide, err = adapt.Convert(v, value.I128); err != nil {
			return nil, err
		}
	}
	return wide.BigInt(), nil
}

func toCollection(v value.Value, to value.Type, t reflect.Type) (reflect.Value, error) {
	converted, err := adapt.Convert(v, to)
	if err != nil {
		return reflect.Value{}, err
	}
	if to == value.JSON {
		p := reflect.New(t)
		if err := json.Unmarshal([]byte(converted.Span), p.Interface()); err != nil {
			return reflect.Value{}, fmt.Errorf("%w: cannot convert %s to %s: %w", value.ErrTypeMismatch, v.Type, t, err)
		}
		return p.Elem(), nil
	}
	n := len(converted.Span) / int(t.Elem().Size())
	slice := reflect.MakeSlice(t, n, n)
	copy(elements(slice), converted.Span)
	return slice, nil
}
