package kernel

import (
	"fmt"

	"github.com/pdrun/pdrun/kernel/internal/core"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// PolydatState is the coordinates and cached values of one reader of a program. It is for one goroutine at a time.
type PolydatState state

// core is written out in SetInputs and Pull, which would otherwise be just too large for the compiler to inline.
func (s *PolydatState) core() *core.State { return (*core.State)(s) }

// SetInputs sets the coordinates, in the order of their declarations. Surplus values are ignored.
func (s *PolydatState) SetInputs(coords ...uint64) { (*core.State)(s).SetInputs(coords...) }

// SetCycle sets every coordinate to the cycle.
func (s *PolydatState) SetCycle(cycle uint64) { s.core().SetCycle(cycle) }

// Pull reads a wire of the program, or of a scope around it. It evaluates only what has changed since the last read.
func (s *PolydatState) Pull(name string) (Value, error) {
	v, err := (*core.State)(s).Pull(name)
	return wrap(v), err
}

// SetWire writes a shared cell, for all to see, or an extern, for this state alone. A value of another type is
// converted if it keeps its value; if not, as for 2.5 to an integer, the write is [ErrTypeMismatch] and nothing changes.
// A nil value is None. Once the state's scope has ended, this and every other write is [ErrEnded].
func (s *PolydatState) SetWire(name string, v any) error {
	x, err := valueToWrite(name, v)
	if err != nil {
		return err
	}
	return s.core().SetWire(name, x)
}

// Update writes f of a wire's value, as SetWire does. On a shared cell no other write comes between the read and the
// write, so f must be quick and must not call pdrun.
func (s *PolydatState) Update(name string, f func(old Value) any) error {
	if f == nil {
		return fmt.Errorf("updating '%s': the function is nil", name)
	}
	return s.core().Update(name, func(old value.Value) (value.Value, error) { return valueToWrite(name, f(wrap(old))) })
}

// Commit performs the write-throughs: the bindings whose names are outer shared cells. It evaluates them all from the
// old values and then writes them all or, on failure, none. No other write to those cells comes between. A value
// that comes out as None is the failure [ErrNone], since all that is computed from the cell would be None from then on.
func (s *PolydatState) Commit() error { return s.core().Commit() }

func valueToWrite(wire string, x any) (value.Value, error) {
	v, err := fromGo(x)
	if err != nil {
		return v, fmt.Errorf("writing '%s': %w", wire, err)
	}
	return v, nil
}
