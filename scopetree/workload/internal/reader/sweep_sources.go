package reader

import (
	"slices"
	"strings"

	"github.com/pdrun/pdrun/kernel/link/stanza/outline"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// checkSources refuses "x in {name}" if no scope around it has the name. Polydat would take that source to be empty, and
// the run would pass without sending an op.
func (r *reader) checkSources(n *plan.Node, outer []string) {
	if len(n.Children) == 0 || r.unparsed {
		return
	}
	names := slices.Concat(outer, r.outlineOf(n.Bindings.Value).Names(), boundBy(n))
	for _, c := range outline.OfSweep(n.ForEach.Value).Clauses {
		name := strings.Trim(c.Source, "{}")
		owner, _, _ := strings.Cut(name, "__")
		if namedHole.FindString(c.Source) == c.Source && name != "" && !slices.Contains(names, name) && !slices.Contains(names, owner) {
			r.failUnlessHosted(n.ForEach.Offset, "unresolved placeholder {%s}: no param or outer wire has that name%s", name, nearest(name, names))
		}
	}
	for _, child := range n.Children {
		r.checkSources(child, names)
	}
}
