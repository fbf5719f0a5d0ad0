package kernel

import (
	"strings"
	"unsafe"

	"github.com/pdrun/pdrun/kernel/internal/core"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Batch holds the values of some wires for consecutive cycles, in typed columns. It belongs to its state, whose
// coordinates it moves to the last cycle that it fills.
//
// A Fill is one read: it loads the externs, shared wires and outer wires when it starts, so all its rows and columns see
// one value of each. Only a volatile wire is read again for each row. If that is an outer wire that is computed from
// cells, each row is a read of its own.
//
// Wires are evaluated a column at a time, but for those that reach a volatile node or a side effect.
type Batch batch

func (b *Batch) core() *core.Batch { return (*core.Batch)(b) }

// NewBatch makes a batch with a column for each of the named wires, which may be any that Pull reads.
func (s *PolydatState) NewBatch(names ...string) (*Batch, error) {
	b, err := s.core().NewBatch(names...)
	return (*Batch)(b), err
}

// Fill evaluates up to rows cycles from start, with every coordinate set to the cycle, and says how many it did: at
// least one, and at most 512. If a cycle fails, the batch holds the rows before it.
func (b *Batch) Fill(start uint64, rows int) (int, error) { return b.core().Fill(start, rows) }

// Len is the number of rows that the last Fill gave.
func (b *Batch) Len() int { return b.core().Len() }

// Wires describes the columns.
func (b *Batch) Wires() []Wire { return wiresOf(b.core().Wires()) }

// Value is one cell. It stays valid after the next Fill. A handle comes without its resource.
func (b *Batch) Value(column, row int) Value {
	v := b.core().Columns()[column].Value(row)
	v.Span = strings.Clone(v.Span)
	return wrap(v)
}

// IsNone reports whether a cell is None. The typed views show such a cell as zero or empty.
func (b *Batch) IsNone(column, row int) bool { return b.core().Columns()[column].Value(row).IsNone() }

// Uint64s views a column of an unsigned type up to u64, or of bool as 0 and 1, and is nil for another type. Like all
// views, it copies nothing, must not be changed, and is good until the next Fill.
func (b *Batch) Uint64s(column int) []uint64 {
	return view[uint64](b, column, func(t Type) bool { return t.IsUnsigned() || t == Bool })
}

// Int64s views a column of a signed type up to i64, and is nil for another type. It also views timestamps as
// microseconds since 1970, dates as days since 1970, and decimals with their point left out.
func (b *Batch) Int64s(column int) []int64 {
	return view[int64](b, column, func(t Type) bool { return t.IsSigned() || value.Type(t).IsLogical() })
}

// Float64s views a column of f64, and is nil for another type.
func (b *Batch) Float64s(column int) []float64 {
	return view[float64](b, column, func(t Type) bool { return t == F64 })
}

// Bits views a column of a type for which [Type.IsWord] holds, and is nil for another type. A signed integer is
// sign-extended, and a float is its IEEE 754 bits, at its own width.
func (b *Batch) Bits(column int) []uint64 { return view[uint64](b, column, Type.IsWord) }

// Nones views which cells of a column are None. It may be nil if none is.
func (b *Batch) Nones(column int) []bool {
	if c := b.core().Columns()[column]; len(c.None) > 0 {
		return c.None[:b.Len()]
	}
	return nil
}

// Bytes views one cell of a str, bytes or json column, a uuid's 16 bytes, a list of text as a JSON array, or a vector's
// little-endian elements. It is nil for a word.
func (b *Batch) Bytes(column, row int) []byte {
	c := b.core().Columns()[column]
	if len(c.None) == 0 && !c.Type.IsWord() && c.Type != value.Dyn {
		return value.Raw(c.Span(row))
	}
	return value.Raw(c.Value(row).Span)
}

func view[T uint64 | int64 | float64](b *Batch, column int, fits func(Type) bool) []T {
	c := b.core().Columns()[column]
	if !c.Type.IsWord() || !fits(Type(c.Type)) {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(c.Words))), b.Len())
}
