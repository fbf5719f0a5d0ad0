package explain

import (
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/columns"
	"github.com/pdrun/pdrun/kernel/internal/graph"
)

// Mode is how a batch evaluates a node.
type Mode uint8

// The modes.
const (
	AtStart Mode = iota
	RowByRow
	OncePerBatch
	Columns
)

func (m Mode) String() string {
	return [...]string{"at start", "row by row", "once per batch", "columns"}[m]
}

// findModes follows a batch of all the wires: the cones of those without an obstacle go on columns, and the rest row by
// row. What no wire reaches only gives a start value.
func (v *View) findModes() {
	g := v.graph
	var all, pure []graph.Ref
	written := map[*graph.Node]bool{}
	for _, w := range g.Writes {
		all, written[w.Target] = append(all, w.Value), true
	}
	v.obstacles = columns.Obstacles(g, func(n *graph.Node) bool { return written[n] })
	for _, w := range g.Wires {
		if all = append(all, w.Ref); v.batches && v.obstacles[w.Ref.Node.ID] == nil {
			pure = append(pure, w.Ref)
		}
	}
	v.modes = make([]Mode, len(g.Nodes))
	always := func(*graph.Node) bool { return true }
	for _, n := range graph.Cone(all, always) {
		v.modes[n.ID] = RowByRow
	}
	for _, n := range graph.Cone(pure, always) {
		if v.modes[n.ID] = OncePerBatch; n.Varies {
			v.modes[n.ID] = Columns
		}
	}
}

// SetActivations marks the view as that of a traversal's body. Its short activations share columns unless there is an
// obstacle, and differs says, by node ID, what is not the same in all of them.
func (v *View) SetActivations(obstacle string, differs []bool) {
	if obstacle != "" {
		v.activations = "each activation runs by itself: " + obstacle
		return
	}
	v.activations = "short activations share columns"
	for id, mode := range v.modes {
		if differs[id] && mode == OncePerBatch {
			v.modes[id] = Columns
		}
	}
}

// Calls counts the function calls that are evaluated in one of the modes.
func (v *View) Calls(modes ...Mode) int {
	count := 0
	for _, n := range v.graph.Nodes {
		if n.Kind == graph.Call && slices.Contains(modes, v.modes[n.ID]) {
			count++
		}
	}
	return count
}

// mode gives a node's mode, with the reason if that is row by row.
func (v *View) mode(n *graph.Node) string {
	m := v.modes[n.ID]
	if m != RowByRow {
		return m.String()
	}
	return m.String() + ": " + v.whyRows(n)
}

func (v *View) whyRows(n *graph.Node) string {
	switch o := v.obstacles[n.ID]; {
	case !v.batches:
		return "the " + v.engine + " has no columns"
	case o == nil:
		return "only wires that go row by row need it"
	case columns.Obstacle(o) == "":
		return "'" + o.Wire + "' is written through"
	case o.Kind != graph.Call:
		return "'" + o.Wire + "' " + columns.Obstacle(o)
	default:
		return o.Decl.Name + " in '" + o.Wire + "' " + columns.Obstacle(o)
	}
}

// form is mode for a call, and says which loop fills its column.
func (v *View) form(n *graph.Node) string {
	switch {
	case v.modes[n.ID] != Columns:
		return v.mode(n)
	case n.Late != nil:
		return "columns, by a loop chosen at start"
	case n.Body.NewColumns != nil:
		return "columns, tuned"
	default:
		return "columns, generic loop"
	}
}
