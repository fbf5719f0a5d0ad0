package mysql

import (
	"context"
	"errors"
	"net"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/pdrun/pdrun/fiber/driver/internal/fail"
	"github.com/pdrun/pdrun/fiber/driver/internal/sqlop"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// connection serves one fiber's ops that have the same dsn.
type connection struct {
	config *mysql.Config
	client *client
	// deadline is that of the running op, or of the whole of its transaction, and done is its context's.
	deadline time.Time
	done     <-chan struct{}
	watcher  sqlop.Watcher
	// inTransaction says that one may be open, and killed that the server was told to end the running statement.
	inTransaction, killed bool
	// unsure says that SQL of unknown effect has run in the transaction.
	unsure bool
	// prepared has the connection's statements by a binding's key.
	prepared map[string]prepared
	binding  binding
	result   result
}

func (c *connection) connect(ctx context.Context, deadline time.Time) (err error) {
	c.client, err = dial(ctx, c.config, deadline)
	return err
}

// close rolls back whatever is open.
func (c *connection) close() {
	if c.client == nil {
		return
	}
	c.watcher.Release()
	sqlop.Hold(c.client.socket.Conn, false)
	_ = c.client.socket.SetDeadline(time.Now().Add(sqlop.CloseTimeout)) // It fails only if the socket is closed.
	_ = c.client.Close()                                                // Nothing is lost if the server misses the goodbye.
	c.client, c.inTransaction, c.killed, c.unsure = nil, false, false, false
	clear(c.prepared)
}

// do makes one call. Those of a transaction share the deadline of its first, and never get a new connection.
func (c *connection) do(ctx context.Context, p *plan, args []kernel.Value) error {
	c.result.reset(p)
	if p.Role != workload.Statement && p.Role != workload.Commit {
		if c.rollback(ctx, p.Timeout); p.Role == workload.Rollback {
			return nil
		}
		if c.deadline = time.Now().Add(p.Timeout); c.client == nil {
			if err := c.connect(ctx, c.deadline); err != nil {
				return c.classify(ctx, err, cannotConnect)
			}
		}
	} else if !c.inTransaction {
		return c.classify(ctx, net.ErrClosed, connectionFailure)
	}
	c.limit(ctx, c.deadline)
	err := c.run(ctx, p, args)
	if err == nil {
		if c.killed { // The kill came too late for this statement, and must not meet the next.
			c.close()
		}
		return nil
	}
	return c.recover(ctx, p, err)
}

func (c *connection) run(ctx context.Context, p *plan, args []kernel.Value) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case p.copy != nil:
		return c.copyRows(ctx, p.copy, args)
	case p.Statement != nil:
		return c.execute(p, args)
	case p.Role == workload.Commit:
		return c.commit()
	default:
		c.inTransaction = true
		return c.command(p.control)
	}
}

// limit has the socket's calls end at a deadline, or with the context.
func (c *connection) limit(ctx context.Context, deadline time.Time) {
	s := c.client.socket
	c.watcher.Watch(ctx, s)
	c.done, s.room, s.late = ctx.Done(), minReadLimit, nil
	sqlop.Hold(s.Conn, true)
	_ = s.SetDeadline(deadline) // If it cannot be set, the next write fails too.
}

func (c *connection) command(sql string) error {
	_, err := c.client.Exec(sql, nil)
	return err
}

// end ends a transaction. If SQL within it has turned autocommit off, later writes would seem to succeed, and be lost.
func (c *connection) end(verb string) error {
	if c.unsure {
		verb += "; UNLOCK TABLES; SET autocommit = 1"
	}
	err := c.command(verb)
	c.unsure = c.unsure && err != nil
	return err
}

func (c *connection) commit() error {
	c.allowOvertime()
	err := c.end("COMMIT")
	c.inTransaction = err != nil
	return err
}

// allowOvertime comes before a request that may commit. Only the server knows whether the commit or the kill came first,
// and a write that was stored must not be counted as failed, or retried. A request that is late already is never sent.
func (c *connection) allowOvertime() {
	if time.Until(c.deadline) > 0 {
		c.client.socket.late = c.beginOvertime
	}
}

func (c *connection) beginOvertime() bool {
	if sqlop.Ended(c.done) {
		return false
	}
	deadline := time.Now().Add(sqlop.OvertimeLimit)
	c.killed = true
	c.client.kill(c.config, "QUERY", deadline) // The answer is worth waiting for even if this fails.
	// The new deadline may have replaced the one by which the context interrupts.
	return c.client.socket.SetDeadline(deadline) == nil && !sqlop.Ended(c.done)
}

// recover names the failure of a call, and leaves no statement running and no transaction open.
func (c *connection) recover(ctx context.Context, p *plan, err error) error {
	client := c.client
	err = client.explain(err)
	failure := c.classify(ctx, err, connectionFailure)
	if errors.Is(err, fail.ErrTooLarge) {
		failure = fail.TooLarge(p.MaxBody)
	}
	switch {
	case isCutShort(err):
		c.close()
		// The server notices a closed socket only when it next uses it.
		patience := sqlop.OvertimeLimit
		if ctx.Err() != nil {
			patience = sqlop.CloseTimeout
		}
		client.kill(c.config, "CONNECTION", time.Now().Add(patience)) //nolint:contextcheck // It must outlast the context.
	case c.killed || !client.IsValid() || !keepsConnection(err):
		c.close()
	default:
		c.rollback(ctx, p.Timeout)
	}
	return failure
}

// rollback ends the transaction, if there is one. It has time of its own, since the op's may have run out.
func (c *connection) rollback(ctx context.Context, timeout time.Duration) {
	if !c.inTransaction {
		return
	}
	c.limit(ctx, time.Now().Add(timeout))
	if c.inTransaction = false; ctx.Err() != nil || c.end("ROLLBACK") != nil {
		c.close()
	}
}
