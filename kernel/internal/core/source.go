package core

import (
	"sync/atomic"

	"github.com/pdrun/pdrun/cellbus"
	"github.com/pdrun/pdrun/cellbus/counters"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Outer is link.Outer, the scopes around a program.
type Outer interface {
	Programs() []*Program
	Lookup(name string) (Wire, *Program)
	Materialize(name string) (Source, error)
}

// Source is the wiring behind one wire of an inner scope: a copied value, or a cell. It is chosen while that scope is
// built, and never changes.
type Source struct {
	bound    bool
	value    value.Value
	wireCell *wireCell
}

// Copy makes the source for a value that will not change.
func Copy(v value.Value) Source { return Source{bound: true, value: v} }

func (s Source) read() (value.Value, error) {
	if s.wireCell == nil {
		return s.value, nil
	}
	v, _, err := s.wireCell.read()
	return v, err
}

type cellKind string

const (
	sharedCell    cellKind = "shared"
	externCell    cellKind = "extern"
	broadcastCell cellKind = "broadcast"
	// coordinatesCell holds no value. It is written whenever a scope's coordinates are set.
	coordinatesCell cellKind = "coordinates"
)

// wireCell is a cell, with what its readers need to know of it.
type wireCell struct {
	cell *cellbus.Cell[value.Value]
	name string
	typ  value.Type
	kind cellKind
	// invalidations counts the times that a reader found the revision moved.
	invalidations *counters.Counter
	// beneath is what a reader polls: the cell itself or, for a broadcast, every written cell below it at any depth.
	beneath []*wireCell
	// volatile says that every read gives a new value.
	volatile bool
	// refresh pulls a broadcast from its owner and publishes it. Readers call it, so that writers never evaluate.
	refresh func() (value.Value, error)
	ended   atomic.Bool
}

func (f *wireCell) read() (v value.Value, revision uint64, err error) {
	if f.refresh != nil {
		v, err = f.refresh()
		return v, f.cell.Signal().Revision(), err
	}
	if v, revision = f.cell.Load(); f.ended.Load() {
		return value.Value{}, 0, ErrEnded
	}
	return v, revision, nil
}

// update replaces the value for a state of the writer's scope, unless that scope or the cell's own has ended.
func (f *wireCell) update(writer *wiring, next func(old value.Value) (value.Value, error)) error {
	return f.cell.Update(func(old value.Value) (value.Value, error) {
		if f.ended.Load() || writer.ended.Load() {
			return old, ErrEnded
		}
		return next(old)
	})
}

func (f *wireCell) store(writer *wiring, v value.Value) error {
	return f.update(writer, func(value.Value) (value.Value, error) { return v, nil })
}

// awaitWriter returns once a write that is under way has finished.
func (f *wireCell) awaitWriter() {
	_ = f.cell.Update(func(old value.Value) (value.Value, error) { return old, ErrEnded }) // The error keeps it from writing.
}

// seal refuses all later writes, and waits for one under way, so that the count of revisions is final.
func (f *wireCell) seal() {
	f.ended.Store(true)
	f.awaitWriter()
}

func signalsOf(wireCells []*wireCell) []*cellbus.Signal {
	signals := make([]*cellbus.Signal, len(wireCells))
	for i, f := range wireCells {
		signals[i] = f.cell.Signal()
	}
	return signals
}

// end drops the value. The write sends any reader that is left to read, where it learns why.
func (f *wireCell) end() { f.cell.Store(value.Value{}) }
