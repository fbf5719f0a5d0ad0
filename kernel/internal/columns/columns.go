// Package columns evaluates cones that are pure in the coordinates for many cycles at a time.
//
// Obstacles says which cones qualify. A Runner gives each result in them a value.Column, and each call a column form: its
// body's own, or else the generic loop. Fill numbers the cycles and runs the forms in dependency order, with no valid
// bits. What no coordinate affects is evaluated by the caller's row engine, and repeated down a column.
//
// A row that is None, or in which a call fails, is marked in its column's mask (masks.go). The mark spreads to the calls
// above, until a choice takes another arm in that row (choose.go). Masks cost nothing while no row is marked.
//
// Columns are only a short cut. On any error the caller goes row by row, which finds the cycle at fault.
package columns

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/cone"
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

var errRowFailed = errors.New("a row failed")

// Obstacle says why the node itself cannot be evaluated on columns, or is empty if it can.
func Obstacle(n *graph.Node) string { return obstacle(n, n.Varies) }

func obstacle(n *graph.Node, varies bool) string {
	switch {
	case n.Traits&fn.Volatile != 0:
		return "is volatile"
	case n.Traits&fn.SideEffect != 0:
		return "has a side effect"
	case !varies:
		return ""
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
// node with an Obstacle, or an input that perRow says must be read again for each cycle. If some inputs are given as
// columns, it may also be a constant that is fixed from one of them.
func Obstacles(g *graph.Graph, perRow func(*graph.Node) bool, given ...graph.Ref) []*graph.Node {
	found, above := make([]*graph.Node, len(g.Nodes)), nodesOf(given)
	isAbove := func(ref graph.Ref) bool { return above[ref.Node] }
	for _, n := range g.Nodes {
		fixed := isAbove(n.Init) || slices.ContainsFunc(n.Late, isAbove)
		if fixed || slices.ContainsFunc(n.Args, isAbove) {
			above[n] = true
		}
		if fixed || obstacle(n, n.Varies || above[n]) != "" || n.IsInput() && !above[n] && perRow(n) {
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
	// Uniforms are the results that no coordinate affects. The row engine evaluates them, once for each Fill.
	Uniforms []graph.Ref

	uniforms []uniform
	cycles   *masked
	given    []*masked
	steps    []step
	results  []*masked
	columns  map[graph.Ref]*masked
	// all has the columns of that map that are not given.
	all []*masked
	// chooses says that some step is a choice, and marked that a mask has been used since all were last cleared.
	chooses, marked bool
}

type uniform struct {
	column *masked
	held   value.Value
	filled bool
}

type step struct {
	node *graph.Node
	body fn.Body
	form fn.Columns
	// in and out are the columns of args and results, as the form takes them.
	args, results []*masked
	in, out       []*value.Column

	// These serve rows that are evaluated one by one.
	frame     fn.Frame
	scalar    fn.Step
	selectors []value.Value

	conditions []uint64
}

// New prepares the cones of the results, which hold no node with an Obstacle.
func New(results []graph.Ref, bodyOf func(*graph.Node) fn.Body) *Runner {
	return NewGiven(results, nil, bodyOf)
}

// NewGiven is New for a caller that fills the columns of some results itself, and then calls Run. Every coordinate in
// the cones must be given, or lie beneath what is.
func NewGiven(results, given []graph.Ref, bodyOf func(*graph.Node) fn.Body) *Runner {
	leaves := nodesOf(given)
	nodes := graph.Cone(results, func(n *graph.Node) bool { return !leaves[n] && (n.Varies || len(given) > 0) })
	r := &Runner{Rows: min(max(maxWords/(len(nodes)+1), value.Stride), MaxRows), columns: map[graph.Ref]*masked{}}
	r.cycles = &masked{Column: value.NewColumn(value.U64, r.Rows)}
	for _, ref := range given {
		c := &masked{Column: value.NewColumn(ref.Type(), r.Rows)}
		r.columns[ref], r.given = c, append(r.given, c)
	}
	varying := maps.Clone(leaves)
	for _, n := range nodes {
		if leaves[n] || n.Kind != graph.Call || !n.Varies && !slices.ContainsFunc(n.Args, func(a graph.Ref) bool { return varying[a.Node] }) {
			continue
		}
		varying[n] = true
		s := step{node: n, body: bodyOf(n)}
		for _, a := range n.Args {
			c := r.column(a)
			c.computedFrom = c.computedFrom || n.Decl.Choice == nil
			s.args, s.in = append(s.args, c), append(s.in, c.Column)
		}
		for port := range n.Types {
			c := r.add(graph.Ref{Node: n, Port: port})
			s.results, s.out = append(s.results, c), append(s.out, c.Column)
		}
		if s.body.NewColumns != nil {
			s.form = s.body.NewColumns()
		} else {
			s.form = s.body.Loop(len(s.in), len(s.out))
		}
		r.steps, r.chooses = append(r.steps, s), r.chooses || n.Decl.Choice != nil
	}
	for _, result := range results {
		r.results = append(r.results, r.column(result))
	}
	return r
}

func nodesOf(refs []graph.Ref) map[*graph.Node]bool {
	nodes := map[*graph.Node]bool{}
	for _, ref := range refs {
		nodes[ref.Node] = true
	}
	return nodes
}

func (r *Runner) add(ref graph.Ref) *masked {
	c := &masked{Column: value.NewColumn(ref.Type(), r.Rows)}
	r.columns[ref], r.all = c, append(r.all, c)
	return c
}

// column is the column of an argument or a result. One that is neither given nor made by a step is the cycle, or a uniform.
func (r *Runner) column(ref graph.Ref) *masked {
	switch {
	case r.columns[ref] != nil:
	case ref.Node.Kind == graph.Coordinate:
		r.columns[ref], r.all = r.cycles, append(r.all, r.cycles)
	default:
		r.Uniforms, r.uniforms = append(r.Uniforms, ref), append(r.uniforms, uniform{column: r.add(ref)})
	}
	return r.columns[ref]
}

// Given is the column that the caller fills for given result i. It has room for Rows rows, and may have some that are None.
func (r *Runner) Given(i int) *value.Column { return r.given[i].Column }

// Column is where Fill puts one of the results. It is nil for any other.
func (r *Runner) Column(result graph.Ref) *value.Column {
	if c := r.columns[result]; c != nil {
		return c.Column
	}
	return nil
}

// Fill evaluates the cycles from start, and the uniforms with w. Any error means only that these rows must be evaluated
// another way; value.ErrArenaFull, that fewer at a time may do.
func (r *Runner) Fill(w *cone.Walker, start uint64, rows int) error {
	r.cycles.Words = r.cycles.Words[:rows]
	simd.Iota(r.cycles.Words, start)
	return r.Run(w, rows)
}

// Run is Fill for the rows that the given columns hold. It may change those in the rows that are None.
func (r *Runner) Run(w *cone.Walker, rows int) error {
	r.unmark()
	for _, c := range r.given {
		c.Words, c.states = c.Words[:rows], c.states[:0]
		if len(c.None) > 0 {
			c.hide()
			c.standIn()
			r.marked = true
		}
	}
	if err := r.evaluate(w, rows); err != nil {
		return err
	}
	return r.publish()
}

// evaluate runs the steps, and leaves in the masks the rows that are None or have failed.
func (r *Runner) evaluate(w *cone.Walker, rows int) (err error) {
	defer func() {
		// A host's function may panic on a stand-in, or in an arm that is not taken. Going row by row meets neither.
		if (r.chooses || r.marked) && recover() != nil {
			err, r.marked = errRowFailed, true
		}
	}()
	r.repeatUniforms(w, rows)
	arenas := 0
	for i := range r.steps {
		s := &r.steps[i]
		for _, c := range s.out {
			c.Words = c.Words[:rows]
		}
		if r.chooses || r.marked || s.node.Traits&fn.GivesNone != 0 {
			err = s.runMasked()
			r.marked = r.marked || err != nil || len(s.results[0].states) > 0
		} else {
			err = s.form(s.out, s.in)
		}
		if err != nil {
			return err
		}
		if arenas += cap(s.out[0].Arena()); arenas > maxArenas && rows > value.Stride {
			r.release()
			return value.ErrArenaFull
		}
	}
	return nil
}

func (r *Runner) unmark() {
	if !r.marked {
		return
	}
	for _, c := range r.all {
		c.states, c.None = c.states[:0], c.None[:0]
	}
	r.marked = false
}

func (r *Runner) repeatUniforms(w *cone.Walker, rows int) {
	for i, ref := range r.Uniforms {
		u, v, s := &r.uniforms[i], value.Value{}, failed
		if w.Eval(ref.Node) == nil {
			v = w.Keep(ref.Slot())
			s = none * stateBit(v.IsNone())
		}
		if !u.filled || v != u.held {
			u.column.Repeat(v, r.Rows)
			u.held, u.filled, u.column.None = v, true, u.column.None[:0]
		}
		if u.column.Words, u.column.allNone = u.column.Words[:rows], s == none; s != present {
			states := u.column.mask()
			states[0] = s
			for n := 1; n < rows; n *= 2 {
				copy(states[n:], states[:n])
			}
			r.marked = true
		}
	}
}

func (r *Runner) publish() error {
	if !r.marked {
		return nil
	}
	for _, c := range r.results {
		if c.has(failed) {
			return errRowFailed
		}
		c.publish()
	}
	return nil
}

// release drops the arenas that have grown for more rows than will be asked for again.
func (r *Runner) release() {
	for _, s := range r.steps {
		s.out[0].SetArena(nil)
	}
}
