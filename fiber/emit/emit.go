// Package emit has the formats in which a data set is written.
//
// A [Format] goes in actors.Rows. Each fiber gets an [Encoder] of its own for its batch, and the bytes are put in cycle
// order afterwards. [Gzip] and [Zstd] wrap any text format, and packages parquet and arrow have those formats. They are each a
// [BlockFormat], as yours can be; docs/drivers.md has an example.
package emit

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pdrun/pdrun/kernel"
)

// Format is a way to write rows.
type Format interface {
	// Header is what stands before the first row.
	Header(columns []kernel.Wire) []byte
	// NewEncoder makes the encoder for one fiber's batch.
	NewEncoder(b *kernel.Batch) Encoder
}

// Encoder appends the rows of its batch's last Fill.
type Encoder interface {
	Append(dst []byte) []byte
}

// IsText reports whether a format writes plain text, unlike Parquet and the compressed formats.
func IsText(f Format) bool {
	_, blocked := f.(BlockFormat)
	return !blocked
}

// lines is a format with a line for each row.
type lines struct {
	form   kernel.Form
	header bool
	// label is what stands before a column's value, after open or separator.
	label                  func(name string) string
	open, separator, close string
}

// CSV has a header, and quotes a cell only where it must. None is an empty cell, and the empty string is "".
func CSV() Format { return lines{form: kernel.CSVForm, header: true, separator: ",", close: "\n"} }

// TSV has a header, and tabs between the cells. A tab, a line break or a backslash in a cell is escaped with a
// backslash, and None is \N, as in PostgreSQL's text format.
func TSV() Format { return lines{form: kernel.TSVForm, header: true, separator: "\t", close: "\n"} }

// Spreadsheet is CSV in which text that starts like a formula stays text.
func Spreadsheet() Format {
	return lines{form: kernel.SpreadsheetForm, header: true, separator: ",", close: "\n"}
}

// Delimited is [CSV] or [Spreadsheet] with another character between the cells, for which they are then quoted.
func Delimited(csv Format, delimiter rune) (Format, error) {
	l, ok := csv.(lines)
	if !ok || l.form != kernel.CSVForm && l.form != kernel.SpreadsheetForm {
		return nil, errors.New("only CSV has a delimiter")
	}
	if unicode.IsLetter(delimiter) || unicode.IsDigit(delimiter) || strings.ContainsRune("\"\\+-.\r\n\x00\uFFFD", delimiter) || !utf8.ValidRune(delimiter) {
		return nil, fmt.Errorf("%q cannot be a delimiter, since it may be part of a number, a word, a quote or a line's end", delimiter)
	}
	l.separator = string(delimiter)
	return l, nil
}

// JSONL has one compact object for each row.
func JSONL() Format { return objects("{", "\n") }

func objects(open, after string) Format {
	return lines{form: kernel.JSONForm, open: open, separator: ",", close: "}" + after, label: func(name string) string {
		return jsonString(name) + ":"
	}}
}

// Map has name=value pairs with a space between them. A value that would read as more than that is a JSON string.
func Map() Format {
	return lines{form: kernel.MapForm, separator: " ", close: "\n", label: func(name string) string {
		if strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r == '=' || r == '"' }) {
			name = jsonString(name)
		}
		return name + "="
	}}
}

func jsonString(text string) string {
	v, _ := kernel.ValueOf(strings.ToValidUTF8(text, "\uFFFD")) // Any valid text is a value.
	return string(kernel.JSONForm.Append(nil, v))
}

// Text has the values alone, as they are. It suits one column that holds a whole document.
func Text() Format { return lines{separator: " ", close: "\n"} }

func (l lines) Header(columns []kernel.Wire) []byte {
	if !l.header {
		return nil
	}
	var line []byte
	for i, c := range columns {
		if i > 0 {
			line = append(line, l.separator...)
		}
		form, name := l.form, c.Name
		if form == kernel.SpreadsheetForm {
			if form = kernel.CSVForm; strings.IndexAny(name, "=+-@\t\r") == 0 {
				name = "'" + name
			}
		}
		line = form.AppendCell(line, []byte(name), l.separator, len(columns) == 1)
	}
	return append(line, '\n')
}

func (l lines) NewEncoder(b *kernel.Batch) Encoder {
	var before []string
	next := l.open
	for _, c := range b.Wires() {
		if l.label != nil {
			next += l.label(c.Name)
		}
		before, next = append(before, next), l.separator
	}
	return b.NewEncoder(l.form, before, l.close)
}

// None evaluates every column and writes nothing.
func None() Format { return none{} }

type none struct{}

func (none) Header([]kernel.Wire) []byte      { return nil }
func (none) NewEncoder(*kernel.Batch) Encoder { return none{} }
func (none) Append(dst []byte) []byte         { return dst }
