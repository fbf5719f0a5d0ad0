package postgres

import (
	"context"
	"io"
	"os"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pdrun/pdrun/fiber/driver/internal/sqlop"
)

// overtime reads on past the deadline of a request that may commit, once it has asked the server to cancel. Only the
// server knows which came first, and a write that was stored must not be counted as failed, or retried.
type overtime struct {
	from io.Reader
	conn *pgconn.PgConn
	// done is that of the op's context.
	done <-chan struct{}
	// These are atomic since pgconn reads in a goroutine of its own during a copy.
	allowed, begun atomic.Bool
}

// allow holds until the next reset. A request that is late already is never sent, and has no reply to wait for.
func (o *overtime) allow(ctx context.Context, deadline time.Time) {
	o.done = ctx.Done()
	o.allowed.Store(time.Until(deadline) > 0)
}

func (o *overtime) reset() {
	o.allowed.Store(false)
	o.begun.Store(false)
}

func (o *overtime) Read(p []byte) (int, error) {
	n, err := o.from.Read(p)
	if err == nil || !os.IsTimeout(err) || !o.allowed.Swap(false) || !o.begin() {
		return n, err
	}
	if n > 0 {
		return n, nil
	}
	return o.from.Read(p)
}

// begin reports whether the server has taken the cancel, which then cannot stop a later op.
func (o *overtime) begin() bool {
	if sqlop.Ended(o.done) {
		return false
	}
	o.begun.Store(true)
	deadline := time.Now().Add(sqlop.OvertimeLimit)
	ctx, stop := context.WithDeadline(context.Background(), deadline)
	defer stop()
	if o.conn.CancelRequest(ctx) != nil || ctx.Err() != nil {
		return false
	}
	// The new deadline may have replaced the one by which the context interrupts.
	return o.conn.Conn().SetReadDeadline(deadline) == nil && !sqlop.Ended(o.done)
}
