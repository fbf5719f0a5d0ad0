package postgres

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/internal/fail"
)

// SQLSTATE codes.
const (
	cannotConnect      = "08001"
	connectionFailure  = "08006"
	protocolViolation  = "08P01"
	notSupported       = "0A000"
	unknownStatement   = "26000"
	serialization      = "40001"
	deadlock           = "40P01"
	syntaxError        = "42601"
	ambiguousFunction  = "42725"
	typeMismatch       = "42804"
	cannotCast         = "42846"
	undefinedFunction  = "42883"
	undefinedParameter = "42P02"
	indeterminateType  = "42P18"
	tooManyConnections = "53300"
	queryCancelled     = "57014"
)

// copiedLine finds the row of a COPY, from 1, in the context of its error.
var copiedLine = regexp.MustCompile(`(?m)^COPY [^\n]*?, line (\d+)`)

// sqlState is empty unless the server sent the error.
func sqlState(err error) string {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return e.Code
	}
	return ""
}

// detail is what the server adds to an error. It quotes rows, so it is fit for a trace, and not for a report.
func detail(err error) []byte {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return []byte(strings.TrimSpace(e.Detail + "\n" + e.Where))
	}
	return nil
}

// stale reports whether the server refused a prepared statement before running it, because the statement is gone or its
// columns have changed. The code of the latter has other uses, and an error with a context arose within a function.
func stale(err error) bool {
	e, ok := errors.AsType[*pgconn.PgError](err)
	return ok && e.Where == "" && (e.Code == unknownStatement && strings.Contains(e.Message, namePrefix) ||
		e.Code == notSupported && e.Routine == "RevalidateCachedQuery")
}

func retryable(code string) bool {
	// Class 08 is connection faults, and 57P a server that is stopping, starting or ending the session.
	return code == serialization || code == deadlock || code == tooManyConnections ||
		strings.HasPrefix(code, "08") && code != protocolViolation || strings.HasPrefix(code, "57P")
}

// classify names an error. It keeps only the text, since a connection's error holds the whole configuration.
func classify(ctx context.Context, deadline time.Time, password string, err error) error {
	if e, ok := errors.AsType[*driver.Error](err); ok {
		return e
	}
	text := fail.Masked(err, password).Error()
	if m := copiedLine.FindSubmatch(detail(err)); m != nil {
		text += ", in row " + string(m[1]) + " of the batch"
	}
	code := sqlState(err)
	switch _, connecting := errors.AsType[*pgconn.ConnectError](err); {
	case code == queryCancelled && !time.Now().Before(deadline):
		return fail.Timeout(errNoReply)
	case code != "":
	// The clock and the context come first: when either cuts a copy short, pgconn may report only a closed socket.
	case ctx.Err() != nil:
		return fail.Cancelled(ctx)
	case !time.Now().Before(deadline) || pgconn.Timeout(err) || errors.Is(err, errNoReply) || errors.Is(err, context.DeadlineExceeded):
		return fail.Timeout(errors.New(text))
	case connecting:
		code = cannotConnect
	default:
		code = connectionFailure
	}
	return &driver.Error{
		Name: "SQLState" + code, Retryable: retryable(code) || stale(err), Conflict: code == serialization || code == deadlock, Err: errors.New(text),
	}
}
