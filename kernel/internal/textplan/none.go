package textplan

import (
	"slices"
	"unsafe"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

// maxEnclosed is the length of the longest span that enclosed takes. It is less than value.Pad.
const maxEnclosed = 48

// gaps is the storage for a column with None rows. It is encoded as if it had none, by whichever fast form suits it, and
// then the spans of those rows are replaced.
type gaps struct {
	rows   []int
	filled value.Column
	// opening and closing are the fields on either side of the column's. Short text is copied into opening instead.
	opening, closing cells
	none             []byte
}

// addWithNone adds the fields of a column that has a mask, and reports whether they fit in room.
func (w *Writer) addWithNone(c *cells, s *step, col *value.Column, room int) bool {
	if c.gaps == nil {
		c.gaps = &gaps{}
	}
	g, rows := c.gaps, len(w.words)
	g.none = s.cell(g.none[:0], value.Value{})
	present := slices.Index(col.None[:rows], false)
	if present < 0 {
		w.batch.literals = append(w.batch.literals, g.none...)
		return true
	}
	g.rows = value.Marked(g.rows[:0], col.None[:rows])
	words := resize(g.filled.Words, rows)
	copy(words, col.Words)
	for _, row := range g.rows {
		words[row] = words[present]
	}
	g.filled = value.Column{Type: col.Type, Words: words, Bytes: col.Bytes}
	f, quoted := c.field(s, &g.filled, w.words, room)
	if f.size > room {
		return false
	}
	if quoted && f.longest <= maxEnclosed { // A None row has no quotes, so they cannot go in the literals.
		c, quoted = &g.opening, false
		f = c.enclosed(&f, s.form.quote()[0])
	}
	var none uint64
	inCells := !quoted && unsafe.SliceData(f.bytes) == unsafe.SliceData(c.bytes)
	if inCells { // The bytes are not the column's, so they can take the text for None.
		none = value.SpanAt(len(f.bytes), len(g.none))
		c.bytes = slices.Grow(append(f.bytes, g.none...), value.Pad)
		f.bytes, f.longest, f.size = padded(c.bytes), max(f.longest, len(g.none)), f.size+len(g.rows)*len(g.none)
	}
	for _, row := range g.rows {
		f.spans[row] = none
	}
	switch {
	case quoted:
		w.batch.add(g.opening.beside(s.form.quote(), g.none, g.rows, rows))
		w.batch.add(f)
		w.batch.add(g.closing.beside(s.form.quote(), nil, g.rows, rows))
	case len(g.none) > 0 && !inCells:
		w.batch.add(g.opening.beside("", g.none, g.rows, rows))
		fallthrough
	default:
		w.batch.add(f)
	}
	return true
}

// enclosed copies each span of a field into a cell of one size, between quotes. That costs less than joining two more fields.
func (c *cells) enclosed(text *field, quote byte) field {
	rows, longest := len(text.spans), text.longest
	width := longest + len(`""`)
	c.spans, c.bytes = resize(c.spans, rows), resize(c.bytes, rows*width+value.Pad)
	encloseSpans(address(c.bytes), address(text.bytes), c.spans, text.spans, longest, quote)
	return c.finish(c.bytes[:rows*width], width)
}

// encloseSpans is the loop of enclosed. Both texts are padded, and each cell writes over what the last one spilled.
// On its own it keeps its variables in registers.
//
//go:noinline
func encloseSpans(to, from unsafe.Pointer, cells, spans []uint64, longest int, quote byte) {
	cells = cells[:len(spans)]
	at := 0
	for i, span := range spans {
		cell := unsafe.Add(to, at)
		dst, src, n := (*[3][16]byte)(unsafe.Add(cell, 1)), (*[3][16]byte)(unsafe.Add(from, span>>32)), int(uint32(span))
		if dst[0] = src[0]; longest > 16 {
			dst[1] = src[1]
		}
		if longest > 32 {
			dst[2] = src[2]
		}
		*(*byte)(cell), *(*byte)(unsafe.Add(cell, n+1)) = quote, quote
		cells[i] = value.SpanAt(at, n+2)
		at += longest + 2
	}
}

// beside makes a field that has one text in the rows that are absent, and another in the rest.
func (c *cells) beside(usual string, none []byte, absent []int, rows int) field {
	c.spans = resize(c.spans, rows)
	c.spans[0] = value.SpanAt(0, len(usual))
	for n := 1; n < rows; n *= 2 {
		copy(c.spans[n:], c.spans[:n])
	}
	for _, row := range absent {
		c.spans[row] = value.SpanAt(len(usual), len(none))
	}
	f := c.finish(append(append(c.bytes[:0], usual...), none...), max(len(usual), len(none)))
	f.size = f.longest * rows
	return f
}
