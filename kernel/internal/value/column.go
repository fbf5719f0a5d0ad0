package value

import (
	"encoding/binary"
	"errors"
	"slices"
	"unsafe"
)

const (
	// Stride is the number of rows that vector code takes at a time. A column's capacity is a multiple of it, so
	// such code may read and write past the last row.
	Stride = 16
	// Pad is the spare capacity after the bytes of a column, so that wide loads may run past the last span.
	Pad = 64
	// MaxArena is the size in bytes at which a column of several rows gives up with ErrArenaFull.
	MaxArena = 4 << 20
)

// ErrArenaFull asks for the batch again with fewer rows.
var ErrArenaFull = errors.New("the rows are too large for one batch")

// Column holds one wire's values for consecutive cycles.
type Column struct {
	// Words has a word for each row: the value itself, or a SpanAt into Bytes.
	Words []uint64
	// Bytes is the column's arena, or a Dictionary's bytes. At least Pad bytes of capacity follow it.
	Bytes []byte
	// None marks the absent rows, and is empty when there are none. Only a body that asks for it gets such a column.
	None []bool
	Type Type
	// Uniform says that all rows hold the same value. Words is filled all the same.
	Uniform bool

	arena []byte
}

// NewColumn makes an empty column with room for the given number of rows.
func NewColumn(t Type, rows int) *Column {
	return &Column{Type: t, Words: make([]uint64, 0, (rows+Stride-1)/Stride*Stride)}
}

// SpanAt packs the place of a span within a column's bytes.
func SpanAt(offset, length int) uint64 { return uint64(offset)<<32 | uint64(length) }

// Span is the span in row i. It is good until the column is filled again.
func (c *Column) Span(i int) string {
	w := c.Words[i]
	return View(c.Bytes[w>>32:][:uint32(w)])
}

// Arena is the column's own storage, emptied. Append the rows to it, then hand it to SetArena.
func (c *Column) Arena() []byte { return c.arena[:0] }

// SetArena makes b the bytes that the spans point into, and keeps it for reuse.
func (c *Column) SetArena(b []byte) {
	c.arena = slices.Grow(b, Pad)
	c.Bytes = c.arena
}

// Value is the value in row i.
func (c *Column) Value(i int) Value {
	switch {
	case len(c.None) > 0 && c.None[i]:
		return Value{}
	case c.Type.IsWord():
		return Value{Type: c.Type, Word: c.Words[i]}
	case c.Type == Dyn:
		s := c.Span(i)
		return Value{Type: Type(s[0]), Word: binary.LittleEndian.Uint64(Raw(s[1:])), Span: s[9:]}
	default:
		return Value{Type: c.Type, Span: c.Span(i)}
	}
}

// Size is the bytes that the rows would take if each had its own copy.
func (c *Column) Size() int {
	size := 8 * len(c.Words)
	switch {
	case c.Type.IsWord():
	case c.Uniform:
		size += len(c.Words) * len(c.Bytes)
	case unsafe.SliceData(c.Bytes) == unsafe.SliceData(c.arena):
		size += len(c.Bytes)
	default:
		for _, w := range c.Words {
			size += int(uint32(w))
		}
	}
	return size
}

// Reset empties the column, for Push.
func (c *Column) Reset() {
	c.Words, c.None, c.Uniform = c.Words[:0], c.None[:0], false
	c.SetArena(c.Arena())
}

// Push adds a row. A handle is stored without its resource.
func (c *Column) Push(v Value) {
	if v.IsNone() || len(c.None) > 0 {
		c.None = append(c.None, make([]bool, len(c.Words)-len(c.None))...)
		c.None = append(c.None, v.IsNone())
	}
	if len(c.Words) == cap(c.Words) {
		c.Words = append(make([]uint64, 0, max(2*len(c.Words), Stride)), c.Words...)
	}
	if c.Type.IsWord() {
		c.Words = append(c.Words, v.Word)
		return
	}
	b := c.arena
	if c.Type == Dyn {
		b = binary.LittleEndian.AppendUint64(append(b, byte(v.Type)), v.Word)
	}
	if v.Type != Handle {
		b = append(b, v.Span...)
	}
	c.Words = append(c.Words, SpanAt(len(c.arena), len(b)-len(c.arena)))
	c.SetArena(b)
}

// Repeat fills the column with rows copies of v.
func (c *Column) Repeat(v Value, rows int) {
	c.Reset()
	c.Push(v)
	c.Words, c.Uniform = c.Words[:rows], true
	for i := 1; i < rows; i++ {
		c.Words[i] = c.Words[0]
		if v.IsNone() {
			c.None = append(c.None, true)
		}
	}
}

// Dictionary is a constant list of spans. A column that picks from it copies no text: its Words come from Spans, and
// its Bytes are the dictionary's.
type Dictionary struct {
	Spans []uint64
	Bytes []byte
}

// NewDictionary lays out the entries.
func NewDictionary(entries []string) Dictionary {
	var d Dictionary
	for _, e := range entries {
		d.Spans = append(d.Spans, SpanAt(len(d.Bytes), len(e)))
		d.Bytes = append(d.Bytes, e...)
	}
	d.Bytes = slices.Grow(d.Bytes, Pad)
	return d
}
