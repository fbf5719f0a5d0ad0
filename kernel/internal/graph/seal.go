package graph

import (
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/fn"
)

// inputSet is the Extern, Outer and Shared nodes in a cone: one node, or a union. A node whose arguments add nothing
// shares their set, so sets stay few however long the chains between them.
type inputSet struct {
	node  *Node
	parts []*inputSet
}

// Seal numbers the nodes and slots, and links each node to its users. The graph does not change afterwards.
func (g *Graph) Seal() {
	for id, n := range g.Nodes {
		n.ID, n.Slot = id, fn.Slot(g.Slots)
		g.Slots += len(n.Types)
		if n.IsInput() {
			n.inputs = &inputSet{node: n}
		}
		for _, a := range n.Args {
			a.Node.Users = append(a.Node.Users, n)
			n.inputs = union(n.inputs, a.Node.inputs)
		}
	}
}

func union(a, b *inputSet) *inputSet {
	switch {
	case b == nil || a.holds(b, lookDepth):
		return a
	case a == nil || b.holds(a, lookDepth):
		return b
	default:
		return &inputSet{parts: []*inputSet{a, b}}
	}
}

// lookDepth bounds the search for a set within another. Missing one costs only a needless union.
const lookDepth = 6

func (s *inputSet) holds(other *inputSet, depth int) bool {
	return s == other || s != nil && depth > 0 &&
		slices.ContainsFunc(s.parts, func(part *inputSet) bool { return part.holds(other, depth-1) })
}

// Inputs lists the Extern, Outer and Shared nodes in the cones of refs.
func Inputs(refs ...Ref) []*Node {
	var nodes []*Node
	var queue []*inputSet
	for _, r := range refs {
		queue = append(queue, r.Node.inputs)
	}
	seen := map[*inputSet]bool{nil: true}
	for i := 0; i < len(queue); i++ {
		if s := queue[i]; !seen[s] {
			seen[s], queue = true, append(queue, s.parts...)
			if s.node != nil {
				nodes = append(nodes, s.node)
			}
		}
	}
	return nodes
}

// Cone lists, in dependency order, the nodes of refs and all beneath them, going below only those that enter accepts.
func Cone(refs []Ref, enter func(*Node) bool) []*Node {
	var nodes []*Node
	seen := map[*Node]bool{}
	visit := func(refs []Ref) {
		for _, r := range refs {
			if !seen[r.Node] {
				seen[r.Node] = true
				nodes = append(nodes, r.Node)
			}
		}
	}
	visit(refs)
	for i := 0; i < len(nodes); i++ {
		if enter(nodes[i]) {
			visit(nodes[i].Args)
		}
	}
	slices.SortFunc(nodes, func(a, b *Node) int { return a.ID - b.ID })
	return nodes
}
