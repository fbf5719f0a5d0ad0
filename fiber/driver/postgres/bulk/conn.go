package bulk

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"

	"github.com/pdrun/pdrun/fiber/driver/internal/fail"
	"github.com/pdrun/pdrun/fiber/driver/postgres/catalog"
	"github.com/pdrun/pdrun/fiber/driver/tableload"
)

const (
	connectTimeout = 10 * time.Second
	// stopTimeout is how long the server gets to end a statement that is cancelled, or a session.
	stopTimeout = 2 * time.Second
	// begin starts every transaction. Its settings are local, so that they leave no trace in a pooler's session.
	begin = `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL timezone = UTC; SET LOCAL statement_timeout = 0;
		SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL jit = off;`
)

type conn struct{ *pgconn.PgConn }

func connect(ctx context.Context, config *pgconn.Config) (*conn, error) {
	config = config.Copy()
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	// Closing the socket would leave the server checking keys, with its locks held.
	config.BuildContextWatcherHandler = func(c *pgconn.PgConn) ctxwatch.Handler {
		return &pgconn.CancelRequestContextWatcherHandler{Conn: c, DeadlineDelay: stopTimeout}
	}
	c, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return nil, fail.Masked(err, config.Password)
	}
	return &conn{c}, nil
}

// close rolls back what is not committed. If it cannot say so, the server does that once it finds the socket closed.
func (c *conn) close() {
	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	if !c.IsClosed() && c.TxStatus() != 'I' {
		_ = c.exec(ctx, "ROLLBACK")
	}
	_ = c.Close(ctx)
	select {
	case <-c.CleanupDone():
	case <-ctx.Done():
	}
}

func (c *conn) exec(ctx context.Context, sql string) error { return c.Exec(ctx, sql).Close() }

// ask runs a statement, and gives the first value of its first row, or nothing.
func (c *conn) ask(ctx context.Context, sql string, args ...string) (string, error) {
	values := make([][]byte, len(args))
	for i, arg := range args {
		values[i] = []byte(arg)
	}
	result := c.ExecParams(ctx, sql, values, nil, nil, nil).Read()
	if result.Err != nil || len(result.Rows) == 0 {
		return "", result.Err
	}
	return string(result.Rows[0][0]), nil
}

func (c *conn) holds(ctx context.Context, condition string, args ...string) (bool, error) {
	answer, err := c.ask(ctx, "SELECT "+condition, args...)
	return answer == "t", err
}

// withRows gives those of the tables that are not empty.
func (c *conn) withRows(ctx context.Context, tables []*catalog.Table) (filled []*catalog.Table, err error) {
	for _, t := range tables {
		// A row that a policy hides may be there all the same.
		has, err := c.holds(ctx, fmt.Sprintf("EXISTS (SELECT FROM %s) OR row_security_active(%d)", alone(t), t.OID))
		if err != nil {
			return nil, failure(t.SQL, 0, err)
		}
		if has {
			filled = append(filled, t)
		}
	}
	return filled, nil
}

// alone names a table with its partitions, but without the tables that inherit from it.
func alone(t *catalog.Table) string {
	if t.Partitioned {
		return t.SQL
	}
	return "ONLY " + t.SQL
}

func names(tables []*catalog.Table) string {
	return tableload.List(tables, func(t *catalog.Table) string { return t.SQL })
}

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
