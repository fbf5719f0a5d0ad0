package core

import (
	"errors"
	"fmt"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/columns"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

var errPerTable = errors.New("a per table has many rows for one cycle, so Fill cannot give them")

// TableCycles is the number of rows of the program's table, or of that table's top ancestor.
func (s *State) TableCycles() (uint64, error) {
	cycles := s.program.graph.Cycles
	if !cycles.OK() {
		return 0, errors.New("the program is not that of a table")
	}
	v, err := s.evaluate(cycles)
	return v.Word, err
}

// TableDeclaredEmpty reports whether the table or an ancestor has a count of 0 that is the same for every row above it.
func (s *State) TableDeclaredEmpty() (bool, error) {
	if cycles, err := s.TableCycles(); cycles == 0 || err != nil {
		return err == nil, err
	}
	for _, count := range s.program.graph.Children {
		if count.Node.Varies {
			continue
		}
		if v, err := s.evaluate(count); err == nil && v.Word == 0 { // A failure is reported by the row that meets it.
			return true, nil
		}
	}
	return false, nil
}

// TableRows fills a batch with the rows that a table has for a range of cycles.
//
// The rows of a per table come from another TableRows, over its parent, whose one column is the number of children.
type TableRows struct {
	batch *Batch
	// The rows from next up to end are yet to be given, and the batch has those from first. They are cycles or, for a
	// per table, places in the batch's paths.
	first, next, end uint64

	parents *TableRows
	// parent is the row of the parents' batch whose children come next, from child on.
	parent int
	child  uint64
}

// NewTableRows prepares to fill the batch, whose program is that of a table.
func (b *Batch) NewTableRows() *TableRows { return b.tableRows(len(b.state.program.graph.Children)) }

func (b *Batch) tableRows(ancestors int) *TableRows {
	t := &TableRows{batch: b}
	if ancestors == 0 {
		return t
	}
	b.paths = make([][]uint64, ancestors+1)
	for k := range b.paths {
		b.paths[k] = make([]uint64, columns.MaxRows)
	}
	b.rewire()
	children := b.state.program.graph.Children[ancestors-1]
	t.parents = b.state.newBatch([]*port{{Wire: Wire{Type: value.U64}, ref: children, slot: children.Slot()}}, []*link{nil}).tableRows(ancestors - 1)
	return t
}

// Seek starts on the cycles from first up to end.
func (t *TableRows) Seek(first, end uint64) {
	if t.parents != nil {
		t.parents.Seek(first, end)
		first, end = 0, 0
	}
	t.next, t.end, t.parent, t.child, t.batch.rows = first, max(first, end), 0, 0, 0
}

// Cycle is the first cycle of which some rows may be yet to come.
func (t *TableRows) Cycle() uint64 {
	switch {
	case t.parents == nil || t.next < t.end:
		return t.batch.coordinate(0, t.next)
	case t.parent < t.parents.batch.rows:
		return t.parents.batch.coordinate(0, t.parents.first+uint64(t.parent))
	default:
		return t.parents.Cycle()
	}
}

// Next fills the batch with up to limit more rows, and gives 0 after the last. If a row fails, the batch holds those before it.
func (t *TableRows) Next(limit int) (int, error) {
	if t.next == t.end && t.parents != nil {
		if err := t.listRows(); t.end == 0 { // Otherwise the error comes again, after the rows before it.
			t.batch.rows = 0
			return 0, err
		}
	}
	n, err := t.batch.fill(t.next, int(min(uint64(max(limit, 1)), t.end-t.next)))
	t.first, t.next = t.next, t.next+uint64(n)
	return n, err
}

// listRows puts the next rows in the batch's paths.
func (t *TableRows) listRows() error {
	parents, paths := t.parents.batch, t.batch.paths
	last := len(paths) - 1
	for t.next, t.end = 0, 0; t.end < columns.MaxRows; {
		if t.parent == parents.rows {
			t.parent = 0
			if n, err := t.parents.Next(columns.MaxRows); n == 0 {
				return err
			}
		}
		children := parents.columns[0].Words[t.parent]
		n := min(children-t.child, columns.MaxRows-t.end)
		for k, path := range paths[:last] {
			coordinate := parents.coordinate(k, t.parents.first+uint64(t.parent))
			for i := range n {
				path[t.end+i] = coordinate
			}
		}
		for i := range n {
			paths[last][t.end+i] = t.child + i
		}
		if t.end, t.child = t.end+n, t.child+n; t.child == children {
			t.parent, t.child = t.parent+1, 0
		}
	}
	return nil
}

// coordinate is one of the coordinates of a row, which is a cycle or a place in the paths.
func (b *Batch) coordinate(k int, row uint64) uint64 {
	if b.paths == nil {
		return row
	}
	return b.paths[k][row]
}

// pathOf gives the coordinates at a place in the paths. They are good until the next call.
func (b *Batch) pathOf(row uint64) []uint64 {
	b.path = b.path[:0]
	for _, path := range b.paths {
		b.path = append(b.path, path[row])
	}
	return b.path
}

// atRow places an error at a cycle, or at a place in the paths.
func (b *Batch) atRow(row uint64, err error) error {
	if b.paths == nil {
		return b.state.atCycle(err)
	}
	return fmt.Errorf("row (%s): %w", strings.ReplaceAll(strings.Trim(fmt.Sprint(b.pathOf(row)), "[]"), " ", ", "), err)
}

// runNested evaluates in columns the rows from a place in the paths.
func (b *Batch) runNested(start uint64, rows int) error {
	index := b.paths[len(b.paths)-1][start:][:rows]
	for first, end := 0, 1; first < rows; first, end = end, end+1 {
		for end < rows && index[end] != 0 {
			end++
		}
		b.nested.Add(b.pathOf(start+uint64(first)), index[first], end-first)
	}
	return b.nested.Run(&b.state.walker)
}
