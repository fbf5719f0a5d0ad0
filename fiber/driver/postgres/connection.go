package postgres

import (
	"context"
	"io"
	"math"
	"net"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/pdrun/pdrun/fiber/driver/internal/sqlop"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// minMessageLimit keeps a small max_body from refusing an error message or the names of the columns.
const minMessageLimit = 1 << 20

// connection serves one fiber's ops that have the same dsn and the same 'session'.
type connection struct {
	config *pgconn.Config

	conn     *pgconn.PgConn
	rows     *rowFilter
	overtime *overtime
	// deadline is that of the running op, or of the whole of its transaction.
	deadline time.Time
	// abandoned says that the socket was closed, which pgconn may not have noticed.
	abandoned bool
	// onlyBegun is the command that began the transaction, until a statement has run in it.
	onlyBegun string
	// settled is the last 'session' that ran on it, and wanted that of the op in hand.
	settled string
	wanted  []byte
	// prepared has the connection's statements by a binding's key, and named counts the names given out.
	prepared map[string]*pgconn.StatementDescription
	named    int
	binding  binding
	result   result
	request  request
	watcher  sqlop.Watcher
	// written is closed when a large request has been written. It is nil if there is none.
	written chan struct{}
}

func (c *connection) connect(ctx context.Context, deadline time.Time) (err error) {
	_ = c.close() // The old connection is broken already.
	clear(c.prepared)
	c.settled = ""
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	c.config.BuildFrontend = func(r io.Reader, w io.Writer) *pgproto3.Frontend {
		c.overtime = &overtime{from: r}
		c.rows = newRowFilter(c.overtime)
		return pgproto3.NewFrontend(c.rows, w)
	}
	if c.conn, err = pgconn.ConnectConfig(ctx, c.config); err == nil {
		c.overtime.conn = c.conn
	}
	return err
}

func (c *connection) close() error {
	if c.conn == nil {
		return nil
	}
	conn := c.conn
	c.conn, c.abandoned = nil, false
	c.watcher.Release()
	defer c.awaitWrite()
	if !conn.IsClosed() {
		_ = conn.Conn().SetDeadline(time.Time{}) // The last op's may have passed.
	}
	ctx, cancel := context.WithTimeout(context.Background(), sqlop.CloseTimeout)
	defer cancel()
	err := conn.Close(ctx)
	select {
	case <-conn.CleanupDone():
		return err
	case <-ctx.Done():
		return conn.Conn().Close()
	}
}

// start readies the connection for a call. Those of a transaction share the deadline of its first, and never get a new
// connection.
func (c *connection) start(ctx context.Context, timeout time.Duration, role workload.Role) error {
	if role == workload.Statement || role == workload.Commit {
		if !c.inTransaction() {
			return net.ErrClosed
		}
	} else {
		c.rollback(ctx, timeout) // A driver that wraps this one may have kept a call from it.
		if c.deadline, c.onlyBegun = time.Now().Add(timeout), ""; c.isBroken() {
			if err := c.connect(ctx, c.deadline); err != nil {
				return err
			}
		}
	}
	c.limit(ctx, c.deadline)
	return nil
}

// expect readies the connection for a call's reply.
func (c *connection) expect(p *plan) {
	c.result.reset(p)
	c.rows.keep(p.ReadsBody, p.MaxBody)
	// What is not a row, such as an error that quotes a value, cannot be skipped.
	c.conn.Frontend().SetMaxBodyLen(int(min(max(p.MaxBody, minMessageLimit), math.MaxInt32)))
}

func (c *connection) noteBegin(p *plan, err error) {
	if c.onlyBegun = ""; err == nil && p.Role == workload.Begin {
		c.onlyBegun = p.control
	}
}

// do makes one call.
func (c *connection) do(ctx context.Context, timeout time.Duration, p *plan, args []kernel.Value) error {
	if p.Role == workload.Rollback {
		c.onlyBegun = ""
		c.result.reset(p)
		c.rollback(ctx, timeout)
		return nil
	}
	if err := c.start(ctx, timeout, p.Role); err != nil {
		return err
	}
	if err := c.settle(ctx, p, args); err != nil {
		c.rollback(ctx, timeout)
		return err
	}
	if p.Role == workload.Whole || p.Role == workload.Commit {
		c.overtime.allow(ctx, c.deadline)
	}
	c.expect(p)
	err := c.run(ctx, p, args)
	c.noteBegin(p, err)
	switch {
	case err != nil:
	case p.Role == workload.Whole && c.inTransaction():
		err = sqlop.ErrLeftOpen
	case p.Role == workload.Statement && !c.inTransaction():
		err = sqlop.ErrEnded
	}
	if err != nil {
		c.rollback(ctx, timeout)
	}
	return err
}

func (c *connection) run(ctx context.Context, p *plan, args []kernel.Value) error {
	switch {
	case p.copy != nil:
		return c.copyRows(ctx, p.copy, args)
	case p.Statement != nil:
		return c.execute(ctx, p.Statement, args)
	default:
		return c.command(ctx, p.control)
	}
}

func (c *connection) command(ctx context.Context, sql string) error {
	c.request.reset()
	c.request.query(sql)
	return c.roundTrip(ctx)
}

func (c *connection) execute(ctx context.Context, st *sqlop.Statement, args []kernel.Value) error {
	b := &c.binding
	if err := b.bind(st, args); err != nil {
		return err
	}
	if st.Simple {
		return c.command(ctx, string(b.sql()))
	}
	err := c.executePrepared(ctx, st)
	if err == nil || !stale(err) {
		return err
	}
	if err := c.refresh(ctx, err); err != nil {
		return err
	}
	_ = b.bind(st, args) // It undoes fit, and has just succeeded.
	return c.executePrepared(ctx, st)
}

// refresh follows the refusal of a stale statement, of which the server ran nothing. It gives that error back if a
// transaction was lost, and nil if the statement can be sent again.
func (c *connection) refresh(ctx context.Context, refusal error) error {
	restart := c.onlyBegun
	if restart != "" { // Nothing is lost by beginning again.
		if err := c.command(ctx, "ROLLBACK"); err != nil {
			return err
		}
	}
	c.forget(ctx)
	if c.conn.TxStatus() != idle {
		return refusal
	}
	if restart != "" {
		return c.command(ctx, restart)
	}
	return nil
}

func (c *connection) executePrepared(ctx context.Context, st *sqlop.Statement) error {
	b := &c.binding
	d, ok := c.prepared[string(b.key)]
	if !ok {
		var err error
		if d, err = c.prepare(ctx, st); err != nil {
			return err
		}
	}
	b.fit(d.ParamOIDs)
	c.request.reset()
	c.request.execute(d.Name, b.values)
	c.request.sync()
	return c.roundTrip(ctx)
}

// cancel asks the server to stop the running statement. If the server's answer does not come in time, the connection is
// given up, since a late cancel would stop the next op.
func (c *connection) cancel(ctx context.Context) {
	ctx, stop := context.WithDeadline(ctx, c.deadline)
	defer stop()
	if c.conn.CancelRequest(ctx) != nil || ctx.Err() != nil {
		c.abandon() // That ends the reading of the rows.
	}
}

func (c *connection) abandon() {
	c.abandoned = true
	_ = c.conn.Conn().Close() // Nothing more is wanted of it.
}
