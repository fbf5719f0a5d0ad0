package textplan

import (
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

// endOfData is the line at which PostgreSQL's COPY stops reading.
const endOfData = `\.`

// mapSpecials has all the bytes for which a value in the form Map may need quotes.
var mapSpecials = byteSet{byNibble: [16]byte{0: 0xff, 2: '"', 0xd: '='}, below: ' ', other: '='}

// cell is encode with the rules that only the rows of a data set have.
func (s *step) cell(dst []byte, v value.Value) []byte {
	switch {
	case s.form == SQL:
		return appendSQL(dst, v)
	case s.delimiter != "":
		return s.delimited(dst, v)
	case s.form == TSV && v.IsNone():
		return append(dst, `\N`...)
	case !isText(v.Type):
	case s.form == TSV:
		return appendTabbed(dst, v.Span)
	case s.form == Map && misleadsMap(v):
		return value.AppendJSON(dst, value.OfStr(v.Span))
	case s.alone && v.Span == endOfData:
		return appendQuoted(dst, endOfData)
	}
	return s.encode(dst, v)
}

// AppendValue appends one value as a cell of a data set.
func AppendValue(dst []byte, form Form, v value.Value) []byte {
	return (&step{form: form}).cell(dst, v)
}

// AppendCell appends text as a cell in the form TSV or CSV, the latter with any separator. Alone says that its row has
// no other cell.
func AppendCell(dst []byte, form Form, text, separator string, alone bool) []byte {
	if form != CSV {
		return (&step{form: form, alone: alone}).cell(dst, value.OfStr(text))
	}
	if cellNeedsQuotes(text, separator, alone) {
		return appendQuoted(dst, text)
	}
	return append(dst, text...)
}

// appendTabbed appends s with a backslash escape for each tab, line break and backslash.
func appendTabbed(dst []byte, s string) []byte {
	const specials, escapes = "\t\n\r\\", `tnr\`
	from := 0
	for i := range len(s) {
		if c := s[i]; c == '\\' || c == '\t' || c == '\n' || c == '\r' {
			dst, from = append(append(dst, s[from:i]...), '\\', escapes[strings.IndexByte(specials, c)]), i+1
		}
	}
	return append(dst, s[from:]...)
}

// misleadsMap reports whether text as it stands would read as the start of another row, of another pair, or of a quoted
// value. A json string is quoted already.
func misleadsMap(v value.Value) bool {
	if strings.HasPrefix(v.Span, `"`) {
		return v.Type == value.Str
	}
	const nameBytes = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
	for rest, more := v.Span, true; more; {
		var before string
		before, rest, more = strings.Cut(rest, "=")
		if lead := strings.TrimRight(before, nameBytes); more && len(lead) < len(before) && strings.HasSuffix(lead, " ") {
			return true
		}
	}
	return strings.ContainsAny(v.Span, "\r\n")
}

// hasEndOfData reports whether a row is the text at which COPY would stop.
func (f *field) hasEndOfData() bool {
	for _, w := range f.spans {
		if int(uint32(w)) == len(endOfData) && string(f.span(w)) == endOfData {
			return true
		}
	}
	return false
}
