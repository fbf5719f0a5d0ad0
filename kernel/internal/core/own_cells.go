package core

import (
	"fmt"

	"github.com/pdrun/pdrun/cellbus"
	"github.com/pdrun/pdrun/kernel/internal/adapt"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// OwnCell is a shared wire or an extern whose cell a scope has made itself.
type OwnCell struct{ f *wireCell }

// OwnCells lists the cells of the scope that can be written. It has none once it has ended.
func (in *Instance) OwnCells() (cells []OwnCell) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, f := range in.wireCells {
		if f.kind != broadcastCell {
			cells = append(cells, OwnCell{f})
		}
	}
	return cells
}

// Name is that of the wire.
func (c OwnCell) Name() string { return c.f.name }

// Notify is [cellbus.Cell.Notify].
func (c OwnCell) Notify(ch chan<- struct{}) (stop func()) { return c.f.cell.Notify(ch) }

// Read gives the value.
func (c OwnCell) Read() (value.Value, error) {
	v, _, err := c.f.read()
	return v, err
}

func groupOf(own []OwnCell) *cellbus.Group[value.Value] {
	cells := make([]*cellbus.Cell[value.Value], len(own))
	for i, c := range own {
		cells[i] = c.f.cell
	}
	return cellbus.NewGroup(cells...)
}

// HoldWrites runs f while none of the cells is being written. They are distinct cells of one scope and its ancestors.
func HoldWrites(cells []OwnCell, f func() error) error { return groupOf(cells).Hold(f) }

// WriteAtOnce writes such cells at one instant, or none of them.
func WriteAtOnce(cells []OwnCell, values []value.Value) error {
	return groupOf(cells).CommitAtOnce(func(converted []value.Value) (err error) {
		for i, c := range cells {
			if c.f.ended.Load() {
				return ErrEnded
			}
			if converted[i], err = adapt.Exact(values[i], c.f.typ); err != nil {
				return fmt.Errorf("writing '%s': %w", c.f.name, err)
			}
		}
		return nil
	})
}

// IsNumeral reports whether a wire of the program is text that inner scopes may also read as a number.
func (p *Program) IsNumeral(name string) bool {
	port := p.port(name)
	if port == nil {
		return false
	}
	n := port.ref.Node
	for n.Numeral == value.None && n.Init.OK() {
		n = n.Init.Node
	}
	return n.Numeral != value.None && (port.Type == value.Str || port.Type == value.Dyn)
}
