package graph

import "slices"

// Prune drops the nodes that no wire or write needs.
func (g *Graph) Prune() {
	needed := make(map[*Node]bool, len(g.Nodes))
	for _, w := range g.Wires {
		needed[w.Ref.Node] = true
	}
	for _, w := range g.Writes {
		needed[w.Target], needed[w.Value.Node] = true, true
	}
	for _, r := range append(g.Kept, g.Cycles) {
		needed[r.Node] = true
	}
	for _, n := range g.Coordinates {
		needed[n] = true
	}
	for _, n := range slices.Backward(g.Nodes) {
		if needed[n] {
			needed[n.Init.Node] = true
			for _, a := range slices.Concat(n.Args, n.Late) {
				needed[a.Node] = true
			}
		}
	}
	g.Nodes = slices.DeleteFunc(g.Nodes, func(n *Node) bool { return !needed[n] })
}
