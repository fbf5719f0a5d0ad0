package check

import (
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
)

// bind declares the target of a binding. Where the name is a shared wire of an outer scope, the binding is a
// write-through: the name reads the cell, and build gives the value that a commit writes there.
func (c *checker) bind(e *env, name syntax.Name, build func() graph.Ref) *declaration {
	if e != c.top {
		return c.declare(e, name, graph.ComputedWire, build)
	}
	if cellType, shared, _ := c.outer(name.Text); shared {
		target := c.source(graph.Outer, name, cellType)
		c.writeTo(target, name, build)
		return c.define(e, name, graph.OuterWire, target.Result())
	}
	c.refuseToHide(name, "a binding in the body of a 'for'")
	return c.declare(e, name, graph.ComputedWire, build)
}

// refuseToHide fails if a declaration that cannot write through, which what describes, has the name of a shared wire
// around the graph. Only const, shared and input, which say that the name is new, may hide a cell.
func (c *checker) refuseToHide(name syntax.Name, what string) {
	if c.sharedAround(name.Text) {
		c.fail(name.Errorf("'%s' is a shared wire of an outer scope, and %s cannot write to it", name.Text, what).
			WithHint("choose another name"))
	}
}

// sharedAround reports whether the closest wire of that name outside this graph is a shared cell.
func (c *checker) sharedAround(name string) bool {
	if c.parent != nil {
		return c.parent.sharedIn(c.around, name)
	}
	_, shared, _ := c.outer(name)
	return shared
}

// sharedIn reports whether a name means a shared cell in e. An extern takes the outer cell of its name.
func (c *checker) sharedIn(e *env, name string) bool {
	if d := e.holding(name).names[name]; d != nil && d.role != graph.OuterWire && d.role != graph.ExternWire {
		return d.role == graph.SharedWire
	}
	return c.sharedAround(name)
}
