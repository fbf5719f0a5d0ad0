package textplan

import (
	"slices"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/decimal"
	"github.com/pdrun/pdrun/kernel/internal/jsontext"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func (f Form) isHole() bool { return f >= HoleText }

// hole appends a value as a tile does: it is made text, then formatted, and then fitted to its place.
func (s *step) hole(dst []byte, v value.Value) []byte {
	t, at := v.Type, len(dst)
	switch {
	case t == value.None && s.form != HoleValue && s.format.Zero: // Zeros would pass for a value.
		return dst
	case s.form != HoleValue:
	case t == value.None, t.IsFloat() && !value.IsFinite(v.Float()):
		return append(dst, "null"...)
	case s.format.Fixed && decimal.HasFraction(v):
		return s.format.appendHole(dst, v)
	case t == value.Bool, t == value.JSON, t == value.StrList:
		return value.AppendDisplay(dst, v)
	}
	quoted := s.form == HoleValue && s.quotes(t)
	if quoted {
		dst = append(dst, '"')
		at++
	}
	if dst = s.format.appendHole(dst, v); s.format.Width > 0 {
		dst = s.format.pad(dst, at, v, true)
	}
	switch text := value.View(dst[at:]); {
	case t.IsWord():
	case s.form == HoleCSV && (containsGo(text, &csvSpecials) || text == endOfData):
		dst = slices.Delete(appendQuoted(dst, text), at, len(dst))
	case (quoted || s.form == HoleString) && containsGo(text, &jsonSpecials):
		dst = slices.Delete(appendHoleEscaped(dst, text), at, len(dst))
	}
	if quoted {
		dst = append(dst, '"')
	}
	return dst
}

func isUnsignedWord(t value.Type) bool { return t.IsWord() && t.IsUnsigned() }

// quotes reports whether a hole in value position is a string. JSON has no hex or zero-padded numbers, and the rule
// goes by the format, so that a member has one type in all rows.
func (s *step) quotes(t value.Type) bool {
	return !t.IsInteger() && !t.IsFloat() && !t.IsDecimal() || s.format.Zero && s.format.Width > 0 || s.format.Radix != 0 && isIntegerWord(t)
}

// appendHole appends the text of a hole, short of its padding.
func (f *Format) appendHole(dst []byte, v value.Value) []byte {
	switch t := v.Type; {
	case f.Fixed && t.IsFloat():
		return appendFixed(dst, v.Float(), f.Decimals)
	case f.Fixed && t.IsDecimal():
		return appendRounded(dst, v, f.Decimals)
	case f.Fixed && decimal.HasFraction(v):
		return decimal.AppendFixed(dst, v.Span, f.Decimals)
	case f.Fixed && t.IsInteger() && f.Decimals > 0:
		dst = append(Display.encode(dst, v), '.')
		for range f.Decimals {
			dst = append(dst, '0')
		}
		return dst
	case f.Radix != 0 && isIntegerWord(t):
		return appendRadix(dst, v, f.Radix)
	case t == value.JSON && strings.HasPrefix(v.Span, `"`):
		return jsontext.AppendUnquoted(dst, v.Span)
	default:
		return Display.encode(dst, v)
	}
}

// appendHoleEscaped is value.AppendEscaped without the short escapes \b and \f, which Polydat's tiles do not use.
func appendHoleEscaped(dst []byte, s string) []byte {
	for {
		i := strings.IndexAny(s, "\b\f")
		if i < 0 {
			return value.AppendEscaped(dst, s)
		}
		dst = append(append(value.AppendEscaped(dst, s[:i]), `\u000`...), "0123456789abcdef"[s[i]])
		s = s[i+1:]
	}
}

// holeField is field for the forms of a hole. Only what needs no escaping takes a short cut.
func (c *cells) holeField(s *step, col *value.Column, scratch []uint64, room int) (f field, quoted bool) {
	words, t := col.Words[:len(scratch)], col.Type
	switch {
	case t.IsWord() && t.IsInteger() && s.format.isDigits() && !s.format.Fixed:
		if f, ok := c.integers(words, t.IsSigned(), s.format.Width, scratch); ok {
			return f, s.form == HoleValue && s.quotes(t)
		}
	case isPlainLogical(t) && !s.formatted:
		return c.logical(s, col, words, scratch)
	case s.format.Width > 0:
	case t == value.Bool:
		return c.bools(words), false
	case t == value.F64 && s.format.Decimals < len(powersOfTen):
		return c.floats(s, words), false
	case t == value.Str, t == value.JSON && s.form == HoleValue && !s.format.Fixed:
		f, from, to := spansOf(col, words)
		if f.size > room || s.form == HoleText || t == value.JSON {
			return f, false
		}
		specials := &jsonSpecials
		if s.form == HoleCSV {
			specials = &csvSpecials
		}
		if !f.holds(specials, from, to) && (s.form != HoleCSV || !f.hasEndOfData()) {
			return f, s.form == HoleValue
		}
	}
	return c.each(s, col, room), false
}
