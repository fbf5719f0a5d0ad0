package scenario

import (
	"fmt"
	"slices"

	"github.com/pdrun/pdrun/actors/internal/ops"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
)

// hostLayer stands in a Write for the scope of the host.
const hostLayer = -1

// Write is a new value for a wire of one of the scopes around a phase.
type Write struct {
	// Layer is the scope's place among the layers, or -1 for a wire of the host.
	Layer int
	Wire  string
	Value link.Plain
}

// Mirror keeps another process's copy of the scopes around a phase up to date. It reads all their wires at one instant,
// and [Level.Apply] writes them at one instant, so the copy only ever holds values that the originals held together.
type Mirror struct {
	// Layers and HostCells are what the copy starts from.
	Layers    []Layer
	HostCells []HostCell
	// Sources are the cells after whose writes Changes has something to give.
	Sources []link.Notifier

	held  []link.OwnCell
	wires []mirrored
}

// mirrored is a wire, with the value that the copy was last given.
type mirrored struct {
	last Write
	read func() (kernel.Value, error)
}

// NewMirror reads the scopes around the level's phase, whose ops are given.
func (l *Level) NewMirror(programs []*ops.Program) (*Mirror, error) {
	host, layers := l.walk.host, l.layers()
	m := &Mirror{held: l.Scope.VisibleCells()}
	for _, name := range l.hostWires(programs) {
		cells, err := host.Sources(name)
		if err != nil {
			return nil, err
		}
		wire, _ := host.Lookup(name)
		m.Sources, m.HostCells = append(m.Sources, cells...), append(m.HostCells, HostCell{Name: name, Type: wire.Type.String()})
		m.wires = append(m.wires, mirrored{Write{Layer: hostLayer, Wire: name}, func() (kernel.Value, error) { return host.Pull(name) }})
	}
	for i, layer := range layers {
		for _, cell := range layer.Scope.OwnCells() {
			m.Sources = append(m.Sources, cell)
			m.wires = append(m.wires, mirrored{Write{Layer: i, Wire: cell.Name()}, cell.Read})
		}
	}
	return m, link.HoldWrites(m.held, func() (err error) {
		if _, err = m.read(); err != nil {
			return err
		}
		for i := range m.HostCells {
			m.HostCells[i].Value = m.wires[i].last.Value
		}
		m.Layers, err = l.snapshot()
		return err
	})
}

// Changes gives the wires whose values differ from those last given.
func (m *Mirror) Changes() (writes []Write, err error) {
	err = link.HoldWrites(m.held, func() error {
		writes, err = m.read()
		return err
	})
	return writes, err
}

func (m *Mirror) read() (changed []Write, _ error) {
	for i := range m.wires {
		w := &m.wires[i]
		v, err := w.read()
		var now link.Plain
		if err == nil {
			now, err = link.PlainOf(v)
		}
		if err != nil {
			return nil, fmt.Errorf("sending '%s' to the workers: %w", w.last.Wire, err)
		}
		if now != w.last.Value {
			w.last.Value = now
			changed = append(changed, w.last)
		}
	}
	return changed, nil
}

// Apply makes the writes of another process's Mirror in the scopes around the level's phase, all at one instant.
func (l *Level) Apply(writes []Write) error {
	layers := l.layers()
	var cells []link.OwnCell
	var values []kernel.Value
	for _, w := range writes {
		var own []link.OwnCell
		if w.Layer == hostLayer {
			own = l.walk.host.OwnCells()
		} else if w.Layer >= 0 && w.Layer < len(layers) {
			own = layers[w.Layer].Scope.OwnCells()
		}
		at := slices.IndexFunc(own, func(c link.OwnCell) bool { return c.Name() == w.Wire })
		if at < 0 || slices.Contains(cells, own[at]) {
			return fmt.Errorf("the coordinator's write to '%s' has no cell of its own here", w.Wire)
		}
		v, err := w.Value.Value()
		if err != nil {
			return fmt.Errorf("the coordinator's write to '%s': %w", w.Wire, err)
		}
		cells, values = append(cells, own[at]), append(values, v)
	}
	return link.WriteAtOnce(cells, values)
}
