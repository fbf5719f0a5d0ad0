package link

import (
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/internal/core"
)

// TableCycles is the number of cycles of a table's program: its rows or, for a per table, those of its top ancestor.
func TableCycles(s *kernel.PolydatState) (uint64, error) { return (*core.State)(s).TableCycles() }

// TableDeclaredEmpty reports whether a table or an ancestor has a count of 0 that is the same for every row above it.
func TableDeclaredEmpty(s *kernel.PolydatState) (bool, error) {
	return (*core.State)(s).TableDeclaredEmpty()
}

// TableRows fills a batch of a table's program with the rows of a range of its cycles. It has the methods Seek, Next and
// Cycle of core.TableRows.
type TableRows struct{ *tableRows }

type tableRows = core.TableRows

// TableRowsOf prepares to fill a batch. Its range is empty until Seek is called.
func TableRowsOf(b *kernel.Batch) TableRows { return TableRows{(*core.Batch)(b).NewTableRows()} }
