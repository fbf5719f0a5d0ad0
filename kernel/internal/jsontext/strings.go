package jsontext

import (
	"strconv"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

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
