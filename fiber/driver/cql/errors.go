package cql

import (
	"context"
	"errors"
	"fmt"
	"strings"

	gocql "github.com/apache/cassandra-gocql-driver/v2"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/internal/fail"
)

// outcome says what became of a statement that failed, and so whether it may be tried again.
type outcome uint8

const (
	refused outcome = iota // It would fail again.
	notRun                 // It may pass, and has changed nothing.
	unknown                // It may pass, but may have been applied.
)

func isInvalid(err error) bool {
	e, ok := errors.AsType[gocql.RequestError](err)
	return ok && e.Code() == gocql.ErrCodeInvalid
}

// failure names an error. Ctx is the caller's, without the attempt's timeout.
func (op readyOp) failure(ctx context.Context, err error) error {
	name, became, text := "ConnectionError", unknown, fail.Masked(err, op.client.target.password).Error()
	own, isOwn := errors.AsType[*driver.Error](err)
	fromServer, isServers := errors.AsType[gocql.RequestError](err)
	dial, isDials := errors.AsType[dialError](err)
	switch {
	case isOwn:
		name, became, text = own.Name, refused, strings.TrimPrefix(text, own.Name+": ")
	case isDials && dial.refusesLogin():
		name, became = "AuthenticationError", refused
	case isDials, errors.Is(err, gocql.ErrNoConnections), errors.Is(err, gocql.ErrNoStreams):
		became = notRun
	case isServers:
		name, became = nameOf(fromServer.Code())
	case ctx.Err() != nil:
		return fail.Cancelled(ctx)
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, gocql.ErrTimeoutNoResponse):
		name, text = "Timeout", fmt.Sprint("no reply within ", op.options.timeout)
	case errors.Is(err, gocql.ErrUseStmt), errors.Is(err, gocql.ErrFrameTooBig):
		name, became = "InvalidQuery", refused
	case strings.HasPrefix(text, "gocql: ") && strings.Contains(text, "values"): // The library counts each member of a tuple.
		name, became, text = "BindError", refused, text+"; write a tuple as ({a}, {b})"
	}
	return &driver.Error{
		Name: name, Err: errors.New(strings.ReplaceAll(text, "\n", "; ")),
		Retryable: (became == notRun || became == unknown && op.options.idempotent) && !errors.Is(err, errPartlySent),
	}
}

// nameOf follows the error codes of the native protocol.
func nameOf(code int) (string, outcome) {
	switch code {
	case gocql.ErrCodeUnavailable:
		return "Unavailable", notRun
	case gocql.ErrCodeOverloaded:
		return "Overloaded", unknown
	case gocql.ErrCodeBootstrapping:
		return "Bootstrapping", notRun
	case gocql.ErrCodeReadTimeout:
		return "ReadTimeout", notRun
	case gocql.ErrCodeWriteTimeout, gocql.ErrCodeCASWriteUnknown:
		return "WriteTimeout", unknown
	case gocql.ErrCodeReadFailure:
		return "ReadFailure", refused
	case gocql.ErrCodeWriteFailure, gocql.ErrCodeCDCWriteFailure:
		return "WriteFailure", refused
	case gocql.ErrCodeSyntax:
		return "SyntaxError", refused
	case gocql.ErrCodeInvalid, gocql.ErrCodeConfig:
		return "InvalidQuery", refused
	case gocql.ErrCodeAlreadyExists:
		return "AlreadyExists", refused
	case gocql.ErrCodeUnauthorized:
		return "Unauthorized", refused
	}
	return "ServerError", refused
}
