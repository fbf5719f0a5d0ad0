package link

import (
	"slices"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/internal/core"
	"github.com/pdrun/pdrun/kernel/internal/graph"
)

// OriginsOfSettings gives the origins of a phase's settings and of the length of its cursors.
func OriginsOfSettings(p *kernel.Program) Origins {
	g := (*core.Program)(p).Graph()
	refs := []graph.Ref{g.Cycles}
	for _, hole := range g.Holes {
		refs = append(refs, hole.Ref)
	}
	return origins(g, refs...)
}

// OriginsOfAll gives the origins of all that the program computes.
func OriginsOfAll(p *kernel.Program) Origins {
	g := (*core.Program)(p).Graph()
	refs := make([]graph.Ref, len(g.Nodes))
	for i, n := range g.Nodes {
		refs[i].Node = n
	}
	return origins(g, refs...)
}

// WriteReadsTarget reports whether what the program writes to a shared wire depends on the wire's old value, as a count does.
func WriteReadsTarget(p *kernel.Program, name string) bool {
	isOldValue := func(n *graph.Node) bool {
		return n.Wire == name && (n.Kind == graph.Shared || n.Kind == graph.Outer)
	}
	for _, w := range (*core.Program)(p).Graph().Writes {
		if w.Name == name && slices.ContainsFunc(graph.Cone([]graph.Ref{w.Value}, func(*graph.Node) bool { return true }), isOldValue) {
			return true
		}
	}
	return false
}
