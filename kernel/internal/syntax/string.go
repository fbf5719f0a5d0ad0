package syntax

import (
	"errors"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

const heredocOpen, heredocClose = "<<<", ">>>"

func (l *lexer) skipString() *diag.Error {
	from := l.at
	if l.at = ClosingQuote(l.src, from) + 1; l.at > len(l.src) {
		l.at = len(l.src)
		return l.pos(from).Errorf("unclosed string: no %c ends it", l.src[from])
	}
	return nil
}

// ClosingQuote finds the end of the string that opens at s[from], or gives len(s).
func ClosingQuote(s string, from int) int {
	for i := from + 1; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case s[from]:
			return i
		}
	}
	return len(s)
}

func (l *lexer) skipHeredoc() *diag.Error {
	from := l.at
	_, rest, closed := strings.Cut(l.src[from+len(heredocOpen):], heredocClose)
	if l.at = len(l.src) - len(rest); !closed {
		return l.pos(from).Errorf("unclosed heredoc: no %s ends it", heredocClose)
	}
	return nil
}

// literalText is what a string literal stands for, and the way back to where each byte was written.
type literalText struct {
	text  string
	start int
	// shortened has the offsets in text of the bytes that were written as two: escapes and CRLF.
	shortened []int
	outer     *literalText
}

func (t *literalText) outerOffset(offset int) int {
	before, _ := slices.BinarySearch(t.shortened, offset)
	return t.start + offset + before
}

func (l *lexer) decode(tok token) *literalText {
	t := &literalText{start: tok.offset + 1, outer: l.within}
	quote, body := tok.text[0], tok.text[1:len(tok.text)-1]
	heredoc := quote == heredocOpen[0]
	if heredoc {
		whole := tok.text[len(heredocOpen) : len(tok.text)-len(heredocClose)]
		body = trimLineBreak(whole, strings.CutPrefix)
		t.start = tok.offset + len(heredocOpen) + len(whole) - len(body)
		body = trimLineBreak(body, strings.CutSuffix)
	}
	text := make([]byte, 0, len(body))
	for i := 0; i < len(body); i++ {
		c, pair := body[i], body[i:min(i+2, len(body))]
		switch {
		case pair == "\r\n" && l.within == nil, pair == `\n` && !heredoc:
			c = '\n'
		case pair == `\t` && !heredoc:
			c = '\t'
		case c == '\\' && !heredoc && (pair[1] == '\\' || pair[1] == quote):
			c = pair[1]
		default:
			text = append(text, c)
			continue
		}
		t.shortened = append(t.shortened, len(text))
		text = append(text, c)
		i++
	}
	t.text = value.View(text)
	return t
}

func trimLineBreak(s string, cut func(s, affix string) (string, bool)) string {
	if rest, ok := cut(s, "\r\n"); ok {
		return rest
	}
	rest, _ := cut(s, "\n")
	return rest
}

// stringLiteral reads the current token. It is an Interpolation only if it has placeholders and all are expressions;
// otherwise it stays as written, doubled braces included, which is how printf gets its format.
func (p *parser) stringLiteral() Expr {
	pos, t := p.pos(), p.lex.decode(p.tok)
	p.advance()
	if texts, holes := p.placeholders(t); len(holes) > 0 {
		return &Interpolation{Pos: pos, Text: texts, Holes: holes, Raw: t.text}
	}
	return &Literal{Pos: pos, Value: value.OfStr(t.text)}
}

func (p *parser) placeholders(t *literalText) (texts []string, holes []Expr) {
	s := t.text
	if !strings.Contains(s, "{") {
		return nil, nil
	}
	var piece []byte
	for i := 0; i < len(s); i++ {
		switch {
		case strings.HasPrefix(s[i:], "{{") || strings.HasPrefix(s[i:], "}}"):
			piece = append(piece, s[i])
			i++
		case s[i] == '{':
			to := closingBrace(s, i)
			if to == len(s) {
				return nil, nil
			}
			hole := p.hole(t, i+1, to)
			if hole == nil {
				return nil, nil
			}
			texts, holes = append(texts, string(piece)), append(holes, hole)
			piece, i = piece[:0], to
		default:
			piece = append(piece, s[i])
		}
	}
	return append(texts, string(piece)), holes
}

// closingBrace finds the end of the placeholder that opens at s[from], or gives len(s).
func closingBrace(s string, from int) int {
	depth := 0
	for i := from + 1; i < len(s); i++ {
		switch s[i] {
		case '"':
			i = ClosingQuote(s, i)
		case '(', '[', '{':
			depth++
		case ')', ']':
			depth--
		case '}':
			if depth == 0 {
				return i
			}
			depth--
		}
	}
	return len(s)
}

// hole parses t.text[from:to], and gives nil if that is no expression.
func (p *parser) hole(t *literalText, from, to int) Expr {
	inner := parser{lex: lexer{file: p.lex.file, src: t.text[:to], at: from, within: t}, depth: p.depth}
	inner.advance()
	var e Expr
	err := catch(func() {
		inner.enter()
		e = inner.wholeExpr()
	})
	if err != nil && errors.Is(err, errTooDeep) {
		fail(err)
	}
	return e
}
