package value

import (
	"errors"
	"fmt"
	"math"
	"unsafe"
)

// MaxSize is the limit in bytes on one value or table.
const MaxSize = 256 << 20

// Errors that the kernel exposes for errors.Is.
var (
	ErrTypeMismatch = errors.New("type mismatch")
	ErrTooLarge     = fmt.Errorf("the value would pass the limit of %d MiB", MaxSize>>20)
)

// Value is a typed word or span. The zero Value is None.
type Value struct {
	Type Type
	Word uint64
	Span string
}

// OfU64 makes a u64.
func OfU64(x uint64) Value { return Value{Type: U64, Word: x} }

// OfI64 makes an i64.
func OfI64(x int64) Value { return Value{Type: I64, Word: uint64(x)} }

// OfF64 makes an f64.
func OfF64(x float64) Value { return Value{Type: F64, Word: math.Float64bits(x)} }

// OfBool makes a bool.
func OfBool(x bool) Value { return Value{Type: Bool, Word: Bit(x)} }

// OfStr makes a str.
func OfStr(s string) Value { return Value{Type: Str, Span: s} }

// Bit is 1 for true and 0 for false.
func Bit(x bool) uint64 {
	if x {
		return 1
	}
	return 0
}

// IsFinite reports whether x is neither infinite nor NaN.
func IsFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// IsNone reports whether the value is absent.
func (v Value) IsNone() bool { return v.Type == None }

// F64 reads the word of an f64.
func (v Value) F64() float64 { return math.Float64frombits(v.Word) }

// String is the display form.
func (v Value) String() string {
	if v.Type == Str || v.Type == JSON {
		return v.Span
	}
	return View(AppendDisplay(nil, v))
}

// View reads b as a string without copying. The string is good until b changes.
func View(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Raw reads s as bytes without copying. They must not be changed.
func Raw(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// Opaque is a Value whose fields are hidden. kernel.Value is defined as one, so that package link can convert to and
// from it while hosts cannot.
type Opaque struct{ v Value }

// Hide makes the opaque form of v, whose span must not change afterwards.
func Hide(v Value) Opaque { return Opaque{v} }

// Reveal is the inverse of Hide.
func Reveal(o Opaque) Value { return o.v }
