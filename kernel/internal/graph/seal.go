package graph

import (
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/fn"
)

// maxListed caps the inputs listed on a node, which keeps sealing linear.
const maxListed = 32

// Seal numbers the nodes and slots, and links each node to its users. The graph does not change afterwards.
func (g *Graph) Seal() {
	for id, n := range g.Nodes {
		n.ID, n.Slot = id, fn.Slot(g.Slots)
		g.Slots += len(n.Types)
		if n.IsInput() {
			n.inputs = []*Node{n}
		}
		for _, a := range n.Args {
			a.Node.Users = append(a.Node.Users, n)
			n.inherit(a.Node)
		}
	}
}

func (n *Node) inherit(arg *Node) {
	if n.inputs == nil && !n.wide {
		n.inputs, n.wide = arg.inputs, arg.wide
		return
	}
	for _, in := range arg.inputs {
		if !slices.Contains(n.inputs, in) {
			n.inputs = append(slices.Clip(n.inputs), in)
		}
	}
	if n.wide || arg.wide || len(n.inputs) > maxListed {
		n.inputs, n.wide = nil, true
	}
}

// Inputs lists the Extern, Outer and Shared nodes in the cones of refs.
func Inputs(refs ...Ref) []*Node {
	if len(refs) == 1 && !refs[0].Node.wide {
		return refs[0].Node.inputs
	}
	return slices.DeleteFunc(Cone(refs, func(*Node) bool { return true }), func(n *Node) bool { return !n.IsInput() })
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
