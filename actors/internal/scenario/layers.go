package scenario

import (
	"errors"
	"slices"

	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree"
)

// Layer is one of the scopes around a phase, in the form that another process can start it from.
type Layer struct {
	Name string
	// Node is the place of its node in a walk of the scenario, parents first. It is negative for a step of a sweep, whose
	// program is Source.
	Node   int
	Source string
	// Values has the scope's consts, externs and shared wires, as they were when the phase started.
	Values []link.Plain
}

// Write is a new value for a wire of one of the scopes around a phase.
type Write struct {
	// Layer is the scope's place among the layers, or -1 for a wire of the host.
	Layer int
	Wire  string
	Value link.Plain
}

// HostCell is a wire of the host that may change, with its value when the phase started.
type HostCell struct {
	// Type is a keyword, such as "u64".
	Name, Type string
	Value      link.Plain
}

// Layers gives the scopes beneath the params, down to the level's own.
func (l *Level) Layers() (layers []Layer, _ error) {
	for all := l.walk.Workload.Root.All(); l.parent != nil; l = l.parent {
		values, err := l.Scope.Snapshot()
		if err != nil {
			return nil, err
		}
		layers = append(layers, Layer{l.name, slices.Index(all, l.node), l.source, values})
	}
	slices.Reverse(layers)
	return layers, nil
}

func (l *Level) nextLayer() (_ *Level, err error) {
	if l.turn++; l.turn > 1 {
		return nil, nil
	}
	layers := l.walk.Layers
	for outer := l.parent; outer != nil; outer = outer.parent {
		layers = layers[1:]
	}
	if len(layers) == 0 {
		return nil, errors.New("the assignment names no phase")
	}
	layer, all := layers[0], l.walk.Workload.Root.All()
	child := &Level{name: layer.Name}
	var p *scopetree.Prepared
	if layer.Node >= 0 && layer.Node < len(all) {
		child.node = all[layer.Node]
		p, err = l.prepare(child)
	} else {
		p, err = l.Scope.Prepare(layer.Source)
	}
	if err != nil {
		return nil, err
	}
	return l.spawn(child, p.Restore(layer.Values))
}
