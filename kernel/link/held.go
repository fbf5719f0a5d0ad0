package link

import (
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/internal/core"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// NewHeld makes an empty batch with some of the columns of another. It takes its rows from [Hold], and cannot Fill.
func NewHeld(like *kernel.Batch, columns []int) *kernel.Batch {
	all := (*core.Batch)(like).Wires()
	var wires []core.Wire
	for _, i := range columns {
		wires = append(wires, all[i])
	}
	return (*kernel.Batch)(core.NewHeld(wires))
}

// Hold copies some rows and columns of a batch to the end of one from [NewHeld], and says about how many bytes they take.
func Hold(held, from *kernel.Batch, columns, rows []int) (size int) {
	return (*core.Batch)(held).Hold((*core.Batch)(from), columns, rows)
}

// Release empties a batch from [NewHeld].
func Release(held *kernel.Batch) { (*core.Batch)(held).Release() }

// AppendDisplay appends the display form of a cell.
func AppendDisplay(dst []byte, b *kernel.Batch, column, row int) []byte {
	return value.AppendDisplay(dst, (*core.Batch)(b).Columns()[column].Value(row))
}
