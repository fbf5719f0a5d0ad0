package graph

import (
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Split divides a call's arguments into those that it always needs, and the arms, of which it needs at most one.
func (n *Node) Split() (needed, arms []Ref) {
	if n.Kind != Call || n.Decl.Choice == nil {
		return n.Args, nil
	}
	selectors := n.Decl.Choice.Selectors(len(n.Args))
	return n.Args[:selectors], n.Args[selectors:]
}

// MarkOptional sets Optional on the nodes that lie beneath an arm, unless the results are sure to need them.
func (g *Graph) MarkOptional(results []Ref) {
	sure, inArm := map[*Node]bool{}, map[*Node]bool{}
	for _, r := range results {
		sure[r.Node] = true
	}
	for _, n := range slices.Backward(g.Nodes) {
		n.Optional = inArm[n] && !sure[n]
		needed, arms := n.Split()
		for _, a := range slices.Concat(needed, n.Late, []Ref{n.Init, n.knownArm()}) {
			sure[a.Node], inArm[a.Node] = sure[a.Node] || sure[n], inArm[a.Node] || inArm[n]
		}
		for _, a := range arms {
			inArm[a.Node] = true
		}
	}
}

// knownArm is the argument that a choice takes, if its selectors are literals.
func (n *Node) knownArm() Ref {
	needed, arms := n.Split()
	if len(arms) == 0 {
		return Ref{}
	}
	selectors := make([]value.Value, len(needed))
	for i, a := range needed {
		var known bool
		if selectors[i], known = a.Literal(); !known {
			return Ref{}
		}
	}
	if i, err := n.Decl.Choice.Choose(selectors); err == nil && i >= 0 {
		return n.Args[i]
	}
	return Ref{}
}
