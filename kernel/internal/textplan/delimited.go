package textplan

import (
	"bytes"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

// delimited appends a cell of CSV whose separator is not a comma.
func (s *step) delimited(dst []byte, v value.Value) []byte {
	at := len(dst)
	if s.form == Spreadsheet && isText(v.Type) && isFormula(v.Span) {
		dst = append(dst, '\'')
	}
	dst = Display.encode(dst, v)
	if v.IsNone() || !cellNeedsQuotes(value.View(dst[at:]), s.delimiter, s.alone) {
		return dst
	}
	return enclose(dst, at, '"')
}

func cellNeedsQuotes(text, separator string, alone bool) bool {
	return text == "" || alone && text == endOfData || strings.ContainsAny(text, "\"\r\n") || strings.Contains(text, separator)
}

// enclose puts dst[at:] between quotes, and doubles those within it.
func enclose(dst []byte, at int, quote byte) []byte {
	if bytes.IndexByte(dst[at:], quote) < 0 {
		return append(slices.Insert(dst, at, quote), quote)
	}
	end := len(dst)
	dst = append(dst, quote)
	for _, c := range dst[at:end] {
		if dst = append(dst, c); c == quote {
			dst = append(dst, c)
		}
	}
	return slices.Delete(append(dst, quote), at, end)
}

// delimitedField is the column itself where no row needs quotes.
func (c *cells) delimitedField(s *step, col *value.Column, words []uint64, room int) field {
	if col.Type == value.Str && len(col.None) == 0 && s.form == CSV && !s.alone {
		f, from, to := spansOf(col, words)
		least, _ := extent(words)
		if uint32(least) > 0 && to-from <= f.size+32*len(words) && !f.holds(&csvSpecials, from, to) &&
			!strings.Contains(value.View(f.bytes[from:to]), s.delimiter) {
			return f
		}
	}
	return c.each(s, col, room)
}
