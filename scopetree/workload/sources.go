package workload

import (
	"slices"
	"strings"

	"github.com/pdrun/pdrun/kernel/link/stanza/outline"
)

// checkSources refuses "x in {name}" if no scope around it has the name. Polydat would take that source to be empty, and
// the run would pass without sending an op.
func (l *loader) checkSources(n *Node, outer []string) {
	if len(n.Children) == 0 || l.unsure {
		return
	}
	names := slices.Concat(outer, l.outlineOf(n.bindings.Value).Names(), n.binds())
	for _, c := range outline.OfSweep(n.ForEach.Value).Clauses {
		name := strings.Trim(c.Source, "{}")
		owner, _, _ := strings.Cut(name, "__")
		if namedHole.FindString(c.Source) == c.Source && name != "" && !slices.Contains(names, name) && !slices.Contains(names, owner) {
			l.failAt(n.ForEach.Offset, "unresolved placeholder {%s}: no param or outer wire has that name%s", name, nearest(name, names))
		}
	}
	for _, child := range n.Children {
		l.checkSources(child, names)
	}
}
