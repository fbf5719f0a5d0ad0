package link

import (
	"slices"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/internal/core"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/graph"
)

// Origins says what a value is made from. Unlike [Instance.Sources], it looks through consts and first values.
type Origins struct {
	// Wires names the wires on the way, of the program and of the scopes around it.
	Wires []string
	// Environment says that an environment variable is read on the way.
	Environment bool
	// Volatile names the volatile functions on the way.
	Volatile []string
}

// OriginsOf gives the origins of a wire of the program. Those of a shared wire are the origins of its first value.
func OriginsOf(p *kernel.Program, name string) Origins {
	g := (*core.Program)(p).Graph()
	if i := slices.IndexFunc(g.Wires, func(w graph.Wire) bool { return w.Name == name }); i >= 0 {
		return origins(g, g.Wires[i].Ref)
	}
	return Origins{}
}

// OriginsOfWrites gives the origins of what the program writes through, by the name of each shared wire.
func OriginsOfWrites(p *kernel.Program) (all map[string]Origins) {
	g := (*core.Program)(p).Graph()
	for _, w := range g.Writes {
		if !w.Control {
			core.Put(&all, w.Name, origins(g, w.Value))
		}
	}
	return all
}

func origins(g *graph.Graph, refs ...graph.Ref) (o Origins) {
	seen := map[*graph.Node]bool{nil: true}
	for queue := refs; len(queue) > 0; queue = queue[1:] {
		n := queue[0].Node
		if seen[n] {
			continue
		}
		seen[n], queue = true, append(queue, slices.Concat(n.Args, n.Late, n.FoldedFrom, []graph.Ref{n.Init})...)
		o.Environment = o.Environment || n.Decl != nil && (n.Decl.Name == "env" || n.Decl.Name == "env_or")
		if n.Decl != nil && n.Decl.Traits&fn.Volatile != 0 && n.Decl.Traits&fn.ReadsControl == 0 {
			o.Volatile = append(o.Volatile, n.Decl.Name)
		}
		if n.Wire != "" && !n.Unnamed {
			o.Wires = append(o.Wires, n.Wire)
		}
	}
	for _, w := range g.Wires { // A literal, or a second name for a wire, has no node that bears its name.
		if w.Ref.OK() && seen[w.Ref.Node] {
			o.Wires = append(o.Wires, w.Name)
		}
	}
	slices.Sort(o.Wires)
	o.Wires = slices.Compact(o.Wires)
	return o
}
