package core

import (
	"github.com/pdrun/pdrun/kernel/internal/explain"
	"github.com/pdrun/pdrun/kernel/internal/native"
)

// View is the program as package explain needs it. The mapper tells whether machine code could run here.
func (p *Program) View(mapper native.Mapper) *explain.View {
	v := explain.New(p.graph, p.engine.String(), p.engine != Interpreter)
	switch p.engine {
	case Native:
		v.Reasons = native.Reasons(p.graph)
	case Closure:
		v.NoNative = native.Probe(mapper)
	}
	for _, t := range p.traversals {
		body := t.body.View(mapper)
		body.SetActivations(t.across.obstacle, t.across.differs)
		v.Traversals = append(v.Traversals, explain.Traversal{Head: t.String(), Reads: OuterRefs(t), Body: body})
	}
	return v
}
