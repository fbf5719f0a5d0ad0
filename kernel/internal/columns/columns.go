// Package columns evaluates cones that are pure in the coordinates for many cycles at a time.
//
// Obstacles says which cones qualify. A Runner gives each result in them a value.Column, and each call a column form: its
// body's own, or else the generic loop. Fill numbers the cycles and runs the forms in dependency order, with no valid
// bits and no None. What no coordinate affects is evaluated by the caller's row engine, and repeated down a column.
//
// Columns are only a short cut. On any error the caller goes row by row, which finds the cycle at fault.
package columns

import (
	"cmp"
	"errors"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/simd"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

const (
	// MaxRows is the length of a full column: long enough to repay a call, short enough to stay in cache.
	MaxRows = 512
	// maxWords shortens the columns of a very large program.
	maxWords = 1 << 19
	// maxArenas bounds the bytes in all the columns together.
	maxArenas = 2 * value.MaxArena
)

var errNone = errors.New("a function would read None")

// Obstacle says why the node itself cannot be evaluated on columns, or is empty if it can.
func Obstacle(n *graph.Node) string {
	switch {
	case n.Traits&fn.Volatile != 0:
		return "is volatile"
	case n.Traits&fn.SideEffect != 0:
		return "has a side effect"
	case !n.Varies:
		return ""
	case n.Traits&fn.GivesNone != 0:
		return "may give None"
	}
	for _, t := range n.Types {
		if t == value.Dyn || t == value.Handle {
			return "gives a " + t.String()
		}
	}
	for _, a := range n.Args {
		if a.Type() == value.Handle {
			return "reads a handle"
		}
	}
	return ""
}

// Obstacles gives, by node ID, the node in each cone that keeps it from being evaluated on columns, or nil. That is a
// node with an Obstacle, or an input that perRow says must be read again for each cycle.
func Obstacles(g *graph.Graph, perRow func(*graph.Node) bool) []*graph.Node {
	found := make([]*graph.Node, len(g.Nodes))
	for _, n := range g.Nodes {
		if Obstacle(n) != "" || n.IsInput() && perRow(n) {
			found[n.ID] = n
		}
		for _, a := range n.Args {
			found[n.ID] = cmp.Or(found[n.ID], found[a.Node.ID])
		}
	}
	return found
}

// Runner fills the columns of some results. It is for one goroutine at a time.
type Runner struct {
	// Rows is the most that one Fill takes.
	Rows int
	// Uniforms are the results that no coordinate affects. The caller evaluates them, once for each Fill.
	Uniforms []graph.Ref

	uniforms []uniform
	cycles   *value.Column
	steps    []step
	columns  map[graph.Ref]*value.Column
}

type uniform struct {
	column   *value.Column
	held     value.Value
	filled   bool
	argument bool
}

type step struct {
	form    fn.Columns
	in, out []*value.Column
}

// New prepares the cones of the results, which hold no node with an Obstacle.
func New(results []graph.Ref, bodyOf func(*graph.Node) fn.Body) *Runner {
	nodes := graph.Cone(results, func(n *graph.Node) bool { return n.Varies })
	r := &Runner{Rows: min(max(maxWords/(len(nodes)+1), value.Stride), MaxRows), columns: map[graph.Ref]*value.Column{}}
	r.cycles = value.NewColumn(value.U64, r.Rows)
	for _, n := range nodes {
		if !n.Varies || n.Kind != graph.Call {
			continue
		}
		var s step
		for _, a := range n.Args {
			s.in = append(s.in, r.column(a, true))
		}
		for port := range n.Types {
			s.out = append(s.out, r.column(graph.Ref{Node: n, Port: port}, false))
		}
		if body := bodyOf(n); body.NewColumns != nil {
			s.form = body.NewColumns()
		} else {
			s.form = body.Loop(len(s.in), len(s.out))
		}
		r.steps = append(r.steps, s)
	}
	for _, result := range results {
		r.column(result, false)
	}
	return r
}

func (r *Runner) column(ref graph.Ref, argument bool) *value.Column {
	c := r.columns[ref]
	switch {
	case c != nil:
		return c
	case ref.Node.Kind == graph.Coordinate:
		c = r.cycles
	default:
		c = value.NewColumn(ref.Type(), r.Rows)
	}
	if !ref.Node.Varies {
		r.Uniforms, r.uniforms = append(r.Uniforms, ref), append(r.uniforms, uniform{column: c, argument: argument})
	}
	r.columns[ref] = c
	return c
}

// Column is where Fill puts one of the results.
func (r *Runner) Column(result graph.Ref) *value.Column { return r.columns[result] }

// Fill evaluates the cycles from start, reading the uniforms from f. Any error means only that these rows must be
// evaluated another way; value.ErrArenaFull, that fewer at a time may do.
func (r *Runner) Fill(f *fn.Frame, start uint64, rows int) error {
	for i := range r.uniforms {
		u, v := &r.uniforms[i], f.Keep(r.Uniforms[i].Slot())
		if v.IsNone() && u.argument {
			return errNone
		}
		if !u.filled || v != u.held {
			u.column.Repeat(v, r.Rows)
			u.held, u.filled = v, true
		}
		u.column.Words = u.column.Words[:rows]
	}
	r.cycles.Words = r.cycles.Words[:rows]
	simd.Iota(r.cycles.Words, start)
	arenas := 0
	for i := range r.steps {
		s := &r.steps[i]
		for _, c := range s.out {
			c.Words = c.Words[:rows]
		}
		if err := s.form(s.out, s.in); err != nil {
			return err
		}
		if arenas += cap(s.out[0].Arena()); arenas > maxArenas && rows > value.Stride {
			r.release()
			return value.ErrArenaFull
		}
	}
	return nil
}

// release drops the arenas that have grown for more rows than will be asked for again.
func (r *Runner) release() {
	for _, s := range r.steps {
		s.out[0].SetArena(nil)
	}
}
