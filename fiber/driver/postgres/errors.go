package postgres

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pdrun/pdrun/fiber/driver"
)

// SQLSTATE codes.
const (
	cannotConnect      = "08001"
	connectionFailure  = "08006"
	protocolViolation  = "08P01"
	changedResultType  = "0A000"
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
)

// sqlState is empty unless the server sent the error.
func sqlState(err error) string {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return e.Code
	}
	return ""
}

func retryable(code string) bool {
	// Class 08 is connection faults, and 57P a server that is stopping, starting or ending the session.
	return code == serialization || code == deadlock || code == tooManyConnections ||
		strings.HasPrefix(code, "08") && code != protocolViolation || strings.HasPrefix(code, "57P")
}

// classify names an error. It keeps only the text, since a connection's error holds the whole configuration.
func (s *session) classify(err error) error {
	if e, ok := errors.AsType[*driver.Error](err); ok {
		return e
	}
	text := err.Error()
	if s.config.Password != "" {
		text = strings.ReplaceAll(text, s.config.Password, "***")
	}
	code := sqlState(err)
	switch _, connecting := errors.AsType[*pgconn.ConnectError](err); {
	case code != "":
	case errors.Is(err, context.Canceled):
		return &driver.Error{Name: "Cancelled", Err: context.Canceled}
	case pgconn.Timeout(err) || errors.Is(err, os.ErrDeadlineExceeded) || errors.Is(err, context.DeadlineExceeded):
		return &driver.Error{Name: "Timeout", Retryable: true, Err: errors.New(text)}
	case connecting:
		code = cannotConnect
	default:
		code = connectionFailure
	}
	return &driver.Error{Name: "SQLState" + code, Retryable: retryable(code), Err: errors.New(text)}
}
