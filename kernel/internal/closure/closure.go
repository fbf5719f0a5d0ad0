// Package closure is the closure engine. Runs of cheap word operations become straight-line lists of closures, with
// one check of valid bits and None for the whole run; every other node is evaluated on demand.
package closure

import (
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/cone"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/graph"
)

// Lower makes the plan.
func Lower(g *graph.Graph) *cone.Plan {
	var segments []cone.Segment
	for _, nodes := range cone.Split(g, Eligible) {
		segments = append(segments, cone.Segment{Nodes: nodes, Run: StraightLine(nodes)})
	}
	return cone.NewPlan(g, segments)
}

// Eligible reports whether a call may join a segment. Functions of spans may be slow, so are not worth running ahead
// of demand. A segment evaluates both arms of a choice, so neither may be able to fail.
func Eligible(n *graph.Node) bool {
	for _, a := range n.Args {
		if !a.Type().IsWord() {
			return false
		}
	}
	_, arms := n.Split()
	return n.Body.Total && n.Traits == 0 && !slices.ContainsFunc(arms, func(a graph.Ref) bool { return a.Node.MayFail })
}

// StraightLine makes the function that evaluates eligible nodes in turn.
func StraightLine(nodes []*graph.Node) func(*fn.Frame) {
	steps := make([]fn.Bound, len(nodes))
	for i, n := range nodes {
		steps[i] = n.Bind(n.Body)
	}
	return func(f *fn.Frame) { _ = fn.Run(f, steps) } // A total body cannot fail.
}
