package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pdrun/pdrun/kernel"
)

// closeTimeout is how long a connection gets to say goodbye, or to cancel its query.
const closeTimeout = 250 * time.Millisecond

// connection serves one fiber's ops that have the same dsn.
type connection struct {
	config *pgconn.Config

	conn *pgconn.PgConn
	// prepared has the connection's statements by a binding's key, and named counts the names given out.
	prepared map[string]*pgconn.StatementDescription
	named    int
	binding  binding
	result   result
}

func (c *connection) connect(ctx context.Context, deadline time.Time) (err error) {
	_ = c.close() // The old connection is broken already.
	clear(c.prepared)
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	c.conn, err = pgconn.ConnectConfig(ctx, c.config)
	return err
}

func (c *connection) close() error {
	if c.conn == nil {
		return nil
	}
	conn := c.conn
	c.conn = nil
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	err := conn.Close(ctx)
	select {
	case <-conn.CleanupDone():
		return err
	case <-ctx.Done():
		return conn.Conn().Close()
	}
}

func (c *connection) do(ctx context.Context, deadline time.Time, p *plan, args []kernel.Value) error {
	if c.conn == nil || c.conn.IsClosed() {
		if err := c.connect(ctx, deadline); err != nil {
			return err
		}
	}
	// A deadline on the socket costs less than a context for each op. If it cannot be set, the next write fails too.
	_ = c.conn.Conn().SetDeadline(deadline)
	c.result.reset(p.readsBody)
	err := c.run(ctx, p, args)
	if err != nil && !c.conn.IsClosed() && c.conn.TxStatus() != 'I' && c.command(ctx, "ROLLBACK") != nil {
		_ = c.close() // That rolls back as well.
	} else if !c.conn.IsClosed() {
		_ = c.conn.Conn().SetDeadline(time.Time{}) // It would pass while the fiber is idle, and fail the goodbye.
	}
	return err
}

func (c *connection) run(ctx context.Context, p *plan, args []kernel.Value) error {
	if p.copy != nil {
		return c.copyRows(ctx, p.copy, args)
	}
	if !p.transaction {
		return c.execute(ctx, p.statements[0], args)
	}
	if err := c.command(ctx, "BEGIN"); err != nil {
		return err
	}
	for _, st := range p.statements {
		if err := c.execute(ctx, st, args); err != nil {
			return err
		}
	}
	return c.command(ctx, "COMMIT")
}

func (c *connection) command(ctx context.Context, sql string) error {
	return c.conn.Exec(ctx, sql).Close()
}

func (c *connection) execute(ctx context.Context, st *statement, args []kernel.Value) error {
	b := &c.binding
	if err := b.bind(st, args); err != nil {
		return err
	}
	if st.simple {
		results := c.conn.Exec(ctx, string(b.sql()))
		for results.NextResult() {
			_ = c.result.read(results.ResultReader()) // Close gives the same error.
		}
		return results.Close()
	}
	err := c.executePrepared(ctx, st)
	if err == nil || !stale(err) {
		return err
	}
	c.forget(ctx)
	if c.conn.TxStatus() != 'I' {
		return err
	}
	// The server ran nothing, and no transaction was lost.
	_ = b.bind(st, args) // It undoes fitVector, and has just succeeded.
	return c.executePrepared(ctx, st)
}

func (c *connection) executePrepared(ctx context.Context, st *statement) error {
	b := &c.binding
	d, ok := c.prepared[string(b.key)]
	if !ok {
		var err error
		if d, err = c.prepare(ctx, st); err != nil {
			return err
		}
	}
	for i, k := range b.kinds {
		if k == kindVector {
			fitVector(b.values[i], d.ParamOIDs[i])
		}
	}
	return c.result.read(c.conn.ExecPrepared(ctx, d.Name, b.values, nil, nil))
}
