// Package lambda runs a small graph as a function of named arguments: an expression in a comprehension, or the body
// of a tile's projection.
package lambda

import (
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/closure"
	"github.com/pdrun/pdrun/kernel/internal/cone"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Param is a named, typed argument.
type Param struct {
	Name string
	Type value.Type
}

// Func is a compiled expression. It is immutable.
type Func struct {
	// Params are the elements and wires that the expression reads.
	Params []Param
	Result value.Type
	// Traits are those found in the expression.
	Traits fn.Traits

	plan   *cone.Plan
	inputs []*graph.Node
	result graph.Ref
}

// New makes the function that gives result. The graph's inputs become its parameters.
func New(g *graph.Graph, result graph.Ref) (*Func, error) {
	g.Wires = []graph.Wire{{Ref: result}}
	if err := g.Fuse(); err != nil {
		return nil, err
	}
	g.Prune()
	g.Seal()
	f := &Func{Result: result.Type(), Traits: result.Node.Reaches, plan: closure.Lower(g), result: result}
	f.inputs = slices.DeleteFunc(slices.Clone(g.Nodes), func(n *graph.Node) bool { return !n.IsInput() })
	for _, n := range f.inputs {
		f.Params = append(f.Params, Param{n.Wire, n.Types[0]})
	}
	return f, nil
}

// Caller calls a function. It is for one goroutine at a time.
type Caller struct {
	f      *Func
	walker cone.Walker
}

// NewCaller makes a caller.
func (f *Func) NewCaller() *Caller { return &Caller{f, f.plan.NewWalker()} }

// Call evaluates the function on arguments of its parameters' types, or None. The result's span is good until the next
// call, or until that of an argument changes.
func (c *Caller) Call(args []value.Value) (value.Value, error) {
	for i, n := range c.f.inputs {
		if v := args[i]; !v.Type.IsWord() || v != c.walker.Get(n.Slot) { // A span may have changed in place.
			c.walker.Write(n, v)
		}
	}
	c.walker.Expire()
	if err := c.walker.Eval(c.f.result.Node); err != nil {
		return value.Value{}, err
	}
	return c.walker.Get(c.f.result.Slot()), nil
}
