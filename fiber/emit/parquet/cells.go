package parquet

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	pq "github.com/parquet-go/parquet-go"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
)

// cells is one column of a batch as parquet-go takes it. Values point into the batch, and allocate nothing.
type cells struct {
	values []pq.Value
	marks  []mark
	halves []byte
	// items is the text of the lists' elements.
	items []byte
	// present is the definition level of a value that is not None: 1, or 0 in a required column.
	present int
}

// mark is where a row ends: after how many values, and about how many bytes. Each row counts for some bytes.
type mark struct{ values, bytes int }

// valueBytes is what a value counts for, besides its text.
const valueBytes = 8

func (c *cells) load(b *kernel.Batch, column int, wire kernel.Wire) error {
	t := wire.Type
	if c.present = 1; !wire.Nullable {
		if c.present = 0; slices.Contains(b.Nones(column), true) {
			return errors.New("a value is None, though the column is required")
		}
	}
	c.marks = slices.Grow(c.marks[:0], b.Len())[:b.Len()]
	if isList(t) {
		c.lists(b, column, scalar(t))
		return nil
	}
	c.values = slices.Grow(c.values[:0], b.Len())[:b.Len()]
	switch {
	case t.IsWord():
		c.words(b.Bits(column), t)
	case t == kernel.Str || t == kernel.Bytes || t == kernel.JSON || isRaw(t):
		c.spans(b, column, t)
	default:
		c.texts(b, column)
	}
	for row, none := range b.Nones(column) {
		if none {
			c.values[row] = pq.NullValue().Level(0, 0, 0)
		}
	}
	return nil
}

func (c *cells) words(words []uint64, t kernel.Type) {
	c.halves = c.halves[:0]
	for row, w := range words {
		if t == kernel.F16 {
			c.halves = binary.LittleEndian.AppendUint16(c.halves, uint16(w))
			c.values[row] = pq.FixedLenByteArrayValue(c.halves[2*row:]).Level(0, c.present, 0)
		} else {
			c.values[row] = number(w, t).Level(0, c.present, 0)
		}
		c.marks[row] = mark{row + 1, (row + 1) * valueBytes}
	}
}

func number(w uint64, t kernel.Type) pq.Value {
	switch t {
	case kernel.U64, kernel.I64, kernel.Timestamp:
		return pq.Int64Value(int64(w))
	case kernel.F64:
		return pq.DoubleValue(math.Float64frombits(w))
	case kernel.F32:
		return pq.FloatValue(math.Float32frombits(uint32(w)))
	case kernel.Bool:
		return pq.BooleanValue(w != 0)
	default:
		if t.IsDecimal() && !isNarrow(t) {
			return pq.Int64Value(int64(w))
		}
		return pq.Int32Value(int32(w))
	}
}

func (c *cells) spans(b *kernel.Batch, column int, t kernel.Type) {
	size := 0
	for row := range c.values {
		span := b.Bytes(column, row)
		if isRaw(t) {
			c.values[row] = pq.FixedLenByteArrayValue(span).Level(0, c.present, 0)
		} else {
			c.values[row] = pq.ByteArrayValue(span).Level(0, c.present, 0)
		}
		size += valueBytes + len(span)
		c.marks[row] = mark{row + 1, size}
	}
}

// texts takes the display form of types that Parquet lacks.
func (c *cells) texts(b *kernel.Batch, column int) {
	size := 0
	for row := range c.values {
		text := []byte(b.Value(column, row).String())
		c.values[row] = pq.ByteArrayValue(text).Level(0, c.present, 0)
		size += valueBytes + len(text)
		c.marks[row] = mark{row + 1, size}
	}
}

// lists uses the definition levels 0 for None, present for an empty list and one more for an element.
func (c *cells) lists(b *kernel.Batch, column int, elem kernel.Type) {
	c.values, c.items = c.values[:0], c.items[:0]
	for row := range c.marks {
		span := b.Bytes(column, row)
		switch {
		case b.IsNone(column, row):
			c.values = append(c.values, pq.NullValue().Level(0, 0, 0))
		case len(span) == 0 || elem == kernel.Str && string(span) == "[]":
			c.values = append(c.values, pq.NullValue().Level(0, c.present, 0))
		case elem == kernel.Str:
			repeats := 0
			for item := range link.Texts(span) {
				c.items = append(c.items, item...)
				c.values = append(c.values, pq.ByteArrayValue(c.items[len(c.items)-len(item):]).Level(repeats, c.present+1, 0))
				repeats = 1
			}
		default:
			for at, size := 0, elem.Size(); at < len(span); at += size {
				c.values = append(c.values, element(span[at:at+size], elem).Level(min(at, 1), c.present+1, 0))
			}
		}
		c.marks[row] = mark{len(c.values), len(c.values)*valueBytes + len(c.items)}
	}
}

func element(b []byte, t kernel.Type) pq.Value {
	switch t {
	case kernel.F16:
		return pq.FixedLenByteArrayValue(b)
	case kernel.I8:
		return pq.Int32Value(int32(int8(b[0])))
	case kernel.I16:
		return pq.Int32Value(int32(int16(binary.LittleEndian.Uint16(b))))
	case kernel.I32, kernel.F32:
		return number(uint64(binary.LittleEndian.Uint32(b)), t)
	default:
		return number(binary.LittleEndian.Uint64(b), t)
	}
}
