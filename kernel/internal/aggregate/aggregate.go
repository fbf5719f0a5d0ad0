// Package aggregate makes the function that reduces an expression over the child rows of a parent.
//
// The expression is a graph of its own. The function's arguments are the number of children, then the coordinates that
// identify the parent, and then the graph's externs, which are the same in every row. Its column form lays the children
// of many parents side by side, evaluates them in columns, and reduces each parent's run of rows.
package aggregate

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/pdrun/pdrun/kernel/internal/closure"
	"github.com/pdrun/pdrun/kernel/internal/columns"
	"github.com/pdrun/pdrun/kernel/internal/cone"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/interpreter"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

var errByRow = errors.New("these rows must be evaluated one by one")

// Expression is what is reduced.
type Expression struct {
	// Graph's last coordinate counts the children.
	Graph   *graph.Graph
	Externs []*graph.Node
	Result  graph.Ref
}

type function struct {
	Expression
	op   Op
	t    value.Type
	plan *cone.Plan
	late []*graph.Node
}

// Decl declares the function, whose result has type t. It seals the graph.
func Decl(op Op, t value.Type, x Expression, interpreted bool) (*fn.Decl, error) {
	g, lower := x.Graph, closure.Lower
	if g.Wires = []graph.Wire{{Ref: x.Result}}; interpreted {
		lower = interpreter.Lower
	} else if err := g.Fuse(); err != nil {
		return nil, err
	}
	g.Prune()
	g.Seal()
	f := &function{Expression: x, op: op, t: t, plan: lower(g)}
	for _, n := range g.Nodes {
		if n.Late != nil { // A parent may have no child that needs it.
			n.Optional, f.late = true, append(f.late, n)
		}
	}
	pool := sync.Pool{New: func() any { return f.newReducer() }}
	decl := &fn.Decl{Name: op.String(), Traits: fn.SeesNone | fn.GivesNone | x.Result.Node.Reaches&fn.Impure}
	if op == Count || op == Total {
		decl.Traits ^= fn.GivesNone | fn.NeverNone
	}
	decl.Body = fn.General(func(row *fn.Row) error {
		r := pool.Get().(*reducer)
		defer pool.Put(r)
		return r.reduceRow(row)
	})
	if columns.Obstacles(g, func(*graph.Node) bool { return false })[x.Result.Node.ID] == nil {
		decl.Body.NewColumns, decl.Body.ReadsMasks = func() fn.Columns { return f.newReducer().reduceColumns }, true
	}
	return decl, nil
}

// reducer evaluates the function. It is for one goroutine at a time.
type reducer struct {
	*function
	walker cone.Walker
	bodies cone.Late
	// started says that the bodies suit the externs.
	started bool
	parent  []uint64
	runner  *columns.Nested
	// runs are the parents' parts of the rows that the runner has been given.
	runs []run
}

// run is some children of one parent, and last says that the parent has no more.
type run struct {
	rows int
	last bool
}

func (f *function) newReducer() *reducer {
	r := &reducer{function: f, walker: f.plan.NewWalker(), parent: make([]uint64, len(f.Graph.Coordinates)-1)}
	r.walker.Late = &r.bodies
	return r
}

// start takes in the externs, and makes the bodies whose constants are among them.
func (r *reducer) start(arg func(i int) value.Value) error {
	for i, n := range r.Externs {
		if v := arg(1 + len(r.parent) + i); v != r.walker.Get(n.Slot) {
			if r.started = false; v.Type != value.Handle {
				v.Span = strings.Clone(v.Span)
			}
			r.walker.Write(n, v)
		}
	}
	if r.started {
		return nil
	}
	for _, n := range r.late {
		changed, err := r.bodies.Specialise(n, func(ref graph.Ref) (value.Value, error) { return r.walker.Get(ref.Slot()), nil })
		if err != nil {
			return err
		}
		if changed {
			r.walker.Stale(n)
			r.runner = nil
		}
	}
	r.started = true
	return nil
}

// children sets the parent, and gives the number of its children. A parent that is None has none.
func (r *reducer) children(arg func(i int) value.Value) uint64 {
	for k := range r.parent {
		v := arg(1 + k)
		if r.parent[k] = v.Word; v.IsNone() {
			return 0
		}
	}
	return arg(0).Word
}

func (r *reducer) reduceRow(row *fn.Row) error {
	if err := r.start(row.Arg); err != nil {
		return err
	}
	w, f, children := &r.walker, newFold(r.op, r.t), r.children(row.Arg)
	w.Events, w.Cycle, w.Fiber = row.Events(), row.Cycle(), row.Fiber()
	for k, word := range r.parent {
		w.Words[r.Graph.Coordinates[k].Slot] = word
	}
	for i := range children {
		w.Words[r.Graph.Coordinates[len(r.parent)].Slot] = i
		w.Advance()
		if err := w.Eval(r.Result.Node); err != nil {
			return err
		}
		f.add(w.Get(r.Result.Slot()))
	}
	v, err := f.take()
	if err != nil {
		return err
	}
	return row.Set(0, v)
}

func (r *reducer) reduceColumns(out, in []*value.Column) error {
	if slices.ContainsFunc(in[1+len(r.parent):], func(c *value.Column) bool { return !c.Uniform }) {
		return errByRow
	}
	row, rows := 0, len(out[0].Words)
	arg := func(i int) value.Value { return in[i].Value(row) }
	if err := r.start(arg); err != nil {
		return err
	}
	if r.runner == nil {
		r.runner = columns.NewNested([]graph.Ref{r.Result}, r.Graph.Coordinates, r.bodies.Body)
	}
	f := newFold(r.op, r.t)
	for out[0].Reset(); row < rows; row++ {
		children := r.children(arg)
		for first, last := uint64(0), false; !last; {
			n := min(children-first, uint64(r.runner.Rows-r.runner.Len()))
			if n > 0 {
				r.runner.Add(r.parent, first, int(n))
			}
			first += n
			last = first == children
			if r.runs = append(r.runs, run{int(n), last}); r.runner.Len() < r.runner.Rows {
				continue
			}
			if err := r.flush(&f, out[0]); err != nil {
				return err
			}
		}
	}
	return r.flush(&f, out[0])
}

// flush evaluates the runs, and adds a row to out for each parent that they complete.
func (r *reducer) flush(f *fold, out *value.Column) error {
	runs := r.runs
	if r.runs = r.runs[:0]; r.runner.Len() > 0 && r.runner.Run(&r.walker) != nil {
		return errByRow
	}
	values, at := r.runner.Column(r.Result), 0
	for _, run := range runs {
		if run.rows > 0 {
			f.addRows(values, at, at+run.rows)
		}
		if at += run.rows; !run.last {
			continue
		}
		v, err := f.take()
		if err != nil {
			return err
		}
		if out.Push(v); len(out.Bytes) > value.MaxArena {
			return value.ErrArenaFull
		}
	}
	return nil
}
