package link

import (
	"errors"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Plain is a value in the form in which it goes to another process of the same version. Span need not be text.
type Plain struct {
	Type uint32
	Word uint64
	Span string
}

// PlainOf takes a value apart.
func PlainOf(v kernel.Value) (Plain, error) {
	x := unwrap(v)
	if x.Type == value.Handle {
		return Plain{}, errors.New("a handle cannot leave its process")
	}
	return Plain{uint32(x.Type), x.Word, x.Span}, nil
}

// Value puts it together again.
func (p Plain) Value() (kernel.Value, error) {
	t := value.Type(p.Type) //nolint:gosec // Its range is checked below.
	if p.Type >= uint32(value.End) || t == value.Handle || t == value.Dyn {
		return kernel.Value{}, errors.New("the value has no type that can be sent")
	}
	return wrap(value.Value{Type: t, Word: p.Word, Span: p.Span}), nil
}
