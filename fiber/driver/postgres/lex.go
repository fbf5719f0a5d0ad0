package postgres

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// mark stands for a hole while the text is scanned. SQL cannot hold this byte.
const mark = "\x00"

type tokenKind int

const (
	symbolToken tokenKind = iota
	blankToken
	commentToken
	// wordToken is a keyword, a name or a number, and may be or hold a mark.
	wordToken
	// stringToken is a text constant, for which a parameter can stand.
	stringToken
	// quotedToken is a quoted name, or a constant such as X'1F'.
	quotedToken
	placeholderToken
)

type token struct {
	kind tokenKind
	text string
	// value is what a stringToken means.
	value string
}

var (
	word        = regexp.MustCompile(`^[\w\x00\x{80}-\x{10FFFF}][\w$\x00\x{80}-\x{10FFFF}]*`)
	dollarTag   = regexp.MustCompile(`^\$(?:[A-Za-z_\x{80}-\x{10FFFF}][\w\x{80}-\x{10FFFF}]*)?\$`)
	placeholder = regexp.MustCompile(`^\$\d+`)
	lineComment = regexp.MustCompile(`^--[^\r\n]*`)
	quotedName  = regexp.MustCompile(`^"(?:[^"]|"")*"`)
	stringStart = regexp.MustCompile(`^(?:[nNeEbBxX]|[uU]&)?'`)
	// continuation joins two parts of one string constant. It must hold a line break.
	continuation = regexp.MustCompile(`^[ \t\f]*(?:--[^\r\n\x00]*)?[\r\n](?:\s|--[^\r\n\x00]*[\r\n])*'`)
	escape       = regexp.MustCompile(`(?s)''|(?:\\u[[:xdigit:]]{4})+|\\(?:U[[:xdigit:]]{8}|x[[:xdigit:]]{1,2}|[0-7]{1,3}|.)`)
)

// scan takes the token that s begins with, by the rules of PostgreSQL's manual, "Lexical Structure".
func scan(s string) (token, error) {
	switch c := s[0]; {
	case c <= ' ' && c != mark[0]:
		return token{kind: blankToken, text: s[:1]}, nil
	case strings.HasPrefix(s, "--"):
		return token{kind: commentToken, text: lineComment.FindString(s)}, nil
	case strings.HasPrefix(s, "/*"):
		return token{kind: commentToken, text: blockComment(s)}, nil
	case c == '$':
		return scanDollar(s)
	case c == '"':
		if name := quotedName.FindString(s); name != "" {
			return token{kind: quotedToken, text: name}, nil
		}
		return token{}, neverClosed(`"`)
	}
	if start := stringStart.FindString(s); start != "" {
		return scanString(s, start)
	}
	if w := word.FindString(s); w != "" {
		return token{kind: wordToken, text: w}, nil
	}
	return token{kind: symbolToken, text: s[:1]}, nil
}

func neverClosed(quote string) error { return fmt.Errorf("the quote %s is never closed", quote) }

func scanDollar(s string) (token, error) {
	if tag := dollarTag.FindString(s); tag != "" {
		value, _, closed := strings.Cut(s[len(tag):], tag)
		if !closed {
			return token{}, neverClosed(tag)
		}
		return token{stringToken, s[:len(value)+2*len(tag)], value}, nil
	}
	if p := placeholder.FindString(s); p != "" {
		return token{kind: placeholderToken, text: p}, nil
	}
	return token{kind: symbolToken, text: "$"}, nil
}

// scanString takes a constant in single quotes, with the parts that continue it on later lines.
func scanString(s, start string) (token, error) {
	escapes, kind := strings.EqualFold(start, "e'"), quotedToken
	if escapes || start == "'" || strings.EqualFold(start, "n'") {
		kind = stringToken
	}
	var value strings.Builder
	for from, i := len(start), len(start); i < len(s); i++ {
		switch {
		case escapes && s[i] == '\\', strings.HasPrefix(s[i:], "''"):
			i++
		case s[i] == '\'':
			if escapes {
				value.WriteString(escape.ReplaceAllStringFunc(s[from:i], unescape))
			} else {
				value.WriteString(strings.ReplaceAll(s[from:i], "''", "'"))
			}
			gap := continuation.FindString(s[i+1:])
			if i += len(gap); gap == "" {
				return token{kind, s[:i+1], value.String()}, nil
			}
			from = i + 1
		}
	}
	return token{}, neverClosed("'")
}

// blockComment gives the comment that s begins with. Such comments nest.
func blockComment(s string) string {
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
