package postgres

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/pdrun/pdrun/fiber/driver/internal/fail"
	"github.com/pdrun/pdrun/fiber/driver/internal/sqlop"
)

// smallRequest is a size that an idle socket takes whole, whether or not the server is reading.
const smallRequest = 4 << 10

// request is the messages that go to the server in one write. pgconn's own calls would cost a timer, a watcher of the
// context and several allocations each.
type request struct {
	bytes []byte
	err   error
}

func (r *request) reset() { r.bytes, r.err = r.bytes[:0], nil }

func (r *request) add(bytes []byte, err error) {
	if r.err = cmp.Or(r.err, err); err == nil {
		r.bytes = bytes
	}
}

func (r *request) query(sql string) { r.add((&pgproto3.Query{String: sql}).Encode(r.bytes)) }

func (r *request) execute(name string, values [][]byte) {
	r.add((&pgproto3.Bind{PreparedStatement: name, Parameters: values}).Encode(r.bytes))
	r.add((&pgproto3.Describe{ObjectType: 'P'}).Encode(r.bytes))
	r.add((&pgproto3.Execute{}).Encode(r.bytes))
}

func (r *request) sync() { r.add((&pgproto3.Sync{}).Encode(r.bytes)) }

// limit has the socket's calls end at a deadline, or with the context.
func (c *connection) limit(ctx context.Context, deadline time.Time) {
	c.watcher.Watch(ctx, c.conn.Conn())
	c.overtime.reset()
	_ = c.conn.Conn().SetDeadline(deadline) // If it cannot be set, the next write fails too.
}

// send sends the request, whose replies must then be received.
func (c *connection) send(ctx context.Context) error {
	if err := cmp.Or(c.request.err, ctx.Err()); err != nil {
		return err
	}
	if c.overtime.begun.Load() {
		return errNoReply
	}
	conn, bytes := c.conn.Conn(), c.request.bytes
	if len(bytes) <= smallRequest {
		err := sqlop.Ask(conn, bytes)
		if err != nil {
			c.abandon()
		}
		return err
	}
	// The server stops reading while its replies go unread, so a large request is written beside the reading.
	written := make(chan struct{})
	c.written = written
	go func() {
		defer close(written)
		_, _ = conn.Write(bytes) // What fails a write fails the read too, which may have the server's reason.
	}()
	return nil
}

// awaitWrite returns at once if the server has answered all of the request, or the socket is closed.
func (c *connection) awaitWrite() {
	if c.written != nil {
		<-c.written
		c.written = nil
	}
}

// roundTrip sends the request, and takes its replies as one result.
func (c *connection) roundTrip(ctx context.Context) error {
	if err := c.send(ctx); err != nil {
		return err
	}
	return c.receive(ctx, true)
}

// receive reads the result of one command or, if toEnd is set or it fails, all that is left of the request's replies. It
// cancels a statement whose rows pass max_body, which keeps the connection.
func (c *connection) receive(ctx context.Context, toEnd bool) (failure error) {
	for {
		c.rows.givesUp = true
		message, err := c.conn.ReceiveMessage(context.Background()) //nolint:contextcheck // The watcher has the context.
		if c.rows.givesUp = false; err != nil {
			return cmp.Or(failure, errors.Unwrap(err), err)
		}
		switch m := message.(type) {
		case *pgproto3.ReadyForQuery:
			c.awaitWrite()
			return failure
		case *pgproto3.ErrorResponse:
			failure = cmp.Or[error](failure, pgconn.ErrorResponseToPgError(m))
		case *pgproto3.RowDescription:
			c.result.start(m.Fields)
		case *pgproto3.DataRow:
			if failure == nil && !c.result.add(m.Values) {
				failure = fail.ErrTooLarge
				c.cancel(ctx)
			}
		case *pgproto3.CommandComplete:
			if c.result.end(m.CommandTag); failure == nil && !toEnd {
				return nil
			}
		case *pgproto3.EmptyQueryResponse:
			if failure == nil && !toEnd {
				return nil
			}
		}
	}
}
