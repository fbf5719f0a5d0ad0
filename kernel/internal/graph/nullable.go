package graph

import (
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// mayBeNone works out Nullable from the node's arguments. Whatever is written from outside the graph may be None.
func (n *Node) mayBeNone() bool {
	nullable := func(a Ref) bool { return a.Node.Nullable }
	switch {
	case n.Kind == Literal:
		return slices.ContainsFunc(n.Values, value.Value.IsNone)
	case n.Kind != Call:
		return n.Kind != Coordinate
	case n.Traits&fn.NeverNone != 0:
		return false
	case n.Traits&fn.GivesNone != 0:
		return true
	case n.Decl.Choice != nil && n.Decl.Choice.Fallback:
		return nullable(n.Args[1])
	default:
		return slices.ContainsFunc(n.Args, nullable) || slices.ContainsFunc(n.Late, nullable)
	}
}
