package fiber

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree"
)

// maxSearchWait is how long a chunk's rows wait on a search for more tuples, as under a "where" that few pass.
const maxSearchWait = 100 * time.Millisecond

// maxRecordValues keeps the records of a chunk of text in cache until they are read.
const maxRecordValues = 1 << 13

// body is how the activations of one traversal become rows.
type body struct {
	// columns is nil for a body that only holds other traversals.
	columns []string
	wires   []kernel.Wire
	header  []byte
	// simple says that each activation has one cycle and no traversals, so that only a fiber need build it.
	simple bool
	nested int
	// short is the most cycles of a piece that shares a batch with others, or 0 if none can.
	short uint64
}

// piece is some cycles of one activation.
type piece struct {
	sweep *scopetree.Sweep
	body  *body
	// tuple is the place of the activation's record, which starts with its tuple, among those of its chunk.
	tuple  int
	cycles span
	header bool
	// short says that the piece may share a batch with its neighbours.
	short bool
}

// pieces is the work in one chunk of a traversal.
type pieces struct {
	list   []piece
	tuples []kernel.Value
	// err is a failure that comes after the pieces.
	err error
}

// level is an opened traversal, and how far its current activation has been handed out.
type level struct {
	sweep *scopetree.Sweep
	body  *body
	// tuple is the record of the current activation, in own or in the lookahead.
	tuple, own []kernel.Value
	rest       span
	// complete says that tuple is a record with all that a shared batch needs.
	complete bool
	ahead    *lookahead
	// inner are the traversals of the current activation that are still to come.
	inner []*scopetree.Sweep
}

// planner walks the traversals depth first, and cuts them into chunks: many short activations to a chunk, or many
// chunks to a long one.
type planner struct {
	bodies map[link.Traversal]*body
	// limit is the most rows of an activation, and left those that may still be planned.
	limit, left uint64
	// exact makes every chunk full, however long the search for its tuples takes. The blocks of a block format must not
	// depend on timing.
	exact      bool
	activator  scopetree.Activator
	lookaheads map[*body]*lookahead
	// stack starts with the level of the run's own scope, which has only inner traversals.
	stack []level
	last  *body
}

// plan fills a chunk with about size rows, and reports whether there was anything left.
func (p *planner) plan(ctx context.Context, work *pieces, size uint64) (planned bool) {
	*work = pieces{list: work.list[:0], tuples: work.tuples[:0]}
	defer func() { // A host's function may panic, and a walk cannot be restarted.
		if r := recover(); r != nil {
			work.err = listingPanic(r)
		}
		if work.err != nil {
			p.stack = nil
		}
		planned = len(work.list) > 0 || work.err != nil
	}()
	search, cancel := context.WithTimeout(ctx, maxSearchWait)
	defer cancel()
	for size = min(size, p.left); size > 0 && len(p.stack) > 0 && work.err == nil && !p.isFull(work); {
		switch top := &p.stack[len(p.stack)-1]; {
		case top.rest.len() > 0:
			cycles := top.rest.claim(size)
			p.left -= cycles.len()
			header := top.body != p.last && (p.last == nil || !bytes.Equal(top.body.header, p.last.header))
			work.list = append(work.list, piece{top.sweep, top.body, len(work.tuples), cycles, header, top.complete && cycles.len() <= top.body.short})
			work.tuples, p.last, size = append(work.tuples, top.tuple...), top.body, size-cycles.len()
			if top.body.simple {
				size -= p.addSimple(search, work, top, size)
			}
		case len(top.inner) > 0:
			p.descend(top)
		case len(work.list) == 0 || p.exact:
			work.err = p.advance(ctx, ctx, search, top)
		default:
			if work.err = p.advance(ctx, search, search, top); errors.Is(work.err, context.DeadlineExceeded) && ctx.Err() == nil && search.Err() != nil {
				work.err = nil
				return true
			}
		}
	}
	return true
}

// descend goes into the next traversal of the top level's activation.
func (p *planner) descend(top *level) {
	next := top.inner[0]
	top.inner, p.stack = top.inner[1:], slices.Grow(p.stack, 1)[:len(p.stack)+1]
	b, l := p.bodies[next.Traversal], &p.stack[len(p.stack)-1]
	*l = level{sweep: next, body: b, ahead: p.lookaheads[b], own: l.own}
}

// addSimple adds up to size more activations of a simple body, after one that the chunk has just had, and says how many.
// It does what the loop of plan would, with less work for each.
func (p *planner) addSimple(search context.Context, work *pieces, top *level, size uint64) (added uint64) {
	next := piece{sweep: top.sweep, body: top.body, cycles: span{0, 1}, short: top.body.short > 0}
	for ; added < size && !p.isFull(work); added++ {
		tuples, more, err := top.sweep.NextRecord(search, work.tuples)
		if !more {
			if !timedOut(search, err) {
				work.err = err
			}
			break
		}
		next.tuple = len(work.tuples)
		work.list, work.tuples = append(work.list, next), tuples
	}
	p.left -= added
	return added
}

// timedOut reports whether an error only says that the search has ended, so that it can go on later.
func timedOut(search context.Context, err error) bool {
	return err != nil && search.Err() != nil && errors.Is(err, search.Err())
}

// isFull bounds the pieces of a chunk and their records, which take far more memory than short rows.
func (p *planner) isFull(work *pieces) bool {
	return len(work.list) >= maxChunkRows || !p.exact && len(work.tuples) >= maxRecordValues
}

// advance moves a level to its next activation. If first ends before one is found, it can be called again. The search for
// those after it ends with search.
func (p *planner) advance(ctx, first, search context.Context, top *level) (err error) {
	more := false
	if top.ahead != nil {
		top.tuple, more, err = top.ahead.next(first, search, top.sweep)
	} else if top.sweep != nil {
		top.own, more, err = top.sweep.NextRecord(first, top.own[:0])
		top.tuple = top.own
	}
	switch {
	case err != nil:
	case !more:
		p.stack = p.stack[:len(p.stack)-1]
	case top.body.simple:
		top.rest, top.complete = span{0, 1}, true
	case top.ahead != nil && top.ahead.started:
		err = p.take(ctx, top)
	default:
		err = p.activate(ctx, top)
	}
	return err
}

// take makes current an activation that was started ahead.
func (p *planner) take(ctx context.Context, top *level) (err error) {
	l := top.ahead
	if top.complete = true; top.body.columns != nil {
		top.rest = span{0, min(l.starter.Cycles(l.taken-1), p.limit)}
	}
	if top.body.nested > 0 {
		if top.inner, err = top.sweep.OpenWithin(ctx, l.starter, l.taken-1, top.tuple, l.inner); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// activate starts an activation by itself. The first of a traversal shows what all have in common.
func (p *planner) activate(ctx context.Context, top *level) error {
	activation, err := p.activator.Activate(top.sweep, top.tuple)
	if err != nil {
		return err
	}
	defer activation.End() //nolint:errcheck // It has not ended before.
	if top.complete = false; top.body.columns != nil {
		top.rest = span{0, min(activation.Cycles, p.limit)}
	}
	if top.inner, err = openTraversals(ctx, activation.Scope, activation.State, top.body.nested); err != nil {
		return activation.Blame(err)
	}
	if t := top.sweep.Traversal; top.ahead == nil && t.InColumns() {
		top.ahead = &lookahead{starter: t.NewStarter(activation.State), width: t.RecordWidth(), inner: top.inner}
		p.lookaheads[top.body] = top.ahead
	}
	return ctx.Err()
}

// openTraversals opens the first count traversals of a scope.
func openTraversals(ctx context.Context, scope *scopetree.Scope, st *kernel.PolydatState, count int) ([]*scopetree.Sweep, error) {
	sweeps := make([]*scopetree.Sweep, count)
	for i := range sweeps {
		var err error
		if sweeps[i], err = scope.Open(ctx, st, i); err != nil {
			return nil, err
		}
	}
	return sweeps, nil
}
