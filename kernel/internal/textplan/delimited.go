package textplan

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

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

// specialsWith is csvSpecials with the delimiter in place of the comma, or nil if no byteSet can hold that. An apostrophe
// is declined too, since the one before a formula would call for quotes.
func specialsWith(delimiter string) *byteSet {
	if len(delimiter) != 1 || delimiter[0] == 0 || delimiter[0] == '\'' || delimiter[0] >= utf8.RuneSelf {
		return nil
	}
	set, d := csvSpecials, delimiter[0]
	if set.byNibble[','&15] = 0; d&15 != 0 && set.byNibble[d&15] != 0 {
		return nil
	}
	set.byNibble[d&15], set.other = d, d
	return &set
}

// delimitsInColumns reports whether the fields that serve commas also serve this type with the step's delimiter.
func (s *step) delimitsInColumns(t value.Type) bool {
	if isPlainLogical(t) {
		return !strings.ContainsAny(s.delimiter, "0123456789abcdefTZ:.-")
	}
	return isIntegerWord(t) || t == value.F64 || t == value.Bool || isText(t) && s.specials != nil
}
