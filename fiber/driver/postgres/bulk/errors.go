package bulk

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pdrun/pdrun/fiber/driver/tableload"
)

// SQLSTATE codes.
const (
	deadlock        = "40P01"
	lockUnavailable = "55P03"
)

var copyPlace = regexp.MustCompile(`(?m)^COPY [^\n]*?, line (\d+)(?:, column ([^\n]*?): )?`)

// failure places an error in a table, or else in the one that the server names. Before counts the rows that earlier
// statements sent there.
func failure(table string, before uint64, err error) error {
	if err == nil {
		return nil
	}
	if placed, ok := errors.AsType[*tableload.Error](err); ok {
		return placed
	}
	server, ok := errors.AsType[*pgconn.PgError](err)
	if ok {
		table = cmp.Or(table, server.TableName)
	}
	if table == "" {
		return err
	}
	if !ok {
		return &tableload.Error{Table: table, Err: err}
	}
	text := server.Message
	if !strings.Contains(text, server.ConstraintName) {
		text += fmt.Sprintf(" (constraint %q)", server.ConstraintName)
	}
	if server.Detail != "" {
		text += ": " + strings.TrimSuffix(server.Detail, ".")
	}
	e := &tableload.Error{Table: table, Constraint: server.ConstraintName, SQLState: server.Code, Err: errors.New(text)}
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
