package fn

import (
	"log/slog"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Row is a General body's view of its arguments and results.
type Row struct {
	frame   *Frame
	in, out []Slot
}

// Len is the number of wire arguments.
func (r *Row) Len() int { return len(r.in) }

// Arg is wire argument i.
func (r *Row) Arg(i int) value.Value { return r.frame.Get(r.in[i]) }

// Word is wire argument i, of a word type.
func (r *Row) Word(i int) uint64 { return r.frame.Words[r.in[i]] }

// SetWord sets result i, of a word type.
func (r *Row) SetWord(i int, w uint64) { r.frame.Words[r.out[i]] = w }

// Buffer is the emptied storage of result i. Append to it, then hand it to SetSpan.
func (r *Row) Buffer(i int) []byte { return r.frame.scratch[r.out[i]][:0] }

// SetSpan sets result i, of a span type. It fails past value.MaxSize.
func (r *Row) SetSpan(i int, b []byte) error { return r.frame.setSpan(r.out[i], b) }

// Set sets result i to a copy of v, which may be None.
func (r *Row) Set(i int, v value.Value) error { return r.frame.Set(r.out[i], v) }

// Cycle is the cycle being evaluated.
func (r *Row) Cycle() uint64 { return r.frame.Cycle }

// Fiber is the number of the fiber that evaluates the row.
func (r *Row) Fiber() uint64 { return r.frame.Fiber }

// Events is the port for diagnostic events, or nil.
func (r *Row) Events() slog.Handler { return r.frame.Events }

func (r *Row) setOrFail(b []byte, err error) error {
	if err != nil {
		return err
	}
	return r.SetSpan(0, b)
}
