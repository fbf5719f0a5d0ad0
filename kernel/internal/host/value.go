// Package host is the embedding boundary: it carries values and functions between Go and the kernel.
package host

import (
	"errors"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

// ErrNone says that a value was asked for and there is none.
var ErrNone = errors.New("the value is None")

// Value is a value of any Polydat type. The zero Value is None. Copying one never allocates.
type Value struct{ v value.Value }

// Wrap makes the public form of v, whose span must not change afterwards.
func Wrap(v value.Value) Value { return Value{v} }

// Unwrap is the inverse of Wrap.
func Unwrap(v Value) value.Value { return v.v }

// IsNone reports whether the value is absent.
func (v Value) IsNone() bool { return v.v.IsNone() }

// String is the display form, which CSV output and interpolation show. It is empty for None.
func (v Value) String() string { return v.v.String() }

// Type is the type of the value. It prints as its keyword, such as "u64", or as "none".
func (v Value) Type() value.Type { return v.v.Type }

// MarshalJSON gives the JSON form, which JSONL output shows.
func (v Value) MarshalJSON() ([]byte, error) { return value.AppendJSON(nil, v.v), nil }
