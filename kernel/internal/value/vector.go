package value

import (
	"encoding/binary"
	"math"
	"slices"
	"unsafe"

	"github.com/x448/float16"
)

// Lane is an element of a vector or register. An f16 is its bit pattern.
type Lane interface {
	int8 | int16 | int32 | int64 | uint16 | float32 | float64
}

// Lanes reads a span as its elements without copying, which relies on a little-endian CPU.
func Lanes[T Lane](span string) []T {
	var lane T
	n := len(span) / int(unsafe.Sizeof(lane))
	if n == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.StringData(span))), n)
}

// AppendLanes extends dst by room for n elements, and returns it with that room to fill.
func AppendLanes[T Lane](dst []byte, n int) ([]byte, []T) {
	var lane T
	at, size := len(dst), n*int(unsafe.Sizeof(lane))
	dst = slices.Grow(dst, size)[:at+size]
	return dst, Lanes[T](View(dst[at:]))
}

// Len is the number of elements of a vector or lane register.
func (v Value) Len() int { return len(v.Span) / v.Type.Elem().Size() }

// At is element i of a vector or lane register.
func (v Value) At(i int) Value {
	t := v.Type.Elem()
	return FromLittleEndian(t, v.Span[i*t.Size():])
}

// FromLittleEndian reads a word of type t from the start of span.
func FromLittleEndian(t Type, span string) Value {
	var b [8]byte
	copy(b[:t.Size()], span)
	w := binary.LittleEndian.Uint64(b[:])
	if t.IsSigned() {
		spare := 64 - 8*t.Size()
		w = uint64(int64(w<<spare) >> spare)
	}
	return Value{Type: t, Word: w}
}

// Float widens an f16, f32 or f64.
func (v Value) Float() float64 {
	switch v.Type {
	case F16:
		return float64(float16.Frombits(uint16(v.Word)).Float32())
	case F32:
		return float64(math.Float32frombits(uint32(v.Word)))
	default:
		return v.F64()
	}
}
