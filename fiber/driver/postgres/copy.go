package postgres

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/internal/sqlop"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree/workload/sqllex"
)

// copyPlan is a bulk load.
type copyPlan struct {
	*sqlop.Copy
	names string
	// types describe the columns of the table whose name is in typed. They say how a list is written.
	typed      string
	types      []pgconn.FieldDescription
	data, cell []byte
}

func newCopyPlan(c *sqlop.Copy) *copyPlan {
	var names []string
	for _, f := range c.Columns {
		// Case folds as in SQL unless the name is quoted, and the quotes let a column be called user or order.
		name := strings.ToLower(f.Name)
		if t, _ := sqllex.Postgres().Scan(f.Name); t.Kind == sqllex.Name && t.Text == f.Name {
			names = append(names, f.Name)
		} else {
			names = append(names, `"`+strings.ReplaceAll(name, `"`, `""`)+`"`)
		}
	}
	return &copyPlan{Copy: c, names: strings.Join(names, ", ")}
}

func (c *copyPlan) sql(table string) string { return "COPY " + table + " (" + c.names + ") FROM STDIN" }

// encode writes the rows to data, in COPY's text format.
func (c *copyPlan) encode(args []kernel.Value) (err error) {
	c.data = c.data[:0]
	for row := range slices.Chunk(args, c.Width) {
		for i, f := range c.Columns {
			k := kindUnknown
			switch v, whole := sqlop.WholeValue(f.Template, row); {
			case whole && v.IsNone(), driver.IsNull(f):
				c.data = append(c.data, "\\N\t"...)
				continue
			case whole:
				c.cell, k = appendValue(c.cell[:0], v)
			default:
				if c.cell, err = driver.AppendText(c.cell[:0], f.Template, row); err != nil {
					return err
				}
			}
			if k == kindVector && i < len(c.types) {
				fitVector(c.cell, c.types[i].DataTypeOID)
			}
			cell := c.cell
			if k == kindTexts && (i >= len(c.types) || !takesJSON(c.types[i].DataTypeOID)) {
				c.cell = link.AppendArray(c.cell, cell)
				cell = c.cell[len(cell):]
			}
			c.data = append(kernel.TSVForm.AppendCell(c.data, cell, "\t", false), '\t')
		}
		c.data[len(c.data)-1] = '\n'
	}
	return nil
}

func (c *copyPlan) describe(args []kernel.Value) (string, error) {
	table, err := c.Table(args)
	if err == nil {
		err = c.encode(args)
	}
	return c.sql(table) + "\n" + string(c.data) + `\.`, err
}

func (c *connection) copyRows(ctx context.Context, p *copyPlan, args []kernel.Value) error {
	table, err := p.Table(args)
	if err != nil {
		return err
	}
	if p.typed != table {
		d, err := c.conn.Prepare(ctx, "", "SELECT "+p.names+" FROM "+table, nil)
		if err != nil {
			return err
		}
		p.typed, p.types = table, d.Fields
	}
	if err := p.encode(args); err != nil {
		return err
	}
	tag, err := c.conn.CopyFrom(ctx, bytes.NewReader(p.data), p.sql(table))
	if err != nil && c.conn.IsClosed() && sqlState(err) == "" {
		// While it is still writing rows, pgconn gives up without the cancel that it sends for any other statement.
		ctx, cancel := context.WithTimeout(context.Background(), sqlop.CloseTimeout)
		defer cancel()
		_ = c.conn.CancelRequest(ctx) // The server may be gone.
	}
	c.result.count = uint64(tag.RowsAffected())
	return err
}
