package kernel

import (
	"github.com/pdrun/pdrun/kernel/internal/core"
)

// Errors for errors.Is.
var (
	// ErrUnknownWire marks a name that nothing binds.
	ErrUnknownWire = core.ErrUnknownWire
	// ErrTypeMismatch marks a value or a wire that cannot become the type required.
	ErrTypeMismatch = core.ErrTypeMismatch
	// ErrReadOnly marks a write to a wire that is neither shared nor an extern of the writer's own scope.
	ErrReadOnly = core.ErrReadOnly
	// ErrNone marks None where a Go value is needed.
	ErrNone = core.ErrNone
	// ErrStrictNone marks a const that is None in strict mode, where it may not fall through to the outer scope.
	ErrStrictNone = core.ErrStrictNone
	// ErrEnded marks the use of a scope that has ended.
	ErrEnded = core.ErrEnded
)
