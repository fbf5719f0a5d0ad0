package core

import (
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/columns"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

const (
	// shortCycles is the length past which an activation repays its start, and so runs by itself.
	shortCycles = 128
	// shortCyclesWithSpans takes its place where each row works out again a const that is no word.
	shortCyclesWithSpans = 8
)

// across says how the activations of a traversal differ, so that many can share the columns of one batch.
//
// An activation is then a record: its tuple, the captures that differ between sweeps, and the consts that are kept.
type across struct {
	// obstacle says why each activation must be started by itself, or is empty.
	obstacle string
	// differs says, by node ID, that the value may differ between activations at the same cycle.
	differs []bool
	// snapshot has the place of each capture in a sweep's snapshot, and captures the places of those in a record.
	snapshot map[string]int
	captures []int
	// inputs and kept have the place in a record of each node whose value is there, and width is its length.
	inputs, kept []field
	width        int
	// consts are all those that differ, and strict those of them for which None means more than None.
	consts, strict []graph.Ref
	// ahead says that the planner starts the activations, since it needs their lengths or their traversals.
	ahead bool
	short uint64
}

type field struct {
	node  *graph.Node
	place int
}

// planAcross describes the program's traversals and those within them. Around is that of the traversal whose body the
// program is, or nil.
func (p *Program) planAcross(around *across) {
	for _, t := range p.traversals {
		t.across = newAcross(t, around)
		t.body.planAcross(t.across)
	}
}

func newAcross(t *Traversal, around *across) *across {
	g := t.body.graph
	a := &across{differs: make([]bool, len(g.Nodes)), ahead: len(g.Cursors)+len(t.body.traversals) > 0, short: shortCycles}
	places := map[string]int{}
	for i, c := range t.checked.Captures {
		if Put(&a.snapshot, c.Name, i); around != nil && around.differs[c.From.Node.ID] {
			places[c.Name], a.captures = len(t.checked.Plan.Elements)+len(a.captures), append(a.captures, i)
		}
	}
	for i, e := range t.checked.Plan.Elements {
		places[e.Name] = i
	}
	a.width = len(t.checked.Plan.Elements) + len(a.captures)
	differs := func(r graph.Ref) bool { return r.OK() && a.differs[r.Node.ID] }
	for _, n := range g.Nodes {
		place, given := places[n.Wire]
		a.differs[n.ID] = given && (n.IsInput() || n.FallsThrough) ||
			n.Traits&fn.Impure != 0 || differs(n.Init) || slices.ContainsFunc(n.Args, differs) || slices.ContainsFunc(n.Late, differs)
		switch {
		case !a.differs[n.ID]:
		case n.IsInput():
			a.inputs = append(a.inputs, field{n, place})
		case n.Kind == graph.Captured:
			a.consts = append(a.consts, n.Result())
			if _, captured := a.snapshot[n.Wire]; n.FallsThrough && (given || captured || t.body.strict) {
				a.strict = append(a.strict, n.Result())
			}
		}
		if why := a.obstacleIn(n); a.obstacle == "" {
			a.obstacle = why
		}
	}
	if a.ahead {
		a.keepConsts(g)
	}
	switch {
	case t.body.engine == Interpreter:
		a.obstacle = "the interpreter has no columns"
	case t.body.WritesThrough():
		a.obstacle = "'" + g.Writes[0].Name + "' is written through"
	case a.ahead && t.checked.Plan.Traits&fn.Impure != 0:
		a.obstacle = "its comprehension is volatile or has a side effect, so its tuples cannot be listed ahead"
	}
	return a
}

// keepConsts gives a place in the record to each const that the rows read, if it is a word. Rows work out any other
// again, so that a chunk of records stays small.
func (a *across) keepConsts(g *graph.Graph) {
	read := make([]bool, len(g.Nodes))
	for _, w := range g.Wires {
		read[w.Ref.Node.ID] = read[w.Ref.Node.ID] || w.Role != graph.ConstWire || slices.Contains(g.Columns, w.Name)
	}
	for _, n := range slices.Backward(g.Nodes) {
		switch {
		case !read[n.ID] || !a.differs[n.ID]:
		case n.Kind != graph.Captured:
			for _, arg := range n.Args {
				read[arg.Node.ID] = true
			}
		case n.Types[0].IsWord():
			a.kept, a.width = append(a.kept, field{n, a.width}), a.width+1
		default:
			read[n.Init.Node.ID], a.short = true, shortCyclesWithSpans
		}
	}
}

func (a *across) obstacleIn(n *graph.Node) string {
	place := "'" + n.Wire + "'"
	if n.Kind == graph.Call {
		place = n.Decl.Name + " in " + place
	}
	lifted := *n
	lifted.Varies = n.Varies || a.differs[n.ID] && n.Kind == graph.Call
	switch why := columns.Obstacle(&lifted); {
	case why != "":
		return place + " " + why
	case n.Kind == graph.Shared:
		return place + " is a shared wire of each activation"
	case a.differs[n.ID] && n.Types[0] == value.Handle:
		return place + " is a handle that differs between them"
	case slices.ContainsFunc(n.Late, func(r graph.Ref) bool { return a.differs[r.Node.ID] }):
		return place + " has a constant argument that differs between them"
	}
	return ""
}

// InColumns reports whether short activations may share the columns of a batch.
func (t *Traversal) InColumns() bool { return t.across.obstacle == "" }

// ShortCycles is the most cycles of an activation that are worth sharing a batch.
func (t *Traversal) ShortCycles() uint64 { return t.across.short }

// RecordWidth is the number of values in the record of an activation, which starts with its tuple.
func (t *Traversal) RecordWidth() int { return t.across.width }
