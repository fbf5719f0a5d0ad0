package fn

import (
	"unsafe"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Step computes a node's results in a frame.
type Step func(f *Frame) error

// Body is a function ready to run. It is shared between goroutines.
type Body struct {
	// Bind makes the step for a node with the given slots.
	Bind func(in, out []Slot) Step
	// Total says that the body cannot fail and gives one word.
	Total bool
	// Word1 or Word2 is the scalar function itself, if it takes and gives u64. Calling it directly saves a step.
	Word1 func(uint64) uint64
	Word2 func(a, b uint64) uint64
	// NewColumns, if set, makes a column form for one goroutine's use.
	NewColumns func() Columns
	// ReadsMasks says that the column form takes columns with None rows, if the function sees None.
	ReadsMasks bool
	// Size is the bytes of the tables, images and files that went into the body. They count toward a program's limit.
	Size int
}

// Sized adds to the body's size.
func (b Body) Sized(bytes int) Body {
	b.Size += bytes
	return b
}

// Word is the Go form of a word: any unsigned integer, any signed integer, f64, bool.
type Word interface {
	uint64 | int64 | float64 | bool
}

// Arg is the Go form of an argument. Every span type is a string, which is good only during the call.
type Arg interface{ Word | string }

// The size of T is known when these are compiled, so each is one load or store.

func fromWord[T Arg](w *uint64) T { return *(*T)(unsafe.Pointer(w)) }

func toWord[T Word](x T) uint64 {
	if unsafe.Sizeof(x) == 1 {
		return uint64(*(*uint8)(unsafe.Pointer(&x)))
	}
	return *(*uint64)(unsafe.Pointer(&x))
}

func load[T Arg](f *Frame, s Slot) (x T) {
	if unsafe.Sizeof(x) == unsafe.Sizeof("") {
		return *(*T)(unsafe.Pointer(&f.Spans[s]))
	}
	return *(*T)(unsafe.Pointer(&f.Words[s]))
}

// The makers below are not inlined, because the compiler inlines nothing within a closure that it has copied to a
// caller, and these closures are the inner loop.

// General makes a body of any arity from a function of a Row.
func General(body func(r *Row) error) Body {
	return Body{Bind: func(in, out []Slot) Step {
		return func(f *Frame) error {
			f.row = Row{f, in, out}
			return body(&f.row)
		}
	}}
}

// Constant makes a body that always gives v.
func Constant(v value.Value) Body {
	return Body{Bind: func(_, out []Slot) Step {
		return func(f *Frame) error { f.Put(out[0], v); return nil }
	}}
}

// Failing makes a body that always fails.
func Failing(err error) Body { return General(func(*Row) error { return err }) }

// Same makes a body that passes a word on.
func Same() Body {
	return Map1(func(w uint64) uint64 { return w }).Tuned(func(out *value.Column, in []*value.Column) error {
		copy(out.Words, in[0].Words)
		return nil
	})
}

// Map1 makes a body that gives a word and cannot fail.
//
//go:noinline
func Map1[A Arg, R Word](body func(A) R) Body {
	direct, _ := any(body).(func(uint64) uint64)
	return Body{Total: true, Word1: direct, NewColumns: mapLoop1(body), Bind: func(in, out []Slot) Step {
		a, r := in[0], out[0]
		return func(f *Frame) error { f.Words[r] = toWord(body(load[A](f, a))); return nil }
	}}
}

// Map2 is Map1 for two arguments.
//
//go:noinline
func Map2[A, B Arg, R Word](body func(A, B) R) Body {
	direct, _ := any(body).(func(a, b uint64) uint64)
	return Body{Total: true, Word2: direct, NewColumns: mapLoop2(body), Bind: func(in, out []Slot) Step {
		a, b, r := in[0], in[1], out[0]
		return func(f *Frame) error { f.Words[r] = toWord(body(load[A](f, a), load[B](f, b))); return nil }
	}}
}

// Map3 is Map1 for three arguments.
//
//go:noinline
func Map3[A, B, C Arg, R Word](body func(A, B, C) R) Body {
	return Body{Total: true, Bind: func(in, out []Slot) Step {
		a, b, c, r := in[0], in[1], in[2], out[0]
		return func(f *Frame) error {
			f.Words[r] = toWord(body(load[A](f, a), load[B](f, b), load[C](f, c)))
			return nil
		}
	}}
}

// Try1 makes a body that gives a word or fails.
//
//go:noinline
func Try1[A Arg, R Word](body func(A) (R, error)) Body {
	loop := tryLoop(func(in []*value.Column, i int) (uint64, error) {
		x, err := body(cell[A](in[0], i))
		return toWord(x), err
	})
	return Body{NewColumns: loop, Bind: func(in, out []Slot) Step {
		a, r := in[0], out[0]
		return func(f *Frame) error {
			x, err := body(load[A](f, a))
			f.Words[r] = toWord(x)
			return err
		}
	}}
}

// Try2 is Try1 for two arguments.
//
//go:noinline
func Try2[A, B Arg, R Word](body func(A, B) (R, error)) Body {
	loop := tryLoop(func(in []*value.Column, i int) (uint64, error) {
		x, err := body(cell[A](in[0], i), cell[B](in[1], i))
		return toWord(x), err
	})
	return Body{NewColumns: loop, Bind: func(in, out []Slot) Step {
		a, b, r := in[0], in[1], out[0]
		return func(f *Frame) error {
			x, err := body(load[A](f, a), load[B](f, b))
			f.Words[r] = toWord(x)
			return err
		}
	}}
}

// Try3 is Try1 for three arguments.
//
//go:noinline
func Try3[A, B, C Arg, R Word](body func(A, B, C) (R, error)) Body {
	loop := tryLoop(func(in []*value.Column, i int) (uint64, error) {
		x, err := body(cell[A](in[0], i), cell[B](in[1], i), cell[C](in[2], i))
		return toWord(x), err
	})
	return Body{NewColumns: loop, Bind: func(in, out []Slot) Step {
		a, b, c, r := in[0], in[1], in[2], out[0]
		return func(f *Frame) error {
			x, err := body(load[A](f, a), load[B](f, b), load[C](f, c))
			f.Words[r] = toWord(x)
			return err
		}
	}}
}

// Text1 makes a body that appends a span to dst, and leaves alone what dst already holds.
//
//go:noinline
func Text1[A Arg](body func(dst []byte, a A) []byte) Body {
	return Body{NewColumns: textLoop1(body), Bind: func(in, out []Slot) Step {
		a, r := in[0], out[0]
		return func(f *Frame) error { return f.setSpan(r, body(f.scratch[r][:0], load[A](f, a))) }
	}}
}

// Text2 is Text1 for two arguments.
func Text2[A, B Arg](body func(dst []byte, a A, b B) []byte) Body {
	return TryText2(func(dst []byte, a A, b B) ([]byte, error) { return body(dst, a, b), nil })
}

// TryText1 is Text1 for a body that may fail.
func TryText1[A Arg](body func(dst []byte, a A) ([]byte, error)) Body {
	return General(func(r *Row) error {
		return r.setOrFail(body(r.Buffer(0), load[A](r.frame, r.in[0])))
	})
}

// TryText2 is Text2 for a body that may fail.
func TryText2[A, B Arg](body func(dst []byte, a A, b B) ([]byte, error)) Body {
	return General(func(r *Row) error {
		return r.setOrFail(body(r.Buffer(0), load[A](r.frame, r.in[0]), load[B](r.frame, r.in[1])))
	})
}

// Pick makes a body that gives the entry whose index choose computes. On columns it copies no text.
//
//go:noinline
func Pick[A Word](entries []string, choose func(A) int) Body {
	dict := value.NewDictionary(entries)
	body := Body{Bind: func(in, out []Slot) Step {
		a, r := in[0], out[0]
		return func(f *Frame) error { f.Spans[r] = entries[choose(load[A](f, a))]; return nil }
	}}
	return body.Tuned(func(out *value.Column, in []*value.Column) error {
		for i := range out.Words {
			out.Words[i] = dict.Spans[choose(fromWord[A](&in[0].Words[i]))]
		}
		out.Bytes = dict.Bytes
		return nil
	})
}
