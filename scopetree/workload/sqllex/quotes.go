package sqllex

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
)

var (
	// continuation joins two parts of one string constant. It must hold a line break.
	continuation = regexp.MustCompile(`^[ \t\f]*(?:--[^\r\n\x00]*)?[\r\n](?:\s|--[^\r\n\x00]*[\r\n])*'`)
	cEscape      = regexp.MustCompile(`(?s)''|(?:\\u[[:xdigit:]]{4})+|\\(?:U[[:xdigit:]]{8}|x[[:xdigit:]]{1,2}|[0-7]{1,3}|.)`)
)

// quoting is how one quoted token is written.
type quoting struct {
	kind Kind
	// prefix is the number of bytes before the opening quote, such as the E of E'text'.
	prefix int
	// unescape decodes the text between the quotes. It is nil if a backslash has no meaning there.
	unescape func(text, quote string) string
}

// opening reports whether s begins with a quoted token, and how that is written.
func (d *Dialect) opening(s string) (quoting, bool) {
	text := quoting{kind: String}
	if d.Backslashes {
		text.unescape = unescapeLetters
	}
	switch letter, prefixed := s[0]|0x20, strings.HasPrefix(s[1:], "'") && !d.PlainQuotes; {
	case s[0] == '\'', s[0] == '"' && d.Backticks:
		return text, true
	case s[0] == '"', s[0] == '`' && d.Backticks:
		return quoting{kind: Name}, true
	case prefixed && letter == 'n':
		return quoting{String, 1, text.unescape}, true
	case prefixed && letter == 'e' && d.EscapeStrings:
		return quoting{String, 1, unescapeC}, true
	case prefixed && (letter == 'b' || letter == 'x'):
		return quoting{kind: Constant, prefix: 1}, true
	default:
		return quoting{kind: Constant, prefix: 2}, letter == 'u' && !d.PlainQuotes && strings.HasPrefix(s[1:], "&'")
	}
}

// scanQuoted takes a token in quotes, with the parts that continue it on later lines. A doubled quote stands for one.
func (d *Dialect) scanQuoted(s string, q quoting) (Token, error) {
	quote := s[q.prefix : q.prefix+1]
	var value strings.Builder
	for from, i := q.prefix+1, q.prefix+1; i < len(s); i++ {
		switch {
		case q.unescape != nil && s[i] == '\\', s[i] == quote[0] && strings.HasPrefix(s[i+1:], quote):
			i++
		case s[i] == quote[0]:
			if q.unescape != nil {
				value.WriteString(q.unescape(s[from:i], quote))
			} else {
				value.WriteString(strings.ReplaceAll(s[from:i], quote+quote, quote))
			}
			gap := ""
			if d.Continuations && quote == "'" {
				gap = continuation.FindString(s[i+1:])
			}
			if i += len(gap); gap == "" {
				return Token{q.kind, s[:i+1], value.String()}, nil
			}
			from = i + 1
		}
	}
	return neverClosed(s, quote)
}

// unescapeLetters decodes the escapes of [Dialect.Backslashes].
func unescapeLetters(text, quote string) string {
	const letters, meanings = "0bnrtZ", "\x00\b\n\r\t\x1a"
	var value strings.Builder
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == quote[0] {
			i++
		} else if c == '\\' && text[i+1] != '%' && text[i+1] != '_' {
			i++
			c = text[i]
			if at := strings.IndexByte(letters, c); at >= 0 {
				c = meanings[at]
			}
		}
		value.WriteByte(c)
	}
	return value.String()
}

// unescapeC decodes the escapes of [Dialect.EscapeStrings].
func unescapeC(text, _ string) string {
	number := func(digits string, base int) uint64 {
		n, _ := strconv.ParseUint(digits, base, 32) // The pattern has vetted the digits.
		return n
	}
	return cEscape.ReplaceAllStringFunc(text, func(e string) string {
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
	})
}
