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

// layers gives the levels beneath the params, down to this one.
func (l *Level) layers() (layers []*Level) {
	for ; l.parent != nil; l = l.parent {
		layers = append(layers, l)
	}
	slices.Reverse(layers)
	return layers
}

func (l *Level) snapshot() (layers []Layer, _ error) {
	all := l.walk.Workload.Root.All()
	for _, layer := range l.layers() {
		values, err := layer.Scope.Snapshot()
		if err != nil {
			return nil, err
		}
		layers = append(layers, Layer{layer.name, slices.Index(all, layer.node), layer.source, values})
	}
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
