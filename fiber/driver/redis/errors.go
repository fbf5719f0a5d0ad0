package redis

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"strings"

	goredis "github.com/redis/go-redis/v9"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/internal/fail"
)

// refusal names an error that the server sent by its first word. A script may send any word, so an unknown one is ERR.
func refusal(text string) *driver.Error {
	name, _, _ := strings.Cut(text, " ")
	e := &driver.Error{Name: name}
	switch name {
	case "LOADING", "BUSY", "TRYAGAIN", "CLUSTERDOWN", "MASTERDOWN":
		e.Retryable = true
	case "MOVED", "ASK":
		text += "; the redis adapter talks to one server, and does not follow a cluster's redirects"
	case "WRONGTYPE", "CROSSSLOT", "EXECABORT", "NOAUTH", "WRONGPASS", "NOPERM", "DENIED", "OOM", "READONLY", "MISCONF", "NOREPLICAS",
		"NOSCRIPT", "BUSYKEY", "BUSYGROUP", "NOGROUP", "NOTBUSY", "UNBLOCKED", "UNKILLABLE", "INVALIDOBJ":
	default:
		e.Name = "ERR"
	}
	e.Err = errors.New(strings.TrimPrefix(text, e.Name+" "))
	return e
}

// classify names an error that ended a connection, or kept one from being made.
func classify(ctx context.Context, r *request, err error) *driver.Error {
	if e, ok := errors.AsType[goredis.Error](err); ok {
		return refusal(e.Error())
	}
	switch _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); {
	case errors.Is(err, fail.ErrTooLarge):
		return fail.TooLarge(r.maxBody)
	case ctx.Err() != nil:
		return fail.Cancelled(ctx)
	case errors.Is(err, os.ErrDeadlineExceeded) || errors.Is(err, context.DeadlineExceeded):
		return fail.Timeout(fmt.Errorf("no reply came within %s", r.timeout))
	case untrusted:
		return &driver.Error{Name: "ConnectionError", Err: fmt.Errorf("%w (see the settings 'ca_file' and 'insecure')", err)}
	default:
		return &driver.Error{Name: "ConnectionError", Retryable: true, Err: err}
	}
}
