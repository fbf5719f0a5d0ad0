package core

import (
	"errors"

	"github.com/pdrun/pdrun/kernel/internal/check"
	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// The errors that package kernel documents.
var (
	ErrUnknownWire  = check.ErrUnknownWire
	ErrTypeMismatch = value.ErrTypeMismatch
	ErrReadOnly     = errors.New("read-only wire")
	ErrNone         = errors.New("the value is None")
	ErrStrictNone   = errors.New("const is None in strict mode")
	ErrEnded        = errors.New("the scope has ended")
)

func unknownWire(name string, known []string) error {
	return diag.Pos{}.Errorf("%w: '%s'", ErrUnknownWire, name).WithHint(diag.Suggest(name, known))
}
