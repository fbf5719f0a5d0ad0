package core

import "github.com/pdrun/pdrun/kernel/internal/value"

// NewHeld makes an empty batch that has no state, and holds copies of rows.
func NewHeld(wires []Wire) *Batch {
	b := &Batch{}
	for _, w := range wires {
		b.ports, b.columns = append(b.ports, &port{Wire: w}), append(b.columns, value.NewColumn(w.Type, 1))
	}
	return b
}

// Hold adds some rows of another batch. Columns says where in that batch each of its own columns is.
func (b *Batch) Hold(from *Batch, columns, rows []int) (size int) {
	for i, c := range b.columns {
		source := from.columns[columns[i]]
		for _, row := range rows {
			v := source.Value(row)
			c.Push(v)
			size += 8 + len(v.Span)
		}
	}
	b.rows += len(rows)
	return size
}

// Release empties a batch from NewHeld, which keeps its storage.
func (b *Batch) Release() {
	for _, c := range b.columns {
		c.Reset()
	}
	b.rows = 0
}
