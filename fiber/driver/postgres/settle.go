package postgres

import (
	"context"

	"github.com/pdrun/pdrun/kernel"
)

// settle runs an op's 'session', unless that is the last that this connection has run.
func (c *connection) settle(ctx context.Context, p *plan, args []kernel.Value) (err error) {
	if p.Session == nil {
		return nil
	}
	if c.wanted, err = p.Session.AppendSQL(c.wanted[:0], args); err != nil || string(c.wanted) == c.settled {
		return err
	}
	sql := string(c.wanted)
	c.settled = ""
	c.expect(p)
	if err = c.command(ctx, sql); err == nil {
		c.settled = sql
	}
	return err
}
