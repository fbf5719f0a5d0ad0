package fn

import (
	"fmt"
	"log/slog"
	"slices"
	"unsafe"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

// maxHeld is the limit in bytes on all the values of one row together.
const maxHeld = 8 * value.MaxSize

var errHeld = fmt.Errorf("the values of one row would pass the limit of %d MiB together", maxHeld>>20)

// Slot is the place of one value in a Frame.
type Slot int32

// Frame is the unboxed storage of one row.
type Frame struct {
	Words []uint64
	Spans []string
	// Types has the type of what each slot holds now: value.None when it is absent. The caller of a step sets the
	// types of its results beforehand.
	Types []value.Type
	// Events is the port that diagnostic functions emit to. It may be nil.
	Events slog.Handler
	// Cycle is the first coordinate, for messages, and Fiber numbers the frame among the running fibers.
	Cycle, Fiber uint64

	scratch [][]byte
	// held is the capacity of all the scratch.
	held int
	row  Row
}

// NewFrame makes a frame of n slots, all None.
func NewFrame(n int) Frame {
	return Frame{
		Words: make([]uint64, n), Spans: make([]string, n), Types: make([]value.Type, n), scratch: make([][]byte, n),
	}
}

// Clone copies a frame in which nothing has been computed.
func (f *Frame) Clone() Frame {
	return Frame{
		Words: slices.Clone(f.Words), Spans: slices.Clone(f.Spans), Types: slices.Clone(f.Types),
		Events: f.Events, scratch: make([][]byte, len(f.Words)),
	}
}

// Get reads a slot. A computed span is good until its slot is computed again.
func (f *Frame) Get(s Slot) value.Value {
	t := f.Types[s]
	if !t.IsSpan() {
		if t == value.None {
			return value.Value{}
		}
		return value.Value{Type: t, Word: f.Words[s]}
	}
	return value.Value{Type: t, Span: f.Spans[s]}
}

// Keep reads a slot so that the value stays valid. It copies a computed span, once.
func (f *Frame) Keep(s Slot) value.Value {
	if span := f.Spans[s]; span != "" && unsafe.StringData(span) == unsafe.SliceData(f.scratch[s]) {
		f.Spans[s] = string(f.scratch[s])
	}
	return f.Get(s)
}

// Lend is Keep, but it copies computed text to the end of an arena. The value is good until the arena is reused.
func (f *Frame) Lend(s Slot, arena *[]byte) value.Value {
	v := f.Get(s)
	if v.Type != value.Str && v.Type != value.JSON && v.Type != value.Bytes {
		return f.Keep(s)
	}
	if unsafe.StringData(v.Span) == unsafe.SliceData(f.scratch[s]) {
		*arena = append(*arena, v.Span...)
		v.Span = value.View((*arena)[len(*arena)-len(v.Span):])
	}
	return v
}

// Put stores a value whose span will not change.
func (f *Frame) Put(s Slot, v value.Value) {
	f.Types[s], f.Words[s], f.Spans[s] = v.Type, v.Word, v.Span
}

// Set stores a copy of v, which may be None.
func (f *Frame) Set(s Slot, v value.Value) error {
	f.Put(s, v)
	if !v.Type.IsSpan() || v.Type == value.Handle {
		return nil
	}
	return f.setSpan(s, append(f.scratch[s][:0], v.Span...))
}

func (f *Frame) setSpan(s Slot, b []byte) error {
	if len(b) > value.MaxSize {
		f.held -= cap(f.scratch[s])
		f.scratch[s], f.Spans[s] = nil, ""
		return value.ErrTooLarge
	}
	if f.held += cap(b) - cap(f.scratch[s]); f.held > maxHeld {
		f.held -= cap(b)
		f.scratch[s], f.Spans[s] = nil, ""
		return errHeld
	}
	f.scratch[s], f.Spans[s] = b, value.View(b)
	return nil
}
