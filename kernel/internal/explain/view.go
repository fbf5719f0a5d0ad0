// Package explain describes a compiled graph to people: as sections of text, and as drawings.
//
// A View asks package columns how a batch would evaluate each node, and is told by package native which calls are
// machine code, so what it says is what the engines do. Text writes tables; Draw lays out boxes and arrows once, for
// both Graphviz and Mermaid.
package explain

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/native"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// View is a sealed graph, with what its descriptions have in common.
type View struct {
	Traversals []Traversal
	// Reasons is set for the native engine, and NoNative where that engine cannot run.
	Reasons  []native.Reason
	NoNative error

	graph   *graph.Graph
	engine  string
	batches bool
	// activations is set for the body of a traversal, and says how they run.
	activations string
	// names has the first wire of each result that has one.
	names map[graph.Ref]string
	// The rest is by node ID. Writable says that an extern or a cell is in the node's cone.
	writable  []bool
	modes     []Mode
	obstacles []*graph.Node
}

// Traversal is a "for" statement, with the results that it reads of the graph around it.
type Traversal struct {
	Head  string
	Reads []graph.Ref
	Body  *View
}

// New views a graph that the named engine runs. Batches says that the engine can fill columns.
func New(g *graph.Graph, engine string, batches bool) *View {
	v := &View{graph: g, engine: engine, batches: batches, names: map[graph.Ref]string{}}
	for _, w := range g.Wires {
		if v.names[w.Ref] == "" || w.Name == w.Ref.Node.Wire {
			v.names[w.Ref] = w.Name
		}
	}
	v.writable = make([]bool, len(g.Nodes))
	for _, n := range g.Nodes {
		v.writable[n.ID] = n.IsInput() || slices.ContainsFunc(n.Args, func(a graph.Ref) bool { return v.writable[a.Node.ID] })
	}
	v.findModes()
	return v
}

// name is what a result is called: its wire, its literal value, or else the number of its node.
func (v *View) name(r graph.Ref) string {
	if name := v.names[r]; name != "" {
		return name
	}
	if x, ok := r.Literal(); ok {
		return show(x)
	}
	if len(r.Node.Types) > 1 {
		return fmt.Sprintf("#%d.%d", r.Node.ID, r.Port)
	}
	return fmt.Sprintf("#%d", r.Node.ID)
}

// results gives text for each result of a node, joined by commas.
func results(n *graph.Node, text func(graph.Ref) string) string {
	parts := make([]string, len(n.Types))
	for port := range parts {
		parts[port] = text(graph.Ref{Node: n, Port: port})
	}
	return strings.Join(parts, ", ")
}

func typeName(r graph.Ref) string { return r.Type().String() }

// call writes a call with its wire arguments, and then its constants.
func (v *View) call(n *graph.Node) string {
	var args []string
	for _, a := range n.Args {
		args = append(args, v.name(a))
	}
	for i, k := range n.Call.Consts {
		if n.Late != nil {
			args = append(args, v.name(n.Late[i]))
		} else {
			args = append(args, show(k))
		}
	}
	return n.Decl.Name + "(" + shorten(strings.Join(args, ", "), 60) + ")"
}

// show writes a value on one short line.
func show(x value.Value) string {
	const longest = 40
	switch text := shorten(x.String(), longest); {
	case x.IsNone():
		return "None"
	case x.Type == value.Str || strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }):
		return strconv.Quote(text)
	default:
		return text
	}
}

func shorten(text string, runes int) string {
	if short := fmt.Sprintf("%.*s", runes, text); len(short) < len(text) {
		return short + "…"
	}
	return text
}

func role(w graph.Wire) string {
	return [...]string{
		graph.CoordinateWire: "coordinate", graph.ExternWire: "extern", graph.OuterWire: "auto-extern",
		graph.ConstWire: "const", graph.SharedWire: "shared", graph.ComputedWire: "computed",
	}[w.Role]
}

// lifecycle says when a node's value can change.
func (v *View) lifecycle(n *graph.Node) string {
	switch {
	case n.Kind == graph.Literal:
		return "fixed at compile time"
	case n.Reaches&fn.Volatile != 0:
		return "changes with each read"
	case n.Varies:
		return "changes with the cycle"
	case v.writable[n.ID]:
		return "changes when an input is written"
	default:
		return "fixed when the scope starts"
	}
}
