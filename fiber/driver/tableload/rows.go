package tableload

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
)

// None is the cell of TSV that stands for NULL.
const None = `\N`

// A Fitter appends a cell of TSV, which is not None, in the form that its column takes.
type Fitter func(dst, cell []byte) ([]byte, error)

// Column is where one cell of each row goes.
type Column struct {
	// Declared is the column's type, as SQL.
	Name, Declared string
	// Generated says that the server computes the column, so its cells are not sent.
	Generated bool
	// ReplacesNone says that the server would store something else for a NULL, so that is refused.
	ReplacesNone bool
	// Fit is nil if the server takes the wire's text as it is, or else refuses it.
	Fit Fitter
	// rounded says that a float became the nearest one of 32 bits.
	rounded bool
}

// Sent gives the columns whose cells go to the server.
func Sent(columns []*Column) []*Column {
	return slices.DeleteFunc(slices.Clone(columns), func(c *Column) bool { return c.Generated })
}

// Notes name the columns whose values were not stored as given.
func Notes(table string, columns []*Column) (notes []string) {
	for _, c := range columns {
		if c.Generated {
			notes = append(notes, fmt.Sprintf("table %s: the column %s is generated, so the server computed it", table, c.Name))
		} else if c.rounded {
			notes = append(notes, fmt.Sprintf("table %s: the column %s is a %s, so floats were rounded to 32 bits", table, c.Name, c.Declared))
		}
	}
	return notes
}

// Writer takes a source's text in any pieces, and passes on whole rows that are fit for their columns.
type Writer struct {
	Table   string
	Columns []*Column
	// Send is given n rows, and the number of those before them. It may not keep them.
	Send func(rows []byte, before, n uint64) error

	count        uint64
	rest, fitted []byte
}

func (w *Writer) Write(p []byte) (_ int, err error) {
	end := bytes.LastIndexByte(p, '\n') + 1
	if rows := p[:end]; end > 0 {
		if len(w.rest) > 0 {
			rows = append(w.rest, rows...)
			w.rest = rows[:0]
		}
		if slices.ContainsFunc(w.Columns, func(c *Column) bool { return c.Fit != nil || c.Generated || c.ReplacesNone }) {
			if w.fitted, err = AppendFitted(w.fitted[:0], rows, w.Table, w.Columns, w.count); err != nil {
				return 0, err
			}
			rows = w.fitted
		}
		n := uint64(bytes.Count(rows, []byte("\n")))
		if err := w.Send(rows, w.count, n); err != nil {
			return 0, err
		}
		w.count += n
	}
	w.rest = append(w.rest, p[end:]...)
	return len(p), nil
}

var errNone = errors.New("the value is None, for which the server would make one up")

// AppendFitted appends whole rows of TSV in the form that their columns take. Before counts the table's earlier rows.
func AppendFitted(dst, rows []byte, table string, columns []*Column, before uint64) (_ []byte, err error) {
	for row := before + 1; len(rows) > 0; row++ {
		for i, c := range columns {
			separator := byte('\t')
			if i == len(columns)-1 {
				separator = '\n'
			}
			end := bytes.IndexByte(rows, separator)
			cell := rows[:end]
			switch rows = rows[end+1:]; {
			case c.Generated:
				continue
			case c.ReplacesNone && string(cell) == None:
				err = errNone
			case c.Fit == nil || string(cell) == None:
				dst = append(dst, cell...)
			default:
				dst, err = c.Fit(dst, cell)
			}
			if err != nil {
				return nil, &Error{Table: table, Row: row, Column: c.Name, Err: err}
			}
			dst = append(dst, '\t')
		}
		dst[len(dst)-1] = '\n'
	}
	return dst, nil
}
