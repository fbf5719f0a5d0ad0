package bulk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// SQLSTATE codes.
const (
	deadlock        = "40P01"
	lockUnavailable = "55P03"
)

// Error is a failure in one table.
type Error struct {
	Table string
	// Constraint and SQLState are the server's, if it gave them.
	Constraint, SQLState string
	// Row counts from 1 among the rows sent to the table. It is 0 if unknown, as for a foreign key.
	Row    uint64
	Column string
	Err    error
}

func (e *Error) Error() string {
	place := "table " + e.Table
	if e.Row > 0 {
		place += fmt.Sprintf(", row %d", e.Row)
	}
	if e.Column != "" {
		place += ", column " + e.Column
	}
	return place + ": " + e.Err.Error()
}

func (e *Error) Unwrap() error { return e.Err }

var copyPlace = regexp.MustCompile(`(?m)^COPY [^\n]*?, line (\d+)(?:, column ([^\n]*?): )?`)

// failure places an error in a table, or else in the one that the server names. Before counts the rows that earlier
// statements sent there.
func failure(table string, before uint64, err error) error {
	if _, placed := errors.AsType[*Error](err); placed || err == nil {
		return err
	}
	server, ok := errors.AsType[*pgconn.PgError](err)
	if ok {
		table = cmp.Or(table, server.TableName)
	}
	if table == "" {
		return err
	}
	if !ok {
		return &Error{Table: table, Err: err}
	}
	text := server.Message
	if !strings.Contains(text, server.ConstraintName) {
		text += fmt.Sprintf(" (constraint %q)", server.ConstraintName)
	}
	if server.Detail != "" {
		text += ": " + strings.TrimSuffix(server.Detail, ".")
	}
	e := &Error{Table: table, Constraint: server.ConstraintName, SQLState: server.Code, Err: errors.New(text)}
	if m := copyPlace.FindStringSubmatch(server.Where); m != nil {
		line, _ := strconv.ParseUint(m[1], 10, 64) // The pattern has only digits.
		e.Row, e.Column = before+line, m[2]
	}
	return e
}

func hasState(err error, code string) bool {
	e, ok := errors.AsType[*pgconn.PgError](err)
	return ok && e.Code == code
}

// orCancelled puts the context's error in place of whatever its end caused, and keeps the table.
func orCancelled(ctx context.Context, err error) error {
	if ctx.Err() == nil {
		return err
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return &Error{Table: e.Table, Err: ctx.Err()}
	}
	return ctx.Err()
}
