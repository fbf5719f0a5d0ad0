// Package sqllex splits SQL into tokens, so that quotes and comments can be told from the code around them. The workload
// loader and the drivers of databases share it. It checks no grammar.
package sqllex

import (
	"fmt"
	"regexp"
	"strings"
)

// Hole stands for a wire in the text that is scanned, and counts as a letter. SQL cannot hold this byte.
const Hole = "\x00"

// Dialect is how a database quotes and comments. The zero Dialect is standard SQL: 'text', "name", -- and /* */.
type Dialect struct {
	// LineComment starts a comment as -- does, such as # or //.
	LineComment string
	// SpacedDashes makes -- a comment only before white space.
	SpacedDashes bool
	// NestedComments lets a /* */ comment hold another.
	NestedComments bool
	// Backticks quotes a name as `name`, and makes "text" a string.
	Backticks bool
	// Backslashes gives every string the escapes \0, \b, \n, \r, \t and \Z, and takes any other character after a
	// backslash as it is. The backslash stays in \% and \_, which are for LIKE.
	Backslashes bool
	// EscapeStrings gives E'text' the escapes of C.
	EscapeStrings bool
	// Continuations joins two strings that have only white space with a line break between them.
	Continuations bool
	// Dollars allows the strings $$text$$ and $tag$text$tag$, and makes $1 the placeholder instead of ?.
	Dollars bool
	// PlainQuotes allows the string $$text$$, and gives no meaning to a letter before a quote, as the X of X'1F' has.
	PlainQuotes bool
	// CodeComments makes code of what stands in /*! */ and /*M! */. Only the opening, with its version, is a comment.
	CodeComments bool
	// ImplicitCommits says that a command that defines something ends a transaction, and that BEGIN and END may enclose a
	// block of commands.
	ImplicitCommits bool
}

// Postgres follows PostgreSQL's manual, "Lexical Structure".
func Postgres() *Dialect {
	return &Dialect{NestedComments: true, EscapeStrings: true, Continuations: true, Dollars: true}
}

// MySQL follows MySQL's manual, "Language Structure", without the modes ANSI_QUOTES and NO_BACKSLASH_ESCAPES.
func MySQL() *Dialect {
	return &Dialect{LineComment: "#", SpacedDashes: true, Backticks: true, Backslashes: true, CodeComments: true, ImplicitCommits: true}
}

// CQL follows Cassandra's manual, "Definitions".
func CQL() *Dialect { return &Dialect{LineComment: "//", PlainQuotes: true} }

// Kind is the class of a token.
type Kind uint8

const (
	// Symbol is one byte of punctuation or of an operator.
	Symbol Kind = iota
	// Blank is one byte of white space.
	Blank
	// Comment runs to the end of the text if nothing closes it.
	Comment
	// Word is a keyword, a name or a number, and may be or hold a [Hole].
	Word
	// String is a text constant, for which a parameter can stand.
	String
	// Name is a quoted name.
	Name
	// Constant is a quoted constant for which no parameter can stand, such as X'1F'.
	Constant
	// Placeholder is $1 or ?.
	Placeholder
)

// Token is a piece of SQL.
type Token struct {
	Kind Kind
	// Text is the token as it is written, and Value is what a String or a Name means.
	Text, Value string
}

var (
	dollarTag   = regexp.MustCompile(`^\$(?:[A-Za-z_\x{80}-\x{10FFFF}][\w\x{80}-\x{10FFFF}]*)?\$`)
	placeholder = regexp.MustCompile(`^\$\d+`)
	codeComment = regexp.MustCompile(`^/\*M?!(?:\d{5,6})?`)
)

// Scan takes the token that s begins with. S must not be empty. The only error is a quote that is never closed, and
// then the token is the first byte as a [Symbol], so that a lenient caller can go on.
func (d *Dialect) Scan(s string) (Token, error) {
	switch c := s[0]; {
	case c <= ' ' && c != Hole[0]:
		return Token{Kind: Blank, Text: s[:1]}, nil
	case d.startsLineComment(s):
		if end := strings.IndexAny(s, "\r\n"); end >= 0 {
			s = s[:end]
		}
		return Token{Kind: Comment, Text: s}, nil
	case strings.HasPrefix(s, "/*"):
		return Token{Kind: Comment, Text: d.blockComment(s)}, nil
	case c == '$' && d.Dollars, d.PlainQuotes && strings.HasPrefix(s, "$$"):
		return scanDollar(s)
	case c == '?' && !d.Dollars:
		return Token{Kind: Placeholder, Text: "?"}, nil
	}
	if q, ok := d.opening(s); ok {
		return d.scanQuoted(s, q)
	}
	if !IsWordByte(s[0]) {
		return Token{Kind: Symbol, Text: s[:1]}, nil
	}
	end := 1
	for end < len(s) && (IsWordByte(s[end]) || s[end] == '$' && !d.PlainQuotes) {
		end++
	}
	return Token{Kind: Word, Text: s[:end]}, nil
}

// IsWordByte reports whether a [Word] may start with the byte, so that it would join a word beside it.
func IsWordByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '_' || c >= 0x80 || c == Hole[0]
}

func (d *Dialect) startsLineComment(s string) bool {
	if rest, ok := strings.CutPrefix(s, "--"); ok {
		return !d.SpacedDashes || rest == "" || rest[0] <= ' ' && rest[0] != Hole[0]
	}
	return d.LineComment != "" && strings.HasPrefix(s, d.LineComment)
}

// blockComment gives the comment that s begins with.
func (d *Dialect) blockComment(s string) string {
	if d.CodeComments {
		if opening := codeComment.FindString(s); opening != "" {
			return opening
		}
	}
	for i, depth := 2, 1; i+1 < len(s); i++ {
		switch pair := s[i : i+2]; {
		case pair == "/*" && d.NestedComments:
			depth, i = depth+1, i+1
		case pair == "*/":
			if depth, i = depth-1, i+1; depth == 0 {
				return s[:i+1]
			}
		}
	}
	return s
}

func scanDollar(s string) (Token, error) {
	if tag := dollarTag.FindString(s); tag != "" {
		value, _, closed := strings.Cut(s[len(tag):], tag)
		if !closed {
			return neverClosed(s, tag)
		}
		return Token{String, s[:len(value)+2*len(tag)], value}, nil
	}
	if p := placeholder.FindString(s); p != "" {
		return Token{Kind: Placeholder, Text: p}, nil
	}
	return Token{Kind: Symbol, Text: "$"}, nil
}

func neverClosed(s, quote string) (Token, error) {
	return Token{Kind: Symbol, Text: s[:1]}, fmt.Errorf("the quote %s is never closed", quote)
}
