package postgres

import (
	"encoding/json"
	"strconv"
	"strings"
)

// blockComment gives the comment that s begins with, if any. Such comments nest.
func blockComment(s string) string {
	if !strings.HasPrefix(s, "/*") {
		return ""
	}
	for i, depth := 2, 1; i+1 < len(s); i++ {
		switch s[i : i+2] {
		case "/*":
			depth, i = depth+1, i+1
		case "*/":
			if depth, i = depth-1, i+1; depth == 0 {
				return s[:i+1]
			}
		}
	}
	return s
}

// unescape decodes one match of escape.
func unescape(e string) string {
	number := func(digits string, base int) uint64 {
		n, _ := strconv.ParseUint(digits, base, 32) // The pattern has vetted the digits.
		return n
	}
	switch c := e[1]; {
	case '0' <= c && c <= '7':
		return string([]byte{byte(number(e[1:], 8))})
	case c == 'x' && len(e) > 2:
		return string([]byte{byte(number(e[2:], 16))})
	case c == 'U' && len(e) > 2:
		return string(rune(number(e[2:], 16)))
	case c == 'u' && len(e) > 2, strings.IndexByte("bfnrt", c) >= 0:
		var s string
		_ = json.Unmarshal([]byte(`"`+e+`"`), &s) // These are JSON's escapes too, surrogate pairs included.
		return s
	default:
		return e[1:]
	}
}
