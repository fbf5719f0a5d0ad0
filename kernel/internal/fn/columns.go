package fn

import (
	"slices"
	"unsafe"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Columns computes a function for many rows. All columns have the same length, no row is None, and no result shares
// storage with an argument. After an error the rows are computed again one by one, so the error need not be exact.
// A form that makes spans returns value.ErrArenaFull rather than grow its arena far past value.MaxArena.
type Columns func(out, in []*value.Column) error

// FailedRows is the error of a column form that has computed every row that it could, and knows which those are.
type FailedRows struct{ Rows []bool }

func (*FailedRows) Error() string { return "some rows failed" }

// Reset gives Rows, for that many rows of which none has failed.
func (f *FailedRows) Reset(rows int) []bool {
	f.Rows = slices.Grow(f.Rows[:0], rows)[:rows]
	clear(f.Rows)
	return f.Rows
}

// If gives f if some row failed, and otherwise nil.
func (f *FailedRows) If(some bool) error {
	if some {
		return f
	}
	return nil
}

// Tuned returns the body with a column form for its one result. The form keeps no state; one that needs scratch
// space is set through NewColumns.
func (b Body) Tuned(form func(out *value.Column, in []*value.Column) error) Body {
	b.NewColumns, b.ReadsMasks = stateless(form), false
	return b
}

func stateless(form func(out *value.Column, in []*value.Column) error) func() Columns {
	return func() Columns {
		return func(out, in []*value.Column) error { return form(out[0], in) }
	}
}

// Loop makes the generic column form, which runs the body's step on each row in turn.
func (b Body) Loop(args, results int) Columns {
	f, step := b.Alone(args, results)
	return func(out, in []*value.Column) error {
		rows := len(out[0].Words)
		for k, c := range out {
			c.Reset()
			f.Types[args+k] = c.Type
		}
		for i := range rows {
			for k, c := range in {
				f.Put(Slot(k), c.Value(i))
			}
			if err := step(&f); err != nil {
				return err
			}
			for k, c := range out {
				if c.Push(f.Get(Slot(args + k))); len(c.Bytes) > value.MaxArena {
					return value.ErrArenaFull
				}
			}
		}
		return nil
	}
}

func cell[T Arg](c *value.Column, i int) (x T) {
	if unsafe.Sizeof(x) == unsafe.Sizeof("") {
		s := c.Span(i)
		return *(*T)(unsafe.Pointer(&s))
	}
	return fromWord[T](&c.Words[i])
}

//go:noinline
func mapLoop1[A Arg, R Word](body func(A) R) func() Columns {
	return stateless(func(out *value.Column, in []*value.Column) error {
		words, a := out.Words, in[0]
		for i := range words {
			words[i] = toWord(body(cell[A](a, i)))
		}
		return nil
	})
}

//go:noinline
func mapLoop2[A, B Arg, R Word](body func(A, B) R) func() Columns {
	return stateless(func(out *value.Column, in []*value.Column) error {
		words, a, b := out.Words, in[0], in[1]
		for i := range words {
			words[i] = toWord(body(cell[A](a, i), cell[B](b, i)))
		}
		return nil
	})
}

//go:noinline
func textLoop1[A Arg](body func([]byte, A) []byte) func() Columns {
	return stateless(func(out *value.Column, in []*value.Column) error {
		arena, a := out.Arena(), in[0]
		for i := range out.Words {
			at := len(arena)
			if arena = body(arena, cell[A](a, i)); len(arena) > value.MaxArena {
				return value.ErrArenaFull
			}
			out.Words[i] = value.SpanAt(at, len(arena)-at)
		}
		out.SetArena(arena)
		return nil
	})
}

// tryLoop makes the column form of a function that gives a word or fails.
func tryLoop(row func(in []*value.Column, i int) (uint64, error)) func() Columns {
	return func() Columns {
		var failures FailedRows
		return func(out, in []*value.Column) error {
			words := out[0].Words
			failed, some := failures.Reset(len(words)), false
			for i := range words {
				var err error
				if words[i], err = row(in, i); err != nil {
					failed[i], some = true, true
				}
			}
			return failures.If(some)
		}
	}
}
