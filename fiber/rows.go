package fiber

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/pdrun/pdrun/cellbus/counters"
	"github.com/pdrun/pdrun/cellbus/fault"
	"github.com/pdrun/pdrun/fiber/emit"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree"
)

// Rows describes a data set: a row for each of Cycles cycles from Start.
//
// A program with traversals gives their rows instead, in source order. Start is then the scope's first coordinate when
// they are opened, and Cycles the most that one activation runs; 0 sets no limit.
//
// A table stops at its own end, and Cycles of 0 sets no other limit. If it has a parent, Start, Cycles, Chunk and Shard count
// the rows of its outermost ancestor.
type Rows struct {
	Start, Cycles uint64
	// ToEnd lets a program that has a length of its own ignore Cycles. One with cursors stops at the end of the shortest,
	// and one with traversals runs every cycle of each activation.
	ToEnd bool
	// Fibers is the number of workers; 0 means one per CPU. No more start than there are CPUs, or 8 if that is more.
	Fibers int
	// Chunk is the number of cycles that a fiber claims at a time; 0 lets it follow the size of the rows.
	Chunk int
	// Columns names the wires in a row; nil means the program's default columns. A pattern with *, ? or [a-z] stands for
	// those of them that match it, and that are not named elsewhere in the list.
	Columns []string
	// Format is CSV if nil.
	Format emit.Format
	// Shard is the part to write. Only the first part has the header, so the parts concatenate to the whole, unless
	// each is a JSON array or a Parquet file.
	Shard Shard
	// Headless leaves out the header, for rows that go on from others.
	Headless bool
	// OneHeader refuses traversals whose columns differ, which would put a second header among the rows.
	OneHeader bool
	// Progress, if set, is told the number of rows written so far. Fibers call it, one at a time.
	Progress func(rows uint64)
}

// spanJob writes the rows of a range of cycles, of a program or of a table.
type spanJob struct {
	*window[span]
	rows  Rows
	scope *scopetree.Scope
}

func (j *spanJob) newFiber(lane counters.Lane) spanFiber {
	return spanFiber{job: j, lane: lane, cycles: j.scope.Bus().Counters().Cycles().In(lane)}
}

type spanFiber struct {
	job    *spanJob
	lane   counters.Lane
	cycles *counters.Count
	chunk  *chunk[span]

	state   *kernel.PolydatState
	batch   *kernel.Batch
	encoder emit.Encoder
}

func (f *spanFiber) open() (err error) {
	if f.state, err = f.job.scope.NewLaneState(f.lane); err != nil {
		return err
	}
	if f.batch, err = f.state.NewBatch(f.job.rows.Columns...); err != nil {
		return err
	}
	f.encoder = f.job.rows.Format.NewEncoder(f.batch)
	return nil
}

type rowsJob struct{ spanJob }

// Write checks the columns, writes the header, and makes the job that writes the rows to w in order. If a cycle fails,
// exactly the rows before it are written.
func Write(ctx context.Context, scope *scopetree.Scope, w io.Writer, r Rows) (Job, error) {
	if err := r.Shard.check(); err != nil {
		return nil, err
	}
	if r.Format == nil {
		r.Format = emit.CSV()
	}
	if len(link.Traversals(scope.Program())) > 0 {
		if headers := r.headers(nil, scope.Program()); len(headers) > 1 {
			if r.OneHeader {
				return nil, mixedHeaders(headers[0], headers[1])
			}
			r.Headless = false // Only their headers tell the rows apart.
		}
		if r.ToEnd {
			r.Cycles = 0
		}
		return r.newTraversalsJob(ctx, scope, w)
	}
	columns, wires, err := r.columns(scope.Program())
	if err != nil {
		return nil, err
	}
	r.Columns = columns
	r.Start, r.Cycles, _ = Extent(scope, r)
	job := &rowsJob{spanJob{newWindow(w, r, span{0, r.Cycles}.planner()), r, scope}}
	return job, job.begin(r.Format, wires, r.header(wires))
}

func (r Rows) header(wires []kernel.Wire) []byte {
	if r.Headless || r.Shard.Index > 0 {
		return nil
	}
	return r.Format.Header(wires)
}

func (r Rows) columns(p *kernel.Program) (names []string, wires []kernel.Wire, err error) {
	if names = p.Columns(); r.Columns != nil {
		if names, err = expand(r.Columns, names); err != nil {
			return nil, nil, err
		}
	}
	if len(names) == 0 {
		return nil, nil, errors.New("the program has no outputs: bind a name, as in id := hash(cycle)")
	}
	sorted := slices.Sorted(slices.Values(names))
	for i, name := range names {
		if i > 0 && sorted[i] == sorted[i-1] {
			return nil, nil, fmt.Errorf("the column '%s' is named twice", sorted[i])
		}
		out, err := kernel.OutputOf[kernel.Value](p, name)
		if err != nil {
			return nil, nil, err
		}
		wires = append(wires, out.Wire())
	}
	return names, wires, nil
}

func (j *rowsJob) Done() (cycles uint64, all bool) {
	cycles, _ = j.window.Done()
	return cycles, cycles == j.rows.Cycles
}

func (j *rowsJob) NewFiber(lane counters.Lane) Fiber { return &rowsFiber{j.newFiber(lane)} }

type rowsFiber struct{ spanFiber }

func (f *rowsFiber) Restart() (cycle uint64, again bool) {
	if f.encoder = nil; f.chunk == nil {
		return f.job.rows.Start, true
	}
	return f.job.rows.Start + f.chunk.work.next, f.chunk.crash()
}

func (f *rowsFiber) Step(ctx context.Context) (more bool, err error) {
	if f.chunk == nil {
		if f.chunk, err = f.job.claim(ctx, f.cycles); f.chunk == nil {
			return false, err
		}
		// A commit must be seen by the next cycle, and must not be repeated.
		f.chunk.rowByRow = link.WritesThrough(f.job.scope.Program())
	}
	if f.encoder == nil {
		if err := f.open(); err != nil {
			return false, err
		}
	}
	c := f.chunk
	for c.work.len() > 0 && c.err == nil {
		if err := f.job.makeRoom(ctx, c); err != nil {
			return false, err
		}
		f.fill(c)
	}
	f.chunk = nil
	return true, f.job.finish(c)
}

func (f *rowsFiber) fill(c *chunk[span]) {
	cycle := f.job.rows.Start + c.work.next
	fault.Crash("rows: before the batch")
	rows, err := f.batch.Fill(cycle, c.batchRows(c.work))
	data := c.encode(f.encoder)
	fault.Crash("rows: encoded")
	if c.rowByRow && err == nil {
		if c.err = f.state.Commit(); c.err != nil {
			return
		}
	}
	c.add(data, f.batch, err)
	c.work.next += uint64(rows)
}
