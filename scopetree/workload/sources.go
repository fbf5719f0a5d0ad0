package workload

import (
	"regexp"
	"slices"
)

var wholeSource = regexp.MustCompile(`\sin\s+\{([A-Za-z_]\w*)\}`)

// checkSources refuses "x in {name}" if no scope around it mentions the name. Polydat would take that source to be empty,
// and the run would pass without sending an op.
func (l *loader) checkSources(n *Node, outer []string) {
	if len(n.Children) == 0 {
		return
	}
	names := slices.Concat(outer, word.FindAllString(n.bindings.Value, -1), n.binds())
	for _, m := range wholeSource.FindAllStringSubmatch(n.ForEach.Value, -1) {
		if !slices.Contains(names, m[1]) {
			l.failAt(n.ForEach.Offset, "unresolved placeholder {%s}: no param or outer wire has that name%s", m[1], nearest(m[1], names))
		}
	}
	for _, child := range n.Children {
		l.checkSources(child, names)
	}
}
