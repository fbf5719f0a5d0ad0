package fiber

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/pdrun/pdrun/cellbus/counters"
	"github.com/pdrun/pdrun/fiber/emit"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree"
)

// traversalsJob writes the rows of a program's traversals.
type traversalsJob struct {
	*window[pieces]
	rows  Rows
	scope *scopetree.Scope
}

func (r Rows) newTraversalsJob(ctx context.Context, scope *scopetree.Scope, w io.Writer) (Job, error) {
	bodies := map[link.Traversal]*body{}
	if err := r.describe(bodies, scope.Program()); err != nil {
		return nil, err
	}
	columns, err := r.schema(bodies)
	if err != nil {
		return nil, err
	}
	p, err := r.newPlanner(ctx, scope, bodies)
	if err == nil && r.Shard.Count > 1 {
		p, err = r.planShard(ctx, scope, p)
	}
	if err != nil {
		return nil, err
	}
	job := &traversalsJob{newWindow(w, r, p.plan), r, scope}
	return job, job.begin(r.Format, columns, nil)
}

func (r Rows) newPlanner(ctx context.Context, scope *scopetree.Scope, bodies map[link.Traversal]*body) (*planner, error) {
	st, err := scope.NewState()
	if err != nil {
		return nil, err
	}
	st.SetInputs(r.Start)
	sweeps, err := openTraversals(ctx, scope, st, len(link.Traversals(scope.Program())))
	return &planner{
		bodies: bodies, limit: cmp.Or(r.Cycles, math.MaxUint64), left: math.MaxUint64, exact: !emit.IsText(r.Format),
		stack: []level{{inner: sweeps}}, lookaheads: map[*body]*lookahead{},
	}, err
}

// planShard runs a planner to its end to count the rows, and then makes another that plans only those of the shard.
func (r Rows) planShard(ctx context.Context, scope *scopetree.Scope, counter *planner) (*planner, error) {
	total, err := counter.skip(ctx, math.MaxUint64)
	if err != nil {
		return nil, err
	}
	p, err := r.newPlanner(ctx, scope, counter.bodies)
	if err != nil {
		return nil, err
	}
	first, n := r.Shard.of(total)
	_, err = p.skip(ctx, first)
	p.left = n
	return p, err
}

// schema gives the columns of a block format that has the same ones throughout.
func (r Rows) schema(bodies map[link.Traversal]*body) (columns []kernel.Wire, err error) {
	if blocked, ok := r.Format.(emit.BlockFormat); !ok || !blocked.HasSchema() {
		return nil, nil
	}
	for _, b := range bodies {
		if columns == nil {
			columns = slices.Clone(b.wires)
		}
		if b.wires != nil && !slices.EqualFunc(columns, b.wires, func(x, y kernel.Wire) bool { return x.Name == y.Name && x.Type == y.Type }) {
			return nil, errors.New("the traversals give different columns, and this format has one set for the whole file; name columns that they share")
		}
		for i, w := range b.wires {
			columns[i].Nullable = columns[i].Nullable || w.Nullable
		}
	}
	return columns, nil
}

// describe checks the columns of every body. One that holds traversals may lack them, and then gives no rows itself.
func (r Rows) describe(bodies map[link.Traversal]*body, program *kernel.Program) error {
	for _, t := range link.Traversals(program) {
		if cursor, _ := t.ReadsInputs(); cursor != "" {
			return fmt.Errorf("%s: it reads the ordinal of cursor '%s', which stands still there; declare the cursor in its body", t, cursor)
		}
		b := &body{nested: len(link.Traversals(t.Body()))}
		if t.InColumns() {
			b.short = t.ShortCycles()
		}
		b.simple = b.nested == 0 && len(link.Cursors(t.Body())) == 0
		switch columns, wires, err := r.columns(t.Body()); {
		case err == nil:
			b.columns, b.wires, b.header = columns, wires, r.Format.Header(wires)
		case b.nested == 0:
			return fmt.Errorf("%s: %w", t, err)
		}
		bodies[t] = b
		if err := r.describe(bodies, t.Body()); err != nil {
			return err
		}
	}
	return nil
}

func (j *traversalsJob) NewFiber(lane counters.Lane) Fiber {
	f := &traversalsFiber{job: j, cycles: j.scope.Bus().Counters().Cycles().In(lane)}
	f.activator.Lane = lane
	return f
}

type traversalsFiber struct {
	job    *traversalsJob
	cycles *counters.Count
	chunk  *chunk[pieces]
	// next is the piece in hand. Those before aloneUntil have failed to share a batch.
	next, aloneUntil int
	parts            []link.Part

	activator scopetree.Activator
	writers   map[*body]*bodyWriter
}

type bodyWriter struct {
	batch   *kernel.Batch
	encoder emit.Encoder
	shared  *link.SharedBatch
}

func (f *traversalsFiber) Restart() (cycle uint64, again bool) {
	f.activator, f.writers = scopetree.Activator{Lane: f.activator.Lane}, nil
	if f.chunk == nil {
		return 0, true
	}
	return f.chunk.work.list[f.next].cycles.next, f.chunk.crash()
}

func (f *traversalsFiber) Step(ctx context.Context) (more bool, err error) {
	if f.chunk == nil {
		if f.chunk, err = f.job.claim(ctx, f.cycles); f.chunk == nil {
			return false, err
		}
		f.next, f.aloneUntil = 0, 0
	}
	c := f.chunk
	for f.next < len(c.work.list) && c.err == nil {
		dealt, err := f.writeShared(ctx, c)
		if !dealt && err == nil {
			if err = f.write(ctx, c, &c.work.list[f.next]); err == nil {
				f.next++
			}
		}
		if err != nil {
			return false, err
		}
	}
	if f.chunk = nil; c.err == nil {
		c.err = c.work.err
	}
	return true, f.job.finish(c)
}

// write adds a piece's rows to the chunk, where it leaves any failure of the program's too.
func (f *traversalsFiber) write(ctx context.Context, c *chunk[pieces], p *piece) error {
	activation, err := f.activator.Activate(p.sweep, c.work.tuples[p.tuple:])
	if c.err = err; err != nil {
		return nil
	}
	defer activation.End() //nolint:errcheck // It has not ended before.
	w, err := f.writer(p.body, activation.State)
	if err != nil {
		return err
	}
	if p.header {
		c.addHeader(p.body.header)
		p.header = false
	}
	for p.cycles.len() > 0 && c.err == nil {
		if err := f.job.makeRoom(ctx, c); err != nil {
			return err
		}
		rows, err := w.batch.Fill(p.cycles.next, c.batchRows(p.cycles))
		if err != nil {
			err = activation.Blame(err)
		}
		c.add(c.encode(w.encoder), w.batch, err)
		p.cycles.next += uint64(rows)
	}
	return nil
}

func (f *traversalsFiber) writer(b *body, st *kernel.PolydatState) (*bodyWriter, error) {
	if w := f.writers[b]; w != nil {
		return w, nil
	}
	batch, err := st.NewBatch(b.columns...)
	if err != nil {
		return nil, err
	}
	if f.writers == nil {
		f.writers = map[*body]*bodyWriter{}
	}
	f.writers[b] = &bodyWriter{batch: batch, encoder: f.job.rows.Format.NewEncoder(batch)}
	return f.writers[b], nil
}
