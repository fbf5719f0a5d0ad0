package files

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
)

// record is a row of a CSV file that is not blank.
type record struct {
	line, offset int
	// raw is the row as it is written. The cells that are not quoted are trimmed.
	raw   string
	cells []string
	// width counts the cells up to the last one that is not empty.
	width      int
	afterBlank bool
}

// records yields the rows of text, without those that are blank or hold only separators. It ends with the first error.
func records(text string, separator rune) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		r, afterBlank := newCSVReader(text, separator), false
		for {
			start := r.InputOffset()
			cells, err := r.Read()
			if errors.Is(err, io.EOF) {
				return
			}
			span := text[start:r.InputOffset()]
			raw := strings.TrimLeft(span, "\n")
			rec := record{raw: strings.TrimSuffix(raw, "\n"), afterBlank: afterBlank || len(raw) < len(span)}
			rec.offset = int(r.InputOffset()) - len(raw)
			if fault := (*csv.ParseError)(nil); errors.As(err, &fault) {
				rec.line = fault.StartLine
				if cells = withBareQuotes(rec.raw, separator); cells == nil || !errors.Is(err, csv.ErrBareQuote) {
					yield(rec, fmt.Errorf(`line %d: a quoted cell is not closed, or has text after its closing quote; `+
						`write a quote inside it as ""`, rec.line))
					return
				}
			} else {
				rec.line, _ = r.FieldPos(0)
				trim(cells, r, raw)
			}
			rec.cells, rec.width = cells, len(cells)
			for rec.width > 0 && cells[rec.width-1] == "" {
				rec.width--
			}
			// Writers quote an empty cell that is a whole row, to tell it from a blank line.
			if afterBlank = rec.width == 0 && rec.raw != `""`; !afterBlank && !yield(rec, nil) {
				return
			}
		}
	}
}

func newCSVReader(text string, separator rune) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.TrimLeadingSpace = separator, -1, separator != '\t' && separator != ' '
	return r
}

// withBareQuotes splits a row with a cell such as 5" disk, and gives nil if a quoted cell is left open. Reading the
// whole file in this way would let one open quote swallow the rows below it.
func withBareQuotes(raw string, separator rune) []string {
	r := newCSVReader(raw+"\n", separator)
	r.LazyQuotes = true
	cells, err := r.Read()
	if err != nil || strings.HasSuffix(cells[len(cells)-1], "\n") {
		return nil
	}
	trim(cells, r, raw)
	return cells
}

// trim trims the cells that are not quoted. They are those that r has just read from raw.
func trim(cells []string, r *csv.Reader, raw string) {
	at, _ := r.FieldPos(0)
	for i, cell := range cells {
		trimmed := strings.TrimSpace(cell)
		if len(trimmed) == len(cell) {
			continue
		}
		line, column := r.FieldPos(i)
		for ; at < line; at++ {
			_, raw, _ = strings.Cut(raw, "\n")
		}
		if raw[column-1] != '"' {
			cells[i] = trimmed
		}
	}
}
