package kernel

import (
	"errors"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/pdrun/pdrun/kernel/internal/adapt"
	"github.com/pdrun/pdrun/kernel/internal/host"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

var errOtherProgram = errors.New("the state belongs to another program than the one the wire was resolved in")

// Output is a wire resolved once, to be read as a T from any state of its program.
type Output[T any] struct {
	port *port
	// word is the type of the slots whose word is a T as it stands, or noWord.
	word Type
}

// noWord is a type that no slot holds at run time.
const noWord = value.Dyn

func wordOf[T any]() Type {
	switch any((*T)(nil)).(type) {
	case *uint64:
		return U64
	case *int64:
		return I64
	case *float64:
		return F64
	case *bool:
		return Bool
	default:
		return noWord
	}
}

func convertible(from, to Type) bool {
	return from == to || from == Dyn || to == Dyn || adapt.Boundary(from, to)
}

// OutputOf resolves a wire for reading. It fails with [ErrTypeMismatch] if no value of the wire could become a T.
func OutputOf[T any](p *Program, name string) (Output[T], error) {
	port := p.port(name)
	if port == nil {
		return Output[T]{}, unknownWire(name, namesOf(p))
	}
	if t := reflect.TypeFor[T](); !convertible(port.Type, host.TypeOf(t)) {
		return Output[T]{}, fmt.Errorf("%w: '%s' is %s, which cannot be read as %s", ErrTypeMismatch, name, port.Type, t)
	}
	return Output[T]{port, wordOf[T]()}, nil
}

// Wire describes the wire.
func (o Output[T]) Wire() Wire { return o.port.Wire }

// Pull reads the wire. None is [ErrNone], unless T is [Value]. A slice is the caller's own copy.
func (o Output[T]) Pull(s *PolydatState) (T, error) {
	// This is compiled in the caller's package, where calls into other packages are not inlined. So a cached word is
	// read without any.
	p := o.port
	if p == nil || p.program != s.program {
		return o.refresh(s)
	}
	if s.probes != nil {
		if q := *element(s.probes, p.index); q == nil || q.revision == nil || q.revision.Load() != *q.lastSeen {
			if q == nil || !q.settled || q.poll.Moved() {
				return o.refresh(s)
			}
		}
	}
	if *element(s.walker.Bits, p.bit.Word)&p.bit.Mask == 0 {
		if err := s.walker.Walk(p.step); err != nil {
			var zero T
			return zero, s.atCycle(err)
		}
	}
	if *element(s.walker.Types, int(p.slot)) != o.word {
		return o.convert(s)
	}
	return *(*T)(unsafe.Pointer(element(s.walker.Words, int(p.slot)))), nil
}

// element has no bounds check. A port's places are within any state of its program.
func element[E any](list []E, i int) *E {
	var e E
	return (*E)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(list)), uintptr(i)*unsafe.Sizeof(e)))
}

func (o Output[T]) refresh(s *PolydatState) (x T, err error) {
	if o.port == nil || o.port.program != s.program {
		return x, errOtherProgram
	}
	if err := s.refresh(o.port); err != nil {
		return x, err
	}
	return o.convert(s)
}

func (o Output[T]) convert(s *PolydatState) (T, error) {
	x, err := host.To[T](s.walker.Keep(o.port.slot))
	if err != nil {
		return x, fmt.Errorf("wire '%s': %w", o.port.Name, err)
	}
	return x, nil
}

// Input is a wire resolved once, to be written from a T in any state of its program.
type Input[T any] struct {
	port *port
	word Type
}

// InputOf resolves an extern or a shared wire for writing.
func InputOf[T any](p *Program, name string) (Input[T], error) {
	port := p.port(name)
	if port == nil {
		return Input[T]{}, unknownWire(name, namesOf(p))
	}
	if port.Kind != Extern && port.Kind != AutoExtern && port.Kind != Shared {
		_, err := sharedTarget(name, nil, port.Kind)
		return Input[T]{}, err
	}
	if t := reflect.TypeFor[T](); !convertible(host.TypeOf(t), port.Type) {
		return Input[T]{}, fmt.Errorf("%w: '%s' is %s, which cannot be written from %s", ErrTypeMismatch, name, port.Type, t)
	}
	return Input[T]{port, wordOf[T]()}, nil
}

// Set writes the wire, as SetWire does.
func (in Input[T]) Set(s *PolydatState, x T) error {
	if in.port == nil || in.port.program != s.program {
		return errOtherProgram
	}
	t, err := s.targetOf(in.port)
	if err != nil {
		return err
	}
	var v value.Value
	switch in.word {
	case noWord:
		v, err = t.fromGo(x)
	case Bool:
		v, err = t.heal(value.OfBool(*(*bool)(unsafe.Pointer(&x))))
	default:
		v, err = t.heal(value.Value{Type: in.word, Word: *(*uint64)(unsafe.Pointer(&x))})
	}
	if err != nil {
		return err
	}
	return s.write(t, v)
}
