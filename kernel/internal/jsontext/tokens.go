package jsontext

import (
	"iter"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Tokens yields the parts of a canonical value in one pass, however deep it is. A part is a bracket, a comma, a
// scalar, or a key with its colon.
func Tokens(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := text; rest != ""; {
			n := tokenLength(rest)
			if !yield(rest[:n]) {
				return
			}
			rest = rest[n:]
		}
	}
}

func tokenLength(text string) int {
	if text[0] != '"' {
		if end := strings.IndexAny(text, "[]{},"); end >= 0 {
			return max(end, 1)
		}
		return len(text)
	}
	end := 1
	for ; text[end] != '"'; end++ {
		if text[end] == '\\' {
			end++
		}
	}
	if strings.HasPrefix(text[end+1:], ":") {
		end++
	}
	return end + 1
}

// IsKey reports whether a token is a key.
func IsKey(token string) bool { return strings.HasSuffix(token, ":") }

// AppendIndented appends a canonical value with each member or element on a line of its own, indented by two spaces
// a level. Unlike json.Indent, it first checks the size against value.MaxSize.
func AppendIndented(dst []byte, text string) ([]byte, error) {
	size := len(text)
	for token, indent := range layout(text) {
		if size += indent + 1 + int(value.Bit(IsKey(token))); size > value.MaxSize {
			return nil, value.ErrTooLarge
		}
	}
	dst = slices.Grow(dst, size)
	for token, indent := range layout(text) {
		if indent != sameLine {
			dst = append(dst, '\n')
		}
		for range indent {
			dst = append(dst, ' ')
		}
		if dst = append(dst, token...); IsKey(token) {
			dst = append(dst, ' ')
		}
	}
	return dst, nil
}

const sameLine = -1

// layout yields each token with the indent of the line that it starts, or with sameLine.
func layout(text string) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		depth, opened, last := 0, false, ""
		for token := range Tokens(text) {
			indent, closes := sameLine, token == "]" || token == "}"
			if closes {
				depth--
			}
			if opened != closes || last == "," {
				indent = 2 * depth
			}
			if !yield(token, indent) {
				return
			}
			if opened, last = token == "[" || token == "{", token; opened {
				depth++
			}
		}
	}
}
