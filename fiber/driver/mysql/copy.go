package mysql

import (
	"context"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/internal/fail"
	"github.com/pdrun/pdrun/fiber/driver/internal/sqlop"
	"github.com/pdrun/pdrun/fiber/driver/mysql/bulk"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload/sqllex"
)

// copyPlan is a bulk load.
type copyPlan struct {
	*sqlop.Copy
	names []string
	// copier serves one table on one client.
	copier *bulk.Copier
	table  string
	client *client
	cells  []kernel.Value
	text   []byte
}

func newCopyPlan(c *sqlop.Copy) *copyPlan {
	p := &copyPlan{Copy: c}
	for _, f := range c.Columns {
		name := f.Name
		if t, _ := sqllex.MySQL().Scan(name); t.Value != "" && t.Text == name { // It is in quotes.
			name = t.Value
		}
		p.names = append(p.names, name)
	}
	return p
}

// fill finds the value of each cell of a batch, and the table.
func (p *copyPlan) fill(args []kernel.Value) (table string, err error) {
	p.cells = p.cells[:0]
	for row := range slices.Chunk(args, p.Width) {
		for _, f := range p.Columns {
			v, whole := sqlop.WholeValue(f.Template, row)
			if !whole && !driver.IsNull(f) {
				if p.text, err = driver.AppendText(p.text[:0], f.Template, row); err != nil {
					return "", err
				}
				if v, err = kernel.ValueOf(string(p.text)); err != nil {
					return "", fail.Bind(err)
				}
			}
			p.cells = append(p.cells, v)
		}
	}
	return p.Table(args)
}

func (p *copyPlan) describe(args []kernel.Value) (string, error) {
	table, err := p.fill(args)
	text := []byte("LOAD DATA LOCAL INFILE INTO TABLE " + table + " (" + strings.Join(p.names, ", ") + ")")
	for i, v := range p.cells {
		if i%len(p.names) == 0 {
			text = append(text, '\n')
		} else {
			text = append(text, '\t')
		}
		if v.IsNone() {
			text = append(text, `\N`...)
		} else {
			text = kernel.TSVForm.AppendCell(text, kernel.DisplayForm.Append(nil, v), "\t", false)
		}
	}
	return string(text), err
}

// copyRows uses a transaction, because the server skips or alters a bad row with only a warning, and stores the rest.
func (c *connection) copyRows(ctx context.Context, p *copyPlan, args []kernel.Value) error {
	table, err := p.fill(args)
	if err != nil {
		return err
	}
	c.inTransaction = true
	if err := c.command("BEGIN"); err != nil {
		return err
	}
	sqlop.Hold(c.client.socket.Conn, false)
	if err := p.send(context.WithoutCancel(ctx), c.client, table); err != nil { // The watcher has the context.
		if p.copier = nil; errorNumber(err) == 0 && c.client.IsValid() { // The table may have changed.
			return fail.Bind(err)
		}
		return err
	}
	c.result.count = uint64(len(p.cells) / len(p.names)) //nolint:gosec // A length is not negative.
	return c.commit()
}

func (p *copyPlan) send(ctx context.Context, to *client, table string) (err error) {
	if p.copier == nil || p.client != to || p.table != table {
		if p.copier, err = bulk.NewCopier(ctx, to.libraryConn, table, p.names); err != nil {
			return err
		}
		p.client, p.table = to, table
	}
	return p.copier.Copy(ctx, p.cells)
}
