package stanza

import "github.com/pdrun/pdrun/kernel/internal/diag"

// Document is a file with pieces of Polydat in it.
type Document struct {
	Name, Text string
	// Sections, if set, are the files that the text was joined from, in order.
	Sections []Section
}

// Section is a file whose text starts at an offset of a Document.
type Section = struct {
	Name   string
	Offset int
}

// ErrorAt shows a place in the document as a source error does: file:line:col, the line and a caret.
func ErrorAt(d Document, offset int, err error) error {
	return &diag.Error{Pos: diag.Pos{File: (*diag.File)(&d), Offset: min(max(offset, 0), len(d.Text))}, Err: err}
}

// Suggest gives "did you mean 'x'?" for the known name nearest to a misspelt one, or "" if none is near. It is the hint
// that a source error has.
func Suggest(name string, known []string) string { return diag.Suggest(name, known) }
