package fiber

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/pdrun/pdrun/cellbus"
	"github.com/pdrun/pdrun/cellbus/fault"
	"github.com/pdrun/pdrun/fiber/emit"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree"
)

// Rows describes a data set: a row for each of Cycles cycles from Start.
type Rows struct {
	Start, Cycles uint64
	// Fibers is the number of workers; 0 means one per CPU. No more start than there are CPUs, or 8 if that is more.
	Fibers int
	// Chunk is the number of cycles that a fiber claims at a time; 0 lets it follow the size of the rows.
	Chunk int
	// Columns names the wires in a row; nil means the program's default columns.
	Columns []string
	// Format is CSV if nil.
	Format emit.Format
	// Progress, if set, is told the number of rows written so far. Fibers call it, one at a time.
	Progress func(rows uint64)
}

type rowsJob struct {
	rows   Rows
	scope  *scopetree.Scope
	window *window
}

// NewJob checks the columns, writes the header, and makes the job that writes the rows to w in cycle order. If a cycle
// fails, exactly the rows before it are written.
func (r Rows) NewJob(scope *scopetree.Scope, w io.Writer) (Job, error) {
	if r.Columns == nil {
		r.Columns = scope.Program().Columns()
	}
	if r.Format == nil {
		r.Format = emit.CSV()
	}
	if len(r.Columns) == 0 {
		return nil, errors.New("the program has no outputs: bind a name, as in id := hash(cycle)")
	}
	sorted := slices.Sorted(slices.Values(r.Columns))
	for i, name := range sorted[1:] {
		if name == sorted[i] {
			return nil, fmt.Errorf("the column '%s' is named twice", name)
		}
	}
	job := &rowsJob{rows: r, scope: scope}
	job.window = newWindow(w, r.Cycles, job.Fibers(r.Fibers), r.Chunk, r.Progress)
	probe := rowsFiber{job: job}
	if err := probe.open(); err != nil {
		return nil, err
	}
	return job, send(w, r.Format.Header(probe.batch.Wires()), func() {})
}

// Fibers is capped, because writing rows waits for nothing but a CPU, and each fiber holds columns and chunks.
func (j *rowsJob) Fibers(asked int) int { return min(Count(asked), max(Count(0), 8)) }

func (j *rowsJob) NewFiber(lane cellbus.Lane) Fiber {
	return &rowsFiber{job: j, lane: lane, cycles: j.scope.Bus().Account().Cycles.In(lane)}
}

func (j *rowsJob) Done() uint64 {
	j.window.mu.Lock()
	defer j.window.mu.Unlock()
	return j.window.written
}

type rowsFiber struct {
	job    *rowsJob
	lane   cellbus.Lane
	cycles *cellbus.Count
	chunk  *chunk
	// careful makes the fiber go one row at a time to the end of its chunk, to find the cycle that panics.
	careful bool

	state   *kernel.PolydatState
	batch   *kernel.Batch
	encoder emit.Encoder
}

func (f *rowsFiber) open() (err error) {
	if f.state, err = f.job.scope.NewLaneState(f.lane); err != nil {
		return err
	}
	if f.batch, err = f.state.NewBatch(f.job.rows.Columns...); err != nil {
		return err
	}
	f.encoder = f.job.rows.Format.NewEncoder(f.batch)
	return nil
}

func (f *rowsFiber) Restart() (cycle uint64, exact bool) {
	exact = f.careful
	f.encoder, f.careful = nil, true
	if f.chunk == nil {
		return f.job.rows.Start, true
	}
	return f.job.rows.Start + f.chunk.next, exact
}

func (f *rowsFiber) Step(ctx context.Context) (more bool, err error) {
	if f.chunk == nil {
		if f.chunk, err = f.job.window.claim(ctx); f.chunk == nil {
			return false, err
		}
		f.chunk.cycles = f.cycles
		// A commit must be seen by the next cycle, and must not be repeated, so those rows go one at a time too.
		f.careful = f.job.scope.Program().WritesThrough()
	}
	if f.encoder == nil {
		if err := f.open(); err != nil {
			return false, err
		}
	}
	c := f.chunk
	for c.len() > 0 && c.err == nil {
		if err = ctx.Err(); err == nil && len(c.data) > spillBytes {
			err = f.job.window.spill(ctx, c)
		}
		if err != nil {
			return false, err
		}
		f.fill(c)
	}
	f.chunk = nil
	return true, f.job.window.finish(c)
}

// fill adds a batch to the chunk. The chunk changes last, so a panic leaves it as it was.
func (f *rowsFiber) fill(c *chunk) {
	want := min(c.len(), math.MaxInt32)
	if f.careful {
		want = 1
	}
	fault.Crash("rows: before the batch")
	rows, err := f.batch.Fill(f.job.rows.Start+c.next, int(want))
	data := f.encoder.Append(c.data)
	fault.Crash("rows: encoded")
	if f.careful && err == nil {
		f.state.SetCycle(f.job.rows.Start + c.next)
		if c.err = f.state.Commit(); c.err != nil {
			return
		}
	}
	c.data, c.rows, c.next, c.err = data, c.rows+uint64(rows), c.next+uint64(rows), err
}
