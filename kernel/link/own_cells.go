package link

import (
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/internal/core"
)

// OwnCell is a shared wire or an extern whose cell a scope has made itself.
type OwnCell = core.OwnCell

// ReadCell gives a cell's value.
func ReadCell(c OwnCell) (kernel.Value, error) {
	v, err := c.Read()
	return wrap(v), err
}

// HoldWrites runs f while none of the cells is being written. They are distinct cells of one scope and its ancestors.
func HoldWrites(cells []OwnCell, f func() error) error { return core.HoldWrites(cells, f) }

// WriteAtOnce writes such cells at one instant, or none of them.
func WriteAtOnce(cells []OwnCell, values []kernel.Value) error {
	return core.WriteAtOnce(cells, unwrapAll(values))
}

// IsNumeral reports whether a wire of the program is text that inner scopes may also read as a number.
func IsNumeral(p *kernel.Program, name string) bool { return (*core.Program)(p).IsNumeral(name) }
