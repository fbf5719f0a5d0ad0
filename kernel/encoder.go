package kernel

import (
	"unicode/utf8"

	"github.com/pdrun/pdrun/kernel/internal/core"
	"github.com/pdrun/pdrun/kernel/internal/textplan"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Form is a way to write a value as text.
type Form uint8

const (
	// DisplayForm is the value as interpolation shows it. None is nothing.
	DisplayForm Form = iota
	// CSVForm is the display form, quoted if it is empty or holds a comma, a quote or a line break, or if it
	// is \. and has a line to itself. None is nothing.
	CSVForm
	// SpreadsheetForm is CSVForm with an apostrophe before text that starts like a formula.
	SpreadsheetForm
	// JSONForm is the value as JSON. None is null.
	JSONForm
	// TSVForm is the display form, with \t, \n, \r and \\ for those characters. None is \N.
	TSVForm
	// MapForm is the display form, or a JSON string where that would read as more than one name=value pair.
	MapForm
	// SQLForm is a constant of PostgreSQL. None is NULL.
	SQLForm
)

var forms = [...]textplan.Form{textplan.Display, textplan.CSV, textplan.Spreadsheet, textplan.JSON, textplan.TSV, textplan.Map, textplan.SQL}

// Append appends one value as a data set in this form has it.
func (f Form) Append(dst []byte, v Value) []byte {
	return textplan.AppendValue(dst, forms[f], v.unwrap())
}

// AppendCell appends text as one cell of a row in [CSVForm], with any separator, or in [TSVForm]. Alone says that the
// row has no other cell.
func (f Form) AppendCell(dst, text []byte, separator string, alone bool) []byte {
	return textplan.AppendCell(dst, forms[f], value.View(text), separator, alone)
}

// Encoder turns the rows of a batch into text, a column at a time.
type Encoder struct {
	batch  *core.Batch
	writer *textplan.Writer
}

// NewEncoder makes an encoder that writes each row as before[0], the first column, before[1], the second column, and
// so on, and then end. Before has an entry for each column. In CSVForm and SpreadsheetForm, a cell is quoted for
// the delimiter before[1] if that is one character, but a number or a bool is never quoted.
func (b *Batch) NewEncoder(form Form, before []string, end string) *Encoder {
	var pieces []textplan.Piece
	var types []value.Type
	alone := len(b.Wires()) == 1 && (form == CSVForm || form == SpreadsheetForm)
	var delimiter string
	if (form == CSVForm || form == SpreadsheetForm) && len(before) > 1 && before[1] != "," && utf8.RuneCountInString(before[1]) == 1 {
		delimiter = before[1]
	}
	for i, p := range b.Wires() {
		pieces = append(pieces, textplan.Piece{Literal: before[i]}, textplan.Piece{Arg: i, Form: forms[form], Alone: alone, Delimiter: delimiter})
		types = append(types, value.Type(p.Type))
	}
	return &Encoder{b.core(), textplan.New(append(pieces, textplan.Piece{Literal: end}), types).NewWriter()}
}

// Append appends the rows of the batch's last Fill to dst.
func (e *Encoder) Append(dst []byte) []byte {
	if e.batch.Len() == 0 {
		return dst
	}
	return e.writer.AppendRows(dst, e.batch.Columns(), e.batch.Len())
}
