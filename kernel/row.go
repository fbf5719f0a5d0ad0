package kernel

import "github.com/pdrun/pdrun/kernel/internal/core"

// Row reads a fixed set of wires in one call, each into a [Field]. It gives what [Output.Pull] would for each field in
// turn, at less cost. It belongs to its state, which may be pulled from, moved and written in between.
type Row row

// NewRow makes a row with no fields. [FieldOf] adds them.
func (s *PolydatState) NewRow() *Row { return (*Row)(s.core().NewRow()) }

// Pull reads the fields at the state's coordinates, in the order in which they were added. It stops at the first that
// fails, and leaves that one and the rest zero. None is the failure [ErrNone], except in a field of type [Value].
func (r *Row) Pull() error { return (*core.Row)(r).Pull() }

// At is [PolydatState.SetCycle] and then Pull, and is faster than the two.
func (r *Row) At(cycle uint64) error { return (*core.Row)(r).At(cycle) }

// Field is one wire of a [Row], as a T.
type Field[T any] struct{ value *T }

// FieldOf adds a wire to a row: any that the state's Pull reads. It fails with [ErrTypeMismatch] if no value of the wire
// could become a T.
func FieldOf[T any](r *Row, name string) (Field[T], error) {
	o, err := core.OutputIn((*core.Row)(r).State(), name, wordOf[T](), toGo[T])
	if err == nil {
		err = checkReadsAs[T](name, o.Wire().Type)
	}
	if err != nil {
		return Field[T]{}, err
	}
	return Field[T]{core.AddField((*core.Row)(r), o)}, nil
}

// Get gives the value that the row's last Pull or At read. Nothing else changes it.
func (f Field[T]) Get() T { return *f.value }
