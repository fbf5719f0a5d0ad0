package postgres

import (
	"context"
	"time"

	"github.com/pdrun/pdrun/scopetree/workload"
)

// idle is the status of a connection that is in no transaction.
const idle = 'I'

// controlSQL is the command of a call that is no statement.
func controlSQL(op *workload.Op) string {
	switch {
	case op.Role == workload.Commit:
		return "COMMIT"
	case op.Role == workload.Rollback:
		return "ROLLBACK"
	case op.Within.Transaction.Isolation == "":
		return "BEGIN"
	default:
		return "BEGIN ISOLATION LEVEL " + op.Within.Transaction.Isolation
	}
}

func (c *connection) isBroken() bool { return c.conn == nil || c.conn.IsClosed() || c.abandoned }

func (c *connection) inTransaction() bool { return !c.isBroken() && c.conn.TxStatus() != idle }

// rollback ends the transaction, if there is one. It has time of its own, since the op's may have run out.
func (c *connection) rollback(ctx context.Context, timeout time.Duration) {
	if !c.inTransaction() {
		return
	}
	c.limit(ctx, time.Now().Add(timeout))
	if c.command(ctx, "ROLLBACK") != nil {
		_ = c.close() // That rolls back as well.
	}
}
