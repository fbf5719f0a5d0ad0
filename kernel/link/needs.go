package link

import (
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/graph"
)

// Need is a value in Taken or Captures that a handle reads with no fallback for None.
type Need struct {
	*Handle
	// Always says that no branch lies between the two, so the handle uses the value even if it does not come out as None.
	Always bool
}

// Needs gives those of a handle.
func (h *Handles) Needs(of *Handle) (needs []Need) {
	if len(h.Taken)+len(h.Captures) == 0 {
		return nil
	}
	always := graph.Cone(refsOf(of), func(n *graph.Node) bool {
		return choiceOf(n) == nil && (n.Traits&fn.SeesNone == 0 || n.Traits&fn.NeverNone != 0)
	})
	reached := map[*graph.Node]bool{of.ref.Node: true}
	for _, n := range slices.Backward(graph.Cone(refsOf(of), func(*graph.Node) bool { return true })) {
		for i, arg := range n.Args {
			tested := i == 0 && choiceOf(n) != nil && n.Traits&fn.SeesNone != 0
			reached[arg.Node] = reached[arg.Node] || reached[n] && !tested
		}
	}
	for _, c := range slices.Concat(h.Taken, h.Captures) {
		if reached[c.ref.Node] {
			needs = append(needs, Need{c, slices.Contains(always, c.ref.Node)})
		}
	}
	return needs
}

func choiceOf(n *graph.Node) *fn.Choice {
	if n.Decl == nil {
		return nil
	}
	return n.Decl.Choice
}
