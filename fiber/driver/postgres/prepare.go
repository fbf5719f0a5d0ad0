package postgres

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pdrun/pdrun/fiber/driver/internal/sqlop"
)

// maxPrepared bounds a connection's statements, since raw wires can make any number. The rest are parsed on each use.
const maxPrepared = 512

const namePrefix = "pdrun"

var numbered = regexp.MustCompile(`\$(\d+)`)

// prepare prepares the connection's binding, with the first parameter types that the server takes.
func (c *connection) prepare(ctx context.Context, st *sqlop.Statement) (*pgconn.StatementDescription, error) {
	sql, name := string(c.binding.sql()), ""
	if len(c.prepared) < maxPrepared {
		name = namePrefix + strconv.Itoa(c.named)
		c.named++ // Even a failure may leave the name taken.
	}
	d, err := c.negotiate(ctx, name, sql)
	if err != nil {
		return nil, hintRaw(err, st, sql)
	}
	if name != "" {
		c.prepared[string(c.binding.key)] = d
	}
	return d, nil
}

// forget drops every prepared statement, since what made one stale has likely done so to others.
func (c *connection) forget(ctx context.Context) {
	for _, d := range c.prepared {
		_ = c.conn.Deallocate(ctx, d.Name) // It fails only with the connection.
	}
	clear(c.prepared)
}

// parse keeps a refused offer from spoiling the transaction.
func (c *connection) parse(ctx context.Context, name, sql string, oids []uint32) (*pgconn.StatementDescription, error) {
	if len(oids) == 0 || c.conn.TxStatus() != 'T' {
		return c.conn.Prepare(ctx, name, sql, oids)
	}
	if err := c.command(ctx, "SAVEPOINT pdrun_parse"); err != nil {
		return nil, err
	}
	d, err := c.conn.Prepare(ctx, name, sql, oids)
	switch {
	case err != nil:
		_ = c.command(ctx, "ROLLBACK TO pdrun_parse; RELEASE pdrun_parse") // The first error says more.
		return nil, err
	case name == "":
		// A simple query drops the unnamed statement, so it is parsed again after the savepoint has gone.
		if err := c.command(ctx, "RELEASE pdrun_parse"); err != nil {
			return nil, err
		}
		return c.conn.Prepare(ctx, name, sql, oids)
	default:
		return d, c.command(ctx, "RELEASE pdrun_parse")
	}
}

// paramIndex finds the first placeholder in some text, counting from 0. It is -1 if there is none.
func paramIndex(text string) int {
	m := numbered.FindStringSubmatch(text)
	if m == nil {
		return -1
	}
	n, _ := strconv.Atoi(m[1]) // One too large is out of range for the caller too.
	return n - 1
}

// hintRaw says what to do if the server refused a statement at one of its parameters.
func hintRaw(err error, st *sqlop.Statement, sql string) error {
	e, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || e.Code != syntaxError && e.Code != undefinedParameter {
		return err
	}
	chars := []rune(sql)
	if e.Position < 1 || int(e.Position) > len(chars) || chars[e.Position-1] != '$' {
		return err
	}
	i := paramIndex(string(chars[e.Position-1:]))
	if i < 0 || i >= len(st.Params) {
		return err
	}
	return fmt.Errorf("%w: {%s} is sent as a parameter, which cannot be a name or stand here; write {%[2]s!} to paste it", err, st.Params[i].Wire)
}
