package textplan

import (
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

// field is a column whose spans are ready to copy. The assembly generator knows its layout.
type field struct {
	// literal is the span of the literal run before it.
	literal uint64
	// longest is an upper bound on the length of a span, and size on the sum of them.
	longest, size int
	spans         []uint64
	// bytes includes value.Pad bytes after the last span.
	bytes []byte
}

// boolText holds the spans of a bool column.
const boolText = "falsetrue"

// cells is the storage of a column that is encoded before it is joined.
type cells struct {
	spans []uint64
	bytes []byte
	// decimals is scratch space for floats.
	decimals decimals
	// halves is scratch space for uuids.
	halves []uint64
	// gaps is made once the column has None rows.
	gaps *gaps
}

// field makes the field for len(scratch) rows of col, which has no mask, by the fastest way that they allow. Quoted asks for quotes in
// the literals around it. If the text would be larger than room, the field has only a size that says so.
func (c *cells) field(s *step, col *value.Column, scratch []uint64, room int) (f field, quoted bool) {
	words := col.Words[:len(scratch)]
	c.spans = resize(c.spans, len(words))
	switch t := col.Type; {
	case s.form.isHole():
		return c.holeField(s, col, scratch, room)
	case s.form == SQL && !isPlainSQL(t, words), s.delimiter != "" && !s.delimitsInColumns(t):
		return c.each(s, col, room), false
	case t == value.Bool:
		return c.bools(words), false
	case t.IsWord() && t.IsInteger() && s.format.isDigits() && (!s.format.Fixed || !t.IsSigned()):
		if f, ok := c.integers(words, t.IsSigned(), s.format.Width, scratch); ok {
			return f, false
		}
	case isPlainLogical(t) && !s.formatted:
		return c.logical(s, col, words, scratch)
	case t == value.F64 && s.format.Width == 0 && s.format.Decimals < len(powersOfTen):
		return c.floats(s, words), false
	case (t == value.VecF32 || t == value.VecF64) && s.format.Width == 0:
		return c.vectors(s, col, room), false
	case s.format.Width == 0 && (t == value.Str || isText(t) && !s.format.Fixed):
		return c.text(s, col, words, room)
	}
	return c.each(s, col, room), false
}

// each encodes the rows one by one, which serves every type, form and format.
func (c *cells) each(s *step, col *value.Column, room int) field {
	b, longest := c.bytes[:0], 0
	for i := range c.spans {
		v, at := col.Value(i), len(b)
		if least := at + s.leastSize(v); least > room {
			return field{size: least}
		}
		b = s.cell(b, v)
		c.spans[i], longest = value.SpanAt(at, len(b)-at), max(longest, len(b)-at)
	}
	return c.finish(b, longest)
}

// finish makes the field of cells that lie in b.
func (c *cells) finish(b []byte, longest int) field {
	c.bytes = slices.Grow(b, value.Pad)
	return field{longest: longest, size: len(b), spans: c.spans, bytes: padded(c.bytes)}
}

func (c *cells) bools(words []uint64) field {
	no, yes := value.SpanAt(0, len("false")), value.SpanAt(len("false"), len("true"))
	spans := c.spans[:len(words)]
	for i, w := range words {
		spans[i] = no + (yes-no)&-value.Bit(w != 0)
	}
	f := c.finish(append(c.bytes[:0], boolText...), len("false"))
	f.size = f.longest * len(words)
	return f
}

func (c *cells) floats(s *step, words []uint64) field {
	if !s.format.Fixed {
		return c.shortest(s.form, words)
	}
	b, longest := c.bytes[:0], 0
	for i, w := range words {
		x, at := value.Value{Word: w}.F64(), len(b)
		if s.form == HoleValue && !value.IsFinite(x) {
			b = append(b, "null"...)
		} else {
			b = appendFixed(b, x, s.format.Decimals)
		}
		c.spans[i], longest = value.SpanAt(at, len(b)-at), max(longest, len(b)-at)
	}
	return c.finish(b, longest)
}
