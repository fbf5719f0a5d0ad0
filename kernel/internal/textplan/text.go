package textplan

import (
	"cmp"
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

// byteSet is a few ASCII bytes, laid out for a vector look-up.
type byteSet struct {
	// byNibble has each member at the index of its low four bits. Other entries do not match their index.
	// Of a long text, containsGo looks only for the quote, LF, CR and other.
	byNibble [16]byte
	// below makes every smaller byte a member.
	below byte
	// other repeats the one member in byNibble that is no quote, LF or CR.
	other byte
}

var (
	csvSpecials  = byteSet{byNibble: [16]byte{0: 0xff, 2: '"', 0xa: '\n', 0xc: ',', 0xd: '\r'}, other: ','}
	jsonSpecials = byteSet{byNibble: [16]byte{0: 0xff, 2: '"', 0xc: '\\'}, below: ' ', other: '\\'}
	sqlSpecials  = byteSet{byNibble: [16]byte{0: 0xff, 7: '\''}, below: 1, other: '\''}
	// jsonRarities is jsonSpecials without the quote.
	jsonRarities = byteSet{byNibble: [16]byte{0: 0xff, 0xc: '\\'}, below: ' ', other: '\\'}
)

// shortSpan is the length up to which every span of a column is taken to be as long as the longest.
const shortSpan = 128

// spansOf is a column of text as it stands. All its spans lie in bytes[from:to].
func spansOf(col *value.Column, words []uint64) (f field, from, to int) {
	least, most := extent(words)
	f = field{longest: int(uint32(most)), spans: words, bytes: padded(col.Bytes)}
	if f.size = f.longest * len(words); f.longest > shortSpan {
		f.size = 0
		for _, w := range words {
			f.size += int(uint32(w))
		}
	}
	return f, int(least >> 32), min(int(most>>32)+f.longest, len(col.Bytes))
}

// text makes the field of a str or json column. Where no row needs escaping, that is the column itself.
func (c *cells) text(s *step, col *value.Column, words []uint64, room int) (f field, quoted bool) {
	f, from, to := spansOf(col, words)
	if f.size > room {
		return f, false
	}
	switch quoted = s.form.isJSON() && col.Type == value.Str; {
	case s.alone && f.hasEndOfData(), s.form == TSV && f.holds(&jsonRarities, from, to), s.form == Map && f.holds(&mapSpecials, from, to):
		return c.each(s, col, room), false
	case s.form == SQL:
		if quoted = !f.holds(&sqlSpecials, from, to); !quoted {
			return c.each(s, col, room), false
		}
	case s.form.isCSV():
		guard, specials := s.form == Spreadsheet, cmp.Or(s.specials, &csvSpecials)
		if least, _ := extent(words); uint32(least) == 0 || f.holds(specials, from, to) || guard && f.hasFormula() {
			return c.csv(&f, specials, guard), false
		}
	case quoted || s.form == Escaped:
		if f.holds(&jsonSpecials, from, to) {
			return c.escaped(&f), quoted
		}
	}
	return f, quoted
}

// span is the text of a span of the field.
func (f *field) span(w uint64) []byte { return f.bytes[w>>32:][:uint32(w)] }

// holds reports whether a row may hold a member of set. All spans lie in bytes[from:to], which is scanned whole
// unless the rows use little of it, as with a large dictionary.
func (f *field) holds(set *byteSet, from, to int) bool {
	if to-from <= f.size+32*len(f.spans) {
		return contains(f.bytes[from:to], set)
	}
	for _, w := range f.spans {
		if contains(f.span(w), set) {
			return true
		}
	}
	return false
}

func (f *field) hasFormula() bool {
	for _, w := range f.spans {
		if isFormula(value.View(f.span(w))) {
			return true
		}
	}
	return false
}

// csv is appendCell for each row of text.
func (c *cells) csv(text *field, specials *byteSet, guard bool) field {
	b, longest := c.bytes[:0], 0
	for i, w := range text.spans {
		s, at := text.span(w), len(b)
		quoted := len(s) == 0 || contains(s, specials)
		if quoted {
			b = append(b, '"')
		}
		if guard && isFormula(value.View(s)) {
			b = append(b, '\'')
		}
		if quoted {
			b = append(escapeQuotes(slices.Grow(b, 2*len(s)+value.Pad), s, '"'), '"')
		} else {
			b = append(b, s...)
		}
		c.spans[i], longest = value.SpanAt(at, len(b)-at), max(longest, len(b)-at)
	}
	return c.finish(b, longest)
}

// escaped is value.AppendEscaped for each row of text.
func (c *cells) escaped(text *field) field {
	b, longest := c.bytes[:0], 0
	for i, w := range text.spans {
		s, at := text.span(w), len(b)
		if contains(s, &jsonRarities) {
			b = value.AppendEscaped(b, value.View(s))
		} else {
			b = escapeQuotes(slices.Grow(b, 2*len(s)+value.Pad), s, '\\')
		}
		c.spans[i], longest = value.SpanAt(at, len(b)-at), max(longest, len(b)-at)
	}
	return c.finish(b, longest)
}
