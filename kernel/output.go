package kernel

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/pdrun/pdrun/kernel/internal/adapt"
	"github.com/pdrun/pdrun/kernel/internal/core"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Output is a wire resolved once, to be read as a T from any state of its program.
type Output[T any] struct{ output *core.Output[T] }

// OutputOf resolves a wire for reading: one of the program's own, or of the scopes that it was compiled under.
// It fails with [ErrTypeMismatch] if no value of the wire could become a T.
func OutputOf[T any](p *Program, name string) (Output[T], error) {
	o, err := core.OutputOf(p.core(), name, wordOf[T](), toGo[T])
	if err == nil {
		err = checkReadsAs[T](name, o.Wire().Type)
	}
	if err != nil {
		return Output[T]{}, err
	}
	return Output[T]{o}, nil
}

func checkReadsAs[T any](name string, from value.Type) error {
	if t := reflect.TypeFor[T](); !readsAs(from, t) {
		return fmt.Errorf("%w: '%s' is %s, which cannot be read as %s", ErrTypeMismatch, name, from, t)
	}
	return nil
}

// Wire describes the wire.
func (o Output[T]) Wire() Wire { return wireOf(o.output.Wire()) }

// Pull reads the wire. None is [ErrNone], unless T is [Value]. A slice is the caller's own copy.
func (o Output[T]) Pull(s *PolydatState) (T, error) { return o.output.Pull((*core.State)(s)) }

// Input is a wire resolved once, to be written from a T in any state of its program.
type Input[T any] struct {
	input core.Input
	name  string
	word  value.Type
}

// InputOf resolves an extern or a shared wire for writing.
func InputOf[T any](p *Program, name string) (Input[T], error) {
	in, err := core.InputOf(p.core(), name)
	if err != nil {
		return Input[T]{}, err
	}
	if t := reflect.TypeFor[T](); !adapt.Boundary(wireTypeOf(t), in.Wire().Type) {
		return Input[T]{}, fmt.Errorf("%w: '%s' is %s, which cannot be written from %s", ErrTypeMismatch, name, in.Wire().Type, t)
	}
	return Input[T]{in, name, wordOf[T]()}, nil
}

// Set writes the wire, as [PolydatState.SetWire] does.
func (in Input[T]) Set(s *PolydatState, x T) error {
	switch in.word {
	case value.Bool:
		return in.input.Set(s.core(), value.OfBool(*(*bool)(unsafe.Pointer(&x))))
	case value.U64, value.I64, value.F64:
		return in.input.Set(s.core(), value.Value{Type: in.word, Word: *(*uint64)(unsafe.Pointer(&x))})
	}
	v, err := valueToWrite(in.name, x)
	if err != nil {
		return err
	}
	return in.input.Set(s.core(), v)
}

// wordOf is the type whose values are a T as they stand in their word, or core.NoWord.
func wordOf[T any]() value.Type {
	switch any((*T)(nil)).(type) {
	case *uint64:
		return value.U64
	case *int64:
		return value.I64
	case *float64:
		return value.F64
	case *bool:
		return value.Bool
	default:
		return core.NoWord
	}
}
