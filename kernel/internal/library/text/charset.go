package text

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

// maxCharacters limits the sets of one call, which are held as runes.
const maxCharacters = value.MaxSize / 4

// charset lists characters, with any repeats.
type charset []rune

// parseCharset reads characters and ranges such as a-z. It fails if they come to more than room.
func parseCharset(spec string, room int) (charset, error) {
	var set charset
	for rest := []rune(spec); len(rest) > 0; {
		first, last, used := rest[0], rest[0], 1
		if len(rest) >= 3 && rest[1] == '-' {
			last, used = rest[2], 3
		}
		if last < first {
			return nil, fmt.Errorf("the range %c-%c runs backward; for a plain '-', put it last", first, last)
		}
		if len(set)+int(last-first) >= room {
			return nil, fmt.Errorf("the character set: %w", value.ErrTooLarge)
		}
		for r := first; r <= last; r++ {
			if utf8.ValidRune(r) {
				set = append(set, r)
			}
		}
		rest = rest[used:]
	}
	return set, nil
}

func (s charset) isASCII() bool {
	return !slices.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf })
}

// fixedRows gives each row of out the same room, pitch bytes apart, and a span of the given length at its start.
func fixedRows(out *value.Column, pitch, length int) ([]byte, error) {
	size := len(out.Words) * pitch
	if size > value.MaxArena {
		return nil, value.ErrArenaFull
	}
	out.SetArena(slices.Grow(out.Arena(), size+value.Pad)[:size])
	words, span, step := out.Words, value.SpanAt(0, length), value.SpanAt(pitch, 0)
	for i := range words {
		words[i] = span
		span += step
	}
	return out.Bytes, nil
}

// scratch is room for a word of each row, which vector code may overrun as it may a column.
type scratch []uint64

func (s *scratch) rows(n int) []uint64 {
	*s = slices.Grow((*s)[:0], n+value.Stride)
	return (*s)[:n]
}
