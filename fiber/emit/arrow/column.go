package arrow

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
)

// column is the buffers of one array. They are filled here and not by Arrow's builders, which cannot reuse their storage.
type column struct {
	from kernel.Type
	to   arrow.DataType
	// width is the bytes in a value. It is 0 for a bool, and where offsets say where each value ends.
	width int

	rows, nulls   int
	valid, values []byte
	offsets       []int32
	// items has the elements of a list.
	items *column
}

func newColumn(from kernel.Type, to arrow.DataType) *column {
	c := &column{from: from, to: to}
	switch to := to.(type) {
	case *arrow.ListType:
		c.items, c.offsets = newColumn(from.Elem(), to.Elem()), []int32{0}
	case arrow.FixedWidthDataType:
		c.width = to.BitWidth() / 8
	default:
		c.offsets = []int32{0}
	}
	return c
}

func (c *column) add(b *kernel.Batch, at int) error {
	first, nones := c.rows, b.Nones(at)
	c.rows += b.Len()
	c.valid = appendBits(c.valid, c.rows, 0xff)
	for row, none := range nones {
		if none {
			c.valid[(first+row)/8] &^= 1 << ((first + row) % 8)
			c.nulls++
		}
	}
	if c.from.IsWord() {
		c.addWords(b.Bits(at), nones, first)
		return nil
	}
	for row := range b.Len() {
		span := b.Bytes(at, row)
		switch {
		case c.width > 0:
			c.values = append(append(c.values, span...), make([]byte, c.width-len(span))...)
			continue
		case c.items != nil:
			c.items.addItems(span)
			c.offsets = append(c.offsets, int32(c.items.rows))
			continue
		case c.from == kernel.Str || c.from == kernel.JSON || c.from == kernel.Bytes:
			c.values = append(c.values, span...)
		default:
			c.values = link.AppendDisplay(c.values, b, at, row)
		}
		c.offsets = append(c.offsets, int32(len(c.values)))
	}
	if len(c.values) > math.MaxInt32 || c.items != nil && len(c.items.values) > math.MaxInt32 {
		return errors.New("a record batch would pass 2 GB")
	}
	return nil
}

// addWords writes 0 for None, whose word may be left from other rows, so that the bytes do not depend on the fibers.
func (c *column) addWords(words []uint64, nones []bool, first int) {
	if c.from == kernel.Bool {
		c.values = appendBits(c.values, c.rows, 0)
		for row, w := range words {
			if w != 0 && (nones == nil || !nones[row]) {
				c.values[(first+row)/8] |= 1 << ((first + row) % 8)
			}
		}
		return
	}
	// Each store is 8 bytes wide, and the next value covers what is too much.
	values, width := slices.Grow(c.values, len(words)*c.width+8), c.width
	room := values[len(values):cap(values)]
	for row, w := range words {
		if nones != nil && nones[row] {
			w = 0
		}
		binary.LittleEndian.PutUint64(room[row*width:], w)
		if width == 16 {
			binary.LittleEndian.PutUint64(room[row*width+8:], uint64(int64(w)>>63))
		}
	}
	c.values = values[:c.rows*width]
}

func (c *column) addItems(list []byte) {
	if c.width > 0 {
		c.values, c.rows = append(c.values, list...), c.rows+len(list)/c.width
	} else if len(list) > 0 {
		for item := range link.Texts(list) {
			c.values = append(c.values, item...)
			c.offsets, c.rows = append(c.offsets, int32(len(c.values))), c.rows+1
		}
	}
}

// appendBits lengthens a bitmap to hold so many bits.
func appendBits(bitmap []byte, bits int, fill byte) []byte {
	for len(bitmap)*8 < bits {
		bitmap = append(bitmap, fill)
	}
	return bitmap
}

// data views the buffers as an array, which is good until reset.
func (c *column) data() arrow.ArrayData {
	buffers := []*memory.Buffer{nil}
	if c.nulls > 0 {
		buffers[0] = memory.NewBufferBytes(c.valid)
	}
	if c.offsets != nil {
		buffers = append(buffers, memory.NewBufferBytes(arrow.GetBytes(c.offsets)))
	}
	if c.items != nil {
		return array.NewData(c.to, c.rows, buffers, []arrow.ArrayData{c.items.data()}, c.nulls, 0)
	}
	return array.NewData(c.to, c.rows, append(buffers, memory.NewBufferBytes(c.values)), nil, c.nulls, 0)
}

func (c *column) reset() {
	c.rows, c.nulls, c.valid, c.values, c.offsets = 0, 0, c.valid[:0], c.values[:0], c.offsets[:min(len(c.offsets), 1)]
	if c.items != nil {
		c.items.reset()
	}
}
