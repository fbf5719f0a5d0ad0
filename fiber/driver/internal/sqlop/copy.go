package sqlop

import (
	"bytes"
	"errors"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/internal/fail"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// Copy is a bulk load.
type Copy struct {
	Columns []workload.Field
	// Width is the number of values in a row.
	Width int
	table workload.Template
	cell  []byte
}

func compileCopy(table, columns *workload.Field, width int) (*Copy, error) {
	if table.Kind != workload.String || len(table.Template) == 0 {
		return nil, driver.Errorf(table.Offset, "'copy' must name a table")
	}
	if columns == nil || len(columns.Fields) == 0 || width == 0 {
		return nil, driver.Errorf(table.Offset, "'copy' needs 'columns', a list of wires")
	}
	for _, f := range columns.Fields {
		if f.Name == "" || f.Kind == workload.Map || f.Kind == workload.List {
			return nil, driver.Errorf(f.Offset, "a column must be a wire, or a name with its text")
		}
	}
	return &Copy{table: table.Template, Columns: columns.Fields, Width: width}, nil
}

// Table gives the one table that a batch goes to.
func (c *Copy) Table(args []kernel.Value) (string, error) {
	table, err := appendSQL(nil, c.table, args)
	for at := c.Width; at < len(args) && err == nil; at += c.Width {
		if c.cell, err = driver.AppendText(c.cell[:0], c.table, args[at:]); err == nil && !bytes.Equal(c.cell, table) {
			err = fail.Bind(errors.New("the rows of one batch name different tables"))
		}
	}
	return string(table), err
}
