// Package diag places errors in source text.
package diag

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

const byteOrderMark = "\uFEFF"

// File is a named source text.
type File struct {
	Name, Text string
	// Sections, if set, are the files that the text was joined from, in order.
	Sections []Section
}

// Section is a file whose text starts at an offset of a joined one, at the start of a line. It is an alias, so that
// a stanza.Document converts to a File.
type Section = struct {
	Name   string
	Offset int
}

// Pos is a byte offset in a file. The zero Pos is nowhere. Text that a host puts together from pieces of a file may run past
// its end, and the offsets there stay distinct.
type Pos struct {
	File   *File
	Offset int
}

// Position lets a syntax node that embeds a Pos report it.
func (p Pos) Position() Pos { return p }

// Section gives the file that the place was written in.
func (p Pos) Section() Section {
	found := Section{Name: p.File.Name}
	for _, section := range p.File.Sections {
		if section.Offset <= p.Offset {
			found = section
		}
	}
	return found
}

// place gives the line and the column in characters, both from 1, and the text of the line.
func (p Pos) place() (line, col int, text string) {
	before := p.File.Text[:min(p.Offset, len(p.File.Text))]
	start := strings.LastIndexByte(before, '\n') + 1
	if start == 0 && strings.HasPrefix(before, byteOrderMark) {
		start = len(byteOrderMark)
	}
	text, _, _ = strings.Cut(p.File.Text[start:], "\n")
	return strings.Count(before[p.Section().Offset:], "\n") + 1, utf8.RuneCountInString(before[start:]) + 1, strings.TrimSuffix(text, "\r")
}

func (p Pos) String() string {
	line, col, _ := p.place()
	return fmt.Sprintf("%s:%d:%d", p.Section().Name, line, col)
}

// Error is a fault at a place in the source.
type Error struct {
	Pos  Pos
	Err  error
	Hint string
}

// Errorf makes an error at p. The format may wrap with %w.
func (p Pos) Errorf(format string, args ...any) *Error {
	return &Error{Pos: p, Err: fmt.Errorf(format, args...)}
}

// WithHint adds a line of advice, unless it is empty.
func (e *Error) WithHint(hint string) *Error {
	e.Hint = hint
	return e
}

func (e *Error) Unwrap() error { return e.Err }

// Error gives file:line:col, the message, the line with a caret under the fault, and the hint.
func (e *Error) Error() string {
	text := e.Err.Error()
	if e.Pos.File != nil {
		text = fmt.Sprintf("%s: %s\n%s", e.Pos, text, e.Pos.excerpt())
	}
	if e.Hint != "" {
		text += "\nhint: " + e.Hint
	}
	return text
}

func (p Pos) excerpt() string {
	const reach = 80 // characters shown on each side of the caret
	_, col, text := p.place()
	line := []rune(text)
	at := min(col-1, len(line))
	from := max(at-reach, 0)
	indent := strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}, string(line[from:at]))
	return "  " + string(line[from:min(at+reach, len(line))]) + "\n  " + indent + "^"
}
