package jsontext

import (
	"iter"
	"slices"
	"strconv"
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

// Field finds the member of a canonical object that has the given quoted key.
func Field(object, key string) (member string, ok bool) {
	for k, member := range Members(object) {
		if k == key {
			return member, true
		}
	}
	return "", false
}

// Quote gives s as a canonical string.
func Quote(s string) string { return string(value.AppendJSON(nil, value.OfStr(s))) }

// Unquote gives the text that a canonical string stands for, in storage of its own.
func Unquote(quoted string) string { return value.View(AppendUnquoted(nil, quoted)) }

// AppendUnquoted appends the text that a canonical string stands for.
func AppendUnquoted(dst []byte, quoted string) []byte {
	for rest := quoted[1 : len(quoted)-1]; ; {
		at := strings.IndexByte(rest, '\\')
		if at < 0 {
			return append(dst, rest...)
		}
		// Canonical text has only escapes that Go shares, and they all stand for ASCII.
		r, _, tail, _ := strconv.UnquoteChar(rest[at:], '"')
		dst, rest = append(append(dst, rest[:at]...), byte(r)), tail
	}
}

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
