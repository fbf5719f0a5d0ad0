package link

import (
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/internal/core"
)

// OwnCell is a shared wire or an extern whose cell a scope has made itself. It is a [Notifier].
type OwnCell struct{ cell core.OwnCell }

// OwnCells lists the cells of the scope that can be written. It has none once it has ended.
func (in Instance) OwnCells() (cells []OwnCell) {
	for _, c := range in.instance.OwnCells() {
		cells = append(cells, OwnCell{c})
	}
	return cells
}

// Name is that of the wire.
func (c OwnCell) Name() string { return c.cell.Name() }

// Notify implements [Notifier].
func (c OwnCell) Notify(ch chan<- struct{}) (stop func()) { return c.cell.Notify(ch) }

// Read gives the value.
func (c OwnCell) Read() (kernel.Value, error) {
	v, err := c.cell.Read()
	return wrap(v), err
}

func coreCells(own []OwnCell) (cells []core.OwnCell) {
	for _, c := range own {
		cells = append(cells, c.cell)
	}
	return cells
}

// HoldWrites runs f while none of the cells is being written. They are distinct cells of one scope and its ancestors.
func HoldWrites(cells []OwnCell, f func() error) error { return core.HoldWrites(coreCells(cells), f) }

// WriteAtOnce writes such cells at one instant, or none of them.
func WriteAtOnce(cells []OwnCell, values []kernel.Value) error {
	return core.WriteAtOnce(coreCells(cells), unwrapAll(values))
}

// IsNumeral reports whether a wire of the program is text that inner scopes may also read as a number.
func IsNumeral(p *kernel.Program, name string) bool { return (*core.Program)(p).IsNumeral(name) }
