package core

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/pdrun/pdrun/kernel/internal/cone"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

var errOtherProgram = errors.New("the state belongs to another program than the one the wire was resolved in")

// Output is a wire resolved once, to be read as a T from any state of its program.
// It is used through a pointer, so that a call of Pull passes one word.
type Output[T any] struct {
	port *port
	// These are copies of the port's, which saves Pull a load.
	program *Program
	bit     cone.Bit
	slot    int
	// word is the type of the slots whose word is a T as it stands, or NoWord.
	word value.Type
	toGo func(value.Value) (T, error)
}

// NoWord is a type that no slot holds at run time.
const NoWord = value.Dyn

// OutputOf resolves a wire for reading. A value of the type word is a T as it stands, and toGo converts any other.
func OutputOf[T any](p *Program, name string, word value.Type, toGo func(value.Value) (T, error)) (*Output[T], error) {
	return outputOf(p, p.outer, name, word, toGo)
}

// OutputIn is OutputOf for any wire that one state's Pull reads.
func OutputIn[T any](s *State, name string, word value.Type, toGo func(value.Value) (T, error)) (*Output[T], error) {
	return outputOf(s.program, s.wiring.outer, name, word, toGo)
}

func outputOf[T any](p *Program, outer Outer, name string, word value.Type, toGo func(value.Value) (T, error)) (*Output[T], error) {
	port, err := p.visiblePort(outer, name)
	if err != nil {
		return nil, err
	}
	return &Output[T]{port, port.program, port.bit, int(port.slot), word, toGo}, nil
}

// Wire describes the wire.
func (o *Output[T]) Wire() Wire { return o.port.Wire }

// Pull reads the wire.
func (o *Output[T]) Pull(s *State) (T, error) {
	// This is compiled in the caller's package, where calls into other packages are not inlined. So a cached word is
	// read without any.
	if o == nil || o.program != s.program {
		return o.refresh(s)
	}
	if s.probes != nil {
		if q := *element(s.probes, o.port.index); q == nil || q.revision == nil || q.revision.Load() != *q.lastSeen {
			if q == nil || !q.settled || q.poll.Moved() {
				return o.refresh(s)
			}
		}
	}
	if *element(s.walker.Bits, o.bit.Word)&o.bit.Mask == 0 {
		if err := s.walker.Walk(o.port.step); err != nil {
			var zero T
			return zero, s.atCycle(err)
		}
	}
	if *element(s.walker.Types, o.slot) != o.word {
		return o.convert(s.walker.Keep(o.port.slot))
	}
	return *(*T)(unsafe.Pointer(element(s.walker.Words, o.slot))), nil
}

// element has no bounds check. A port's places are within any state of its program.
func element[E any](list []E, i int) *E {
	var e E
	return (*E)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(list)), uintptr(i)*unsafe.Sizeof(e)))
}

// refresh is the slow path of Pull, which checks the cells beneath the wire.
func (o *Output[T]) refresh(s *State) (x T, err error) {
	var v value.Value
	switch {
	case o != nil && o.program == s.program:
		v, err = s.pull(o.port)
	case o != nil && o.port.unnamedIn == s.program:
		v, err = s.Pull(o.port.Name)
	default:
		err = errOtherProgram
	}
	if err != nil {
		return x, err
	}
	return o.convert(v)
}

func (o *Output[T]) convert(v value.Value) (T, error) {
	x, err := o.toGo(v)
	if err != nil {
		return x, fmt.Errorf("wire '%s': %w", o.port.Name, err)
	}
	return x, nil
}

// Input is a wire resolved once, to be written in any state of its program.
type Input struct{ port *port }

// InputOf resolves an extern or a shared wire for writing.
func InputOf(p *Program, name string) (Input, error) {
	port, err := p.visiblePort(p.outer, name)
	if err != nil {
		return Input{}, err
	}
	if port.Kind != graph.ExternWire && port.Kind != graph.OuterWire && port.Kind != graph.SharedWire {
		_, err := sharedTarget(name, nil, port.Kind)
		return Input{}, err
	}
	return Input{port}, nil
}

// Wire describes the wire.
func (in Input) Wire() Wire { return in.port.Wire }

// Set writes the wire, as SetWire does.
func (in Input) Set(s *State, v value.Value) error {
	if in.port != nil && in.port.unnamedIn == s.program {
		return s.SetWire(in.port.Name, v)
	}
	if in.port == nil || in.port.program != s.program {
		return errOtherProgram
	}
	t, err := s.targetOf(in.port)
	if err != nil {
		return err
	}
	return s.write(t, v)
}
