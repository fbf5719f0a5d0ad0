package core

import (
	"errors"
	"fmt"

	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

var errSnapshot = errors.New("the snapshot is not of this program")

// Snapshot has the values that the scope holds now and does not compute: its consts, externs and shared wires. It is
// for [Program.Start] in another process of the same version.
func (in *Instance) Snapshot() ([]value.Value, error) {
	w, err := locked(in, func(owner *State) (*wiring, error) { return owner.wiring, nil })
	if err != nil {
		return nil, err
	}
	values := make([]value.Value, len(w.inputs))
	for i, slot := range w.inputs {
		if values[i], err = slot.read(); err == nil && values[i].Type == value.Handle {
			err = errors.New("a handle cannot leave its process")
		}
		if err != nil {
			return nil, fmt.Errorf("wire '%s': %w", slot.node.Wire, err)
		}
	}
	return values, nil
}

// restore gives the next input its value from the snapshot. What an outer scope feeds is wired as usual.
func (in *Instance) restore(n *graph.Node) (input, error) {
	w := in.wiring
	if len(w.inputs) == len(w.restored) {
		return input{}, errSnapshot
	}
	v, t := w.restored[len(w.inputs)], n.Types[0]
	if v.Type == value.Handle || v.Type == value.Dyn || v.Type >= value.End || !v.IsNone() && v.Type != t && t != value.Dyn {
		return input{}, errSnapshot
	}
	switch n.Kind {
	case graph.Shared:
		return input{Source: Source{wireCell: in.newCell(n.Wire, t, sharedCell, v)}}, nil
	case graph.Captured:
		return input{Source: Source{value: v}}, nil
	}
	slot, err := in.inherit(n)
	switch {
	case err != nil || n.Private:
	case slot.wireCell == nil:
		slot = input{Source: Source{value: v}}
	case slot.own: // An extern keeps its cell, so that it can be written as in the scope that the snapshot is of.
		slot.wireCell.cell.Store(v)
	}
	return slot, err
}
