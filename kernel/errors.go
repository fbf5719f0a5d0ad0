package kernel

import (
	"errors"

	"github.com/pdrun/pdrun/kernel/internal/check"
	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/host"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Errors for errors.Is.
var (
	// ErrUnknownWire marks a name that nothing binds.
	ErrUnknownWire = check.ErrUnknownWire
	// ErrTypeMismatch marks a value or a wire that no adapter can bring to the type required.
	ErrTypeMismatch = value.ErrTypeMismatch
	// ErrReadOnly marks a write to a wire that is neither shared nor an extern of the writer's own scope.
	ErrReadOnly = errors.New("read-only wire")
	// ErrNone marks None where a Go value is needed.
	ErrNone = host.ErrNone
	// ErrStrictNone marks a const that is None in strict mode, where it may not fall through to the outer scope.
	ErrStrictNone = errors.New("const is None in strict mode")
	// ErrEnded marks the use of a scope that has ended.
	ErrEnded = errors.New("the scope has ended")
)

func unknownWire(name string, known []string) error {
	return diag.Pos{}.Errorf("%w: '%s'", ErrUnknownWire, name).WithHint(diag.Suggest(name, known))
}
