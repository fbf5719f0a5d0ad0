package core

import "errors"

// TableCycles is the number of rows of the program's table, or of that table's top ancestor.
func (s *State) TableCycles() (uint64, error) {
	cycles := s.program.graph.Cycles
	if !cycles.OK() {
		return 0, errors.New("the program is not that of a table")
	}
	v, err := s.evaluate(cycles)
	return v.Word, err
}

// TableRows fills a batch with the rows that a table has for a range of cycles.
type TableRows struct {
	batch     *Batch
	next, end uint64
}

// NewTableRows prepares to fill the batch, whose program is that of a table.
func (b *Batch) NewTableRows() *TableRows { return &TableRows{batch: b} }

// Seek starts on the cycles from first up to end.
func (t *TableRows) Seek(first, end uint64) { t.next, t.end = first, max(first, end) }

// Cycle is the first cycle of which some rows may be yet to come.
func (t *TableRows) Cycle() uint64 { return t.next }

// Next fills the batch with up to limit more rows, and gives 0 after the last. If a row fails, the batch holds those before it.
func (t *TableRows) Next(limit int) (int, error) {
	n, err := t.batch.Fill(t.next, int(min(uint64(max(limit, 1)), t.end-t.next)))
	t.next += uint64(n)
	return n, err
}
