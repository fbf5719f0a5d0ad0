package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

type kind uint8

const (
	end kind = iota
	identifier
	reserved
	punctuation
	number
	quoted  // a string or a heredoc
	invalid // its error is raised only when the parser has to use the token
)

type token struct {
	kind kind
	// opensLine says that a line break stands between the token and the one before it.
	opensLine bool
	offset    int
	text      string // as written
	value     value.Value
	err       *diag.Error
}

// is reports whether the token is the given word or punctuation.
func (t *token) is(text string) bool { return t.text == text }

// lexer gives tokens on demand. A copy of it can look ahead.
type lexer struct {
	file *diag.File
	src  string
	at   int
	// within is set when src is the start of a string literal's text, and not the file.
	within *literalText
}

func (l *lexer) pos(offset int) diag.Pos {
	for t := l.within; t != nil; t = t.outer {
		offset = t.outerOffset(offset)
	}
	return diag.Pos{File: l.file, Offset: offset}
}

func (l *lexer) next() token {
	from := l.at
	l.skipBlanks()
	t := token{offset: l.at, opensLine: strings.ContainsAny(l.src[from:l.at], "\r\n")}
	switch rest := l.src[l.at:]; {
	case rest == "":
		return t
	case isDigit(rest[0]):
		t.kind = number
		t.value, t.err = l.number()
	case IsNameByte(rest[0]):
		t.kind = identifier
		if isReserved(l.take(IsNameByte)) {
			t.kind = reserved
		}
	case rest[0] == '"' || rest[0] == '\'':
		t.kind, t.err = quoted, l.skipString()
	case strings.HasPrefix(rest, heredocOpen):
		t.kind, t.err = quoted, l.skipHeredoc()
	default:
		t.kind, t.err = punctuation, l.skipPunctuation()
	}
	if t.text = l.src[t.offset:l.at]; t.err != nil {
		t.kind = invalid
	}
	return t
}

func (l *lexer) skipBlanks() {
	for {
		rest := strings.TrimLeftFunc(l.src[l.at:], unicode.IsSpace)
		l.at = len(l.src) - len(rest)
		switch {
		case strings.HasPrefix(rest, "#") || strings.HasPrefix(rest, "//"):
			rest = strings.TrimLeftFunc(rest, func(r rune) bool { return r != '\n' && r != '\r' })
		case strings.HasPrefix(rest, "/*"): // As in Polydat, the end of the file closes it too.
			_, rest, _ = strings.Cut(rest[2:], "*/")
		default:
			return
		}
		l.at = len(l.src) - len(rest)
	}
}

func (l *lexer) skipPunctuation() *diag.Error {
	rest := l.src[l.at:]
	switch rest[:min(2, len(rest))] {
	case ":=", "->", "||", "&&", "==", "!=", "<=", ">=", "<<", ">>", "**":
		l.at += 2
		return nil
	}
	r, size := utf8.DecodeRuneInString(rest)
	l.at += size
	if strings.ContainsRune("=:.,()[]{}<>|^&+-*/%!", r) {
		return nil
	}
	err := l.pos(l.at-size).Errorf("unexpected character %q", r)
	switch r {
	case ';':
		err.Hint = "statements need no terminator; remove the ';'"
	case '“', '”', '‘', '’', '`':
		err.Hint = `a string stands in plain quotes, " or '`
	case '?':
		err.Hint = "a condition is written if(c, a, b)"
	case 0:
		err.Hint = encodingHint
	}
	return err
}

// take moves past the bytes that match, and gives them.
func (l *lexer) take(match func(byte) bool) string {
	from := l.at
	for l.at < len(l.src) && match(l.src[l.at]) {
		l.at++
	}
	return l.src[from:l.at]
}

// IsName reports whether a program can use text as the name of a wire or a function.
func IsName(text string) bool {
	l := lexer{file: &diag.File{Text: text}, src: text}
	t := l.next()
	return t.kind == identifier && t.is(text)
}

func isReserved(word string) bool {
	switch word {
	case "const", "shared", "volatile", "extern", "pragma", "for", "tile":
		return true
	default:
		return false
	}
}

func isDigit(c byte) bool    { return c >= '0' && c <= '9' }
func isHexDigit(c byte) bool { return isDigit(c) || c|0x20 >= 'a' && c|0x20 <= 'f' }

// IsNameByte reports whether c may stand in a name.
func IsNameByte(c byte) bool { return isDigit(c) || c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_' }
