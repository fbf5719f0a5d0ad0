package bulk

import (
	"context"
	"database/sql/driver"

	"github.com/pdrun/pdrun/fiber/driver/tableload"
	"github.com/pdrun/pdrun/kernel"
)

// Copier stores batches of values in one table, on a connection that its caller keeps.
type Copier struct {
	sender *sender
	// wires has the type that each column's fitter is for.
	wires           []kernel.Type
	text, row, rows []byte
}

// NewCopier reads the columns of a table, whose name is SQL. The session must be in UTC and utf8mb4.
func NewCopier(ctx context.Context, c driver.Conn, table string, columns []string) (*Copier, error) {
	server, err := newServer(ctx, conn{c})
	if err != nil {
		return nil, err
	}
	s, err := newSender(ctx, server, table, table, columns)
	if err != nil {
		return nil, err
	}
	wires := make([]kernel.Type, len(columns))
	for i, f := range s.given {
		wires[i], f.Fit = kernel.Str, f.fitterFor(kernel.Str)
	}
	return &Copier{sender: s, wires: wires}, nil
}

// Copy stores rows, which follow one another in values. A skipped row or a changed value is a [*tableload.Error], after
// which the caller must roll back the rest. It wraps the [*mysql.MySQLError] of the server's error or warning, if any.
func (c *Copier) Copy(ctx context.Context, values []kernel.Value) (err error) {
	s, width := c.sender, len(c.wires)
	c.rows = c.rows[:0]
	for at := 0; at < len(values); at += width {
		c.row = c.row[:0]
		for i, v := range values[at : at+width] {
			if v.IsNone() {
				c.row = append(c.row, tableload.None+"\t"...)
				continue
			}
			if v.Type() != c.wires[i] {
				c.wires[i], s.given[i].Fit = v.Type(), s.given[i].fitterFor(v.Type())
			}
			c.text = kernel.DisplayForm.Append(c.text[:0], v)
			c.row = append(kernel.TSVForm.AppendCell(c.row, c.text, "\t", false), '\t')
		}
		c.row[len(c.row)-1] = '\n'
		if c.rows, err = tableload.AppendFitted(c.rows, c.row, s.name, s.columns, uint64(at/width)); err != nil {
			return err
		}
	}
	return s.send(ctx, c.rows, 0)
}
