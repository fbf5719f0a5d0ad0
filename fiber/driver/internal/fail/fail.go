// Package fail has the errors that the drivers have in common.
package fail

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/pdrun/pdrun/fiber/driver"
)

// ErrTooLarge stops the reading of a reply that passes max_body.
var ErrTooLarge = errors.New("the reply is too large")

// TooLarge is the failure of an op after [ErrTooLarge].
func TooLarge(maxBody int64) *driver.Error {
	return &driver.Error{Name: "BodyTooLarge", Err: fmt.Errorf("%w: 'max_body' is %d bytes", ErrTooLarge, maxBody)}
}

// Bind is the failure of a value that cannot stand in its place.
func Bind(err error) error { return &driver.Error{Name: "BindError", Err: err} }

// Timeout is the failure of an attempt that outlasted its limit.
func Timeout(err error) *driver.Error {
	return &driver.Error{Name: "Timeout", Retryable: true, Err: err}
}

// Cancelled is the failure of an op whose context has ended.
func Cancelled(ctx context.Context) *driver.Error {
	return &driver.Error{Name: "Cancelled", Err: ctx.Err()}
}

// Masked keeps only the text of an error, without the password, since a connection's error may hold its whole configuration.
func Masked(err error, password string) error {
	if password == "" {
		return errors.New(err.Error())
	}
	return errors.New(strings.ReplaceAll(err.Error(), password, "***"))
}
