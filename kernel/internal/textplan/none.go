package textplan

import (
	"slices"
	"unsafe"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

// gaps is the storage for a column with None rows. It is encoded as if it had none, by whichever fast form suits it, and
// then the spans of those rows are replaced.
type gaps struct {
	rows   []int
	filled value.Column
	// before is the field for the text of None, where the column's own cannot hold it.
	before cells
	none   []byte
	// field is the index of the column's field in the batch, if that is quoted.
	field int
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
	if quoted {
		w.addQuoted(g, f, s.form.quote())
		return true
	}
	var none uint64
	inCells := unsafe.SliceData(f.bytes) == unsafe.SliceData(c.bytes)
	if inCells { // The bytes are not the column's, so they can take the text for None.
		none = value.SpanAt(len(f.bytes), len(g.none))
		c.bytes = slices.Grow(append(f.bytes, g.none...), value.Pad)
		f.bytes, f.longest, f.size = padded(c.bytes), max(f.longest, len(g.none)), f.size+len(g.rows)*len(g.none)
	}
	for _, row := range g.rows {
		f.spans[row] = none
	}
	if len(g.none) > 0 && !inCells {
		w.batch.add(g.before.beside(g.none, g.rows, rows))
	}
	w.batch.add(f)
	return true
}

// addQuoted adds a field between literal quotes. A None row has no quotes, so it gets a span that fills, with them,
// just the room for its text, which is null or NULL. Then writeNones puts that in.
func (w *Writer) addQuoted(g *gaps, f field, quote string) {
	b, n := &w.batch, len(g.none)-2*len(quote)
	for _, row := range g.rows {
		f.spans[row] = value.SpanAt(0, n)
	}
	f.longest, f.size = max(f.longest, n), f.size+n*len(g.rows)
	g.field, b.quoted = len(b.fields), append(b.quoted, g)
	b.literals = appendLiteral(b.literals, quote)
	b.add(f)
	b.literals = appendLiteral(b.literals, quote)
}

// writeNones writes over the None cells of the quoted fields. The rows were joined at start in dst, with these spans.
func (b *batch) writeNones(dst []byte, start int, spans []uint64) {
	for _, g := range b.quoted {
		fields, literals := b.fields[:g.field], int(uint32(b.fields[g.field].literal))-len(`"`)
		for i := range fields {
			literals += int(uint32(fields[i].literal))
		}
		cells, none := dst[start+literals:], [len("null")]byte(g.none)
		for _, row := range g.rows {
			at := uint32(spans[row]>>32) - uint32(start) // An offset may have wrapped, but no batch is that long.
			for i := range fields {
				at += uint32(fields[i].spans[row])
			}
			*(*[len(none)]byte)(cells[at:]) = none
		}
	}
}

// beside makes a field that has a text in the rows that are absent, and is empty in the rest.
func (c *cells) beside(none []byte, absent []int, rows int) field {
	c.spans = resize(c.spans, rows)
	clear(c.spans)
	for _, row := range absent {
		c.spans[row] = value.SpanAt(0, len(none))
	}
	f := c.finish(append(c.bytes[:0], none...), len(none))
	f.size = f.longest * rows
	return f
}
