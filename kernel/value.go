package kernel

import (
	"fmt"
	"reflect"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Value is a value of any Polydat type. The zero Value is None, and copying one never allocates.
type Value opaque

type opaque value.Opaque

func wrap(v value.Value) Value { return Value(value.Hide(v)) }

func (v Value) unwrap() value.Value { return value.Reveal(value.Opaque(v)) }

// ValueOf converts a Go value, as SetWire does: a non-negative int is u64, a time.Time is a timestamp, and nil is None.
func ValueOf(x any) (Value, error) {
	v, err := fromGo(x)
	return wrap(v), err
}

// As converts a value to a Go type. None is [ErrNone], and a value that does not convert is [ErrTypeMismatch].
func As[T any](v Value) (T, error) { return toGo[T](v.unwrap()) }

// Store is [As] for a type that is known only at run time: it sets what dst points to. Unlike As, it gives
// [ErrTypeMismatch] for a number that would not keep its value, such as 2.5 in an int.
func (v Value) Store(dst any) error {
	p := reflect.ValueOf(dst)
	if p.Kind() != reflect.Pointer || p.IsNil() {
		return fmt.Errorf("storing a value: need a pointer that is not nil, got %T", dst)
	}
	return storeExactly(p.Elem(), v.unwrap())
}

// IsNone reports whether the value is absent.
func (v Value) IsNone() bool { return v.unwrap().IsNone() }

// String is the display form, which CSV output and interpolation show. It is empty for None.
func (v Value) String() string { return v.unwrap().String() }

// Type is the type of the value. It prints as its keyword, such as "u64", or as "none".
func (v Value) Type() Type { return Type(v.unwrap().Type) }

// MarshalJSON gives the JSON form, which JSONL output shows.
func (v Value) MarshalJSON() ([]byte, error) { return value.AppendJSON(nil, v.unwrap()), nil }
