package fiber

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/cellbus/counters"
	"github.com/pdrun/pdrun/cellbus/fault"
	"github.com/pdrun/pdrun/fiber/emit"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree"
)

// leastCellBytes is a digit and a separator.
const leastCellBytes = 2

// TableColumns describes the columns of a table's scope.
func TableColumns(scope *scopetree.Scope) (wires []kernel.Wire, err error) {
	if len(scope.Program().Columns()) > 0 {
		_, wires, err = Rows{}.columns(scope.Program())
	}
	return wires, err
}

// tableColumns takes only the table's own columns. A wire of an outer scope would have the value of that scope's cycle in
// every row, and could pass for a binding of the table that has its name.
func (r Rows) tableColumns(p *kernel.Program) ([]string, []kernel.Wire, error) {
	own := p.Columns()
	picked, err := expand(r.Columns, own)
	if err != nil {
		return nil, nil, err
	}
	for _, name := range picked {
		if !slices.Contains(own, name) {
			return nil, nil, fmt.Errorf("%w: '%s' is none of the table's columns, which are: %s", kernel.ErrUnknownWire, name, strings.Join(own, ", "))
		}
	}
	return r.columns(p)
}

// TableExtent gives the cycles that [WriteTable] would write. A cycle is a row of the table or, if that has a parent, of its
// outermost ancestor.
func TableExtent(scope *scopetree.Scope, r Rows) (first, cycles uint64, err error) {
	if err := r.Shard.check(); err != nil {
		return 0, 0, err
	}
	state, err := scope.NewState()
	if err != nil {
		return 0, 0, err
	}
	if cycles, err = link.TableCycles(state); err != nil {
		return 0, 0, err
	}
	if cycles -= min(cycles, r.Start); r.Cycles > 0 && !r.ToEnd {
		cycles = min(cycles, r.Cycles)
	}
	first, cycles = r.Shard.of(cycles)
	return r.Start + first, cycles, nil
}

// TableDeclaredEmpty is [link.TableDeclaredEmpty] for the scope of a table.
func TableDeclaredEmpty(scope *scopetree.Scope) (bool, error) {
	state, err := scope.NewState()
	if err != nil {
		return false, err
	}
	return link.TableDeclaredEmpty(state)
}

// CountTable counts the rows that a table with a parent has for some cycles.
func CountTable(ctx context.Context, scope *scopetree.Scope, first, cycles uint64) (total uint64, err error) {
	columns := scope.Program().Columns()
	if len(columns) == 0 {
		return 0, nil
	}
	state, err := scope.NewState()
	if err != nil {
		return 0, err
	}
	batch, err := state.NewBatch(columns[0])
	if err != nil {
		return 0, err
	}
	rows := link.TableRowsOf(batch)
	for rows.Seek(first, first+cycles); ctx.Err() == nil; {
		n, err := rows.Next(maxChunkRows)
		if total += uint64(n); n == 0 || err != nil {
			return total, err
		}
	}
	return total, ctx.Err()
}

type tableJob struct{ spanJob }

// WriteTable is [Write] for the scope of a table. Chunks are cut at cycles, each of which may have any number of rows.
func WriteTable(scope *scopetree.Scope, w io.Writer, r Rows) (Job, error) {
	first, cycles, err := TableExtent(scope, r)
	if err != nil {
		return nil, err
	}
	var wires []kernel.Wire
	if len(scope.Program().Columns()) == 0 { // Such a table has no rows either, and nothing to put in a header.
		r.Format, cycles = emit.None(), 0
	} else if r.Columns, wires, err = r.tableColumns(scope.Program()); err != nil {
		return nil, err
	}
	if r.Format == nil {
		r.Format = emit.CSV()
	}
	job := &tableJob{spanJob{newWindow(w, r, span{first, first + cycles}.planner()), r, scope}}
	job.rowBytes = leastCellBytes * len(wires)
	return job, job.begin(r.Format, wires, r.header(wires))
}

func (j *tableJob) NewFiber(lane counters.Lane) Fiber {
	return &tableFiber{spanFiber: j.newFiber(lane)}
}

type tableFiber struct {
	spanFiber
	// cycle is the first of which some rows are yet to be made.
	cycle uint64
	rows  link.TableRows
}

func (f *tableFiber) Restart() (cycle uint64, again bool) {
	f.encoder = nil
	return f.cycle, f.chunk == nil || f.chunk.crash()
}

func (f *tableFiber) Step(ctx context.Context) (more bool, err error) {
	if f.chunk == nil {
		if f.chunk, err = f.job.claim(ctx, f.cycles); f.chunk == nil {
			return false, err
		}
		f.chunk.claimed, f.cycle = f.chunk.work.len(), f.chunk.work.next
	}
	if f.encoder == nil {
		if err := f.open(); err != nil {
			return false, err
		}
		f.rows = link.TableRowsOf(f.batch)
	}
	c := f.chunk
	f.seek(c)
	for filled := true; filled && c.err == nil; filled = f.fill(c) {
		if err := f.job.makeRoom(ctx, c); err != nil {
			return false, err
		}
	}
	f.chunk = nil
	return true, f.job.finish(c)
}

// seek goes to the chunk's next row. After a panic that may lie within a cycle, so the rows before it are passed over.
func (f *tableFiber) seek(c *chunk[span]) {
	f.rows.Seek(c.work.next, c.work.end)
	for left, n := c.made, 1; left > 0 && n > 0 && c.err == nil; left -= uint64(n) {
		n, c.err = f.rows.Next(int(min(left, maxChunkRows)))
	}
}

// fill adds a batch to the chunk, and reports whether there was one.
func (f *tableFiber) fill(c *chunk[span]) bool {
	fault.Crash("rows: before the batch")
	rows, err := f.rows.Next(c.batchRows(span{0, maxChunkRows}))
	if rows == 0 {
		c.err = err
		return false
	}
	data := c.encode(f.encoder)
	fault.Crash("rows: encoded")
	c.add(data, f.batch, err)
	f.cycle = f.rows.Cycle()
	return true
}
