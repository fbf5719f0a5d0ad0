package fiber

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree"
)

// maxSearchWait is how long a chunk's rows wait on a search for more tuples, as under a "where" that few pass.
const maxSearchWait = 100 * time.Millisecond

// body is how the activations of one traversal become rows.
type body struct {
	// columns is nil for a body that only holds other traversals.
	columns []string
	wires   []kernel.Wire
	header  []byte
	width   int
	// simple says that each activation has one cycle and no traversals, so that only a fiber need build it.
	simple bool
	nested int
}

// piece is some cycles of one activation.
type piece struct {
	sweep *scopetree.Sweep
	body  *body
	// tuple is the place of the activation's tuple among those of its chunk.
	tuple  int
	cycles span
	header bool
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
	tuple []kernel.Value
	rest  span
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
	exact     bool
	activator scopetree.Activator
	// stack starts with the level of the run's own scope, which has only inner traversals.
	stack []*level
	last  *body
}

// plan fills a chunk with about size rows, and reports whether there was anything left.
func (p *planner) plan(ctx context.Context, work *pieces, size uint64) (planned bool) {
	*work = pieces{list: work.list[:0], tuples: work.tuples[:0]}
	defer func() { // A host's function may panic, and a walk cannot be restarted.
		if r := recover(); r != nil {
			work.err = fmt.Errorf("listing a traversal: panic: %v", r)
		}
		if work.err != nil {
			p.stack = nil
		}
		planned = len(work.list) > 0 || work.err != nil
	}()
	search, cancel := context.WithTimeout(ctx, maxSearchWait)
	defer cancel()
	// A piece takes far more memory than a short row, so their number is bounded too.
	for size = min(size, p.left); size > 0 && len(p.stack) > 0 && work.err == nil && len(work.list) < maxChunkRows; {
		switch top := p.stack[len(p.stack)-1]; {
		case top.rest.len() > 0:
			cycles := top.rest.claim(size)
			p.left -= cycles.len()
			header := top.body != p.last && (p.last == nil || !bytes.Equal(top.body.header, p.last.header))
			work.list = append(work.list, piece{top.sweep, top.body, len(work.tuples), cycles, header})
			work.tuples, p.last, size = append(work.tuples, top.tuple...), top.body, size-cycles.len()
		case len(top.inner) > 0:
			next := top.inner[0]
			top.inner, p.stack = top.inner[1:], append(p.stack, &level{sweep: next, body: p.bodies[next.Traversal]})
		case len(work.list) == 0 || p.exact:
			work.err = p.advance(ctx, ctx, top)
		default:
			if work.err = p.advance(ctx, search, top); errors.Is(work.err, context.DeadlineExceeded) && ctx.Err() == nil && search.Err() != nil {
				work.err = nil
				return true
			}
		}
	}
	return true
}

// advance moves a level to its next activation. If search ends before one is found, it can be called again.
func (p *planner) advance(ctx, search context.Context, top *level) (err error) {
	more := false
	if top.sweep != nil {
		if top.tuple, more, err = top.sweep.Next(search, top.tuple[:0]); err != nil {
			return err
		}
	}
	if !more {
		p.stack = p.stack[:len(p.stack)-1]
		return nil
	}
	if top.body.simple {
		top.rest = span{0, 1}
		return nil
	}
	activation, err := p.activator.Activate(top.sweep, top.tuple)
	if err != nil {
		return err
	}
	defer activation.End() //nolint:errcheck // It has not ended before.
	if top.body.columns != nil {
		top.rest = span{0, min(activation.Cycles, p.limit)}
	}
	if top.inner, err = openTraversals(ctx, activation.Scope, activation.State, top.body.nested); err != nil {
		return activation.Blame(err)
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
