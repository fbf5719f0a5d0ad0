package cone

import (
	"fmt"
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/graph"
)

// maxSegment bounds the work that a pull does ahead of demand, and the length of one call into machine code.
const maxSegment = 64

// Split groups the eligible calls, which must be total and pure, into runs that can be evaluated as one.
//
// Nobody can tell whether such a call ran early, but they can tell of any other call. So two calls share a run only if
// they wait for the same other calls: running one then never demands what the other would not.
func Split(g *graph.Graph, eligible func(*graph.Node) bool) [][]*graph.Node {
	var runs [][]*graph.Node
	// A class stands for a set of calls to wait for; class 0 is the empty set.
	classOf := make([]int, len(g.Nodes))
	unions := map[string]int{}
	open := map[int]int{}
	for _, n := range g.Nodes {
		if n.Kind != graph.Call {
			continue
		}
		if !eligible(n) {
			classOf[n.ID] = 1 + n.ID
			continue
		}
		var classes []int
		for _, a := range n.Args {
			if c := classOf[a.Node.ID]; c != 0 && !slices.Contains(classes, c) {
				classes = append(classes, c)
			}
		}
		switch slices.Sort(classes); len(classes) {
		case 0:
		case 1:
			classOf[n.ID] = classes[0]
		default:
			key := fmt.Sprint(classes)
			if unions[key] == 0 {
				unions[key] = 1 + n.ID
			}
			classOf[n.ID] = unions[key]
		}
		at, ok := open[classOf[n.ID]]
		if !ok || len(runs[at]) == maxSegment {
			at, runs = len(runs), append(runs, nil)
			open[classOf[n.ID]] = at
		}
		runs[at] = append(runs[at], n)
	}
	return runs
}
