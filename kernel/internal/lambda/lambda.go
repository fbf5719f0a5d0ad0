// Package lambda runs a small graph as a function of named arguments: an expression in a comprehension, or the body
// of a tile's projection.
package lambda

import (
	"slices"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/closure"
	"github.com/pdrun/pdrun/kernel/internal/cone"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/interpreter"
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
	// late are the captured constants and the calls that take them, in dependency order.
	late   []*graph.Node
	result graph.Ref
}

// New makes the function that gives result. The graph's inputs become its parameters. It runs on the closure
// engine unless it is to be interpreted.
func New(g *graph.Graph, result graph.Ref, interpreted bool) (*Func, error) {
	g.Wires = []graph.Wire{{Ref: result}}
	lower := closure.Lower
	if interpreted {
		lower = interpreter.Lower
	} else if err := g.Fuse(); err != nil {
		return nil, err
	}
	g.Prune()
	g.Seal()
	f := &Func{Result: result.Type(), Traits: result.Node.Reaches, plan: lower(g), result: result}
	f.inputs = slices.DeleteFunc(slices.Clone(g.Nodes), func(n *graph.Node) bool { return !n.IsInput() })
	f.late = slices.DeleteFunc(slices.Clone(g.Nodes), func(n *graph.Node) bool { return n.Kind != graph.Captured && n.Late == nil })
	for _, n := range f.inputs {
		f.Params = append(f.Params, Param{n.Wire, n.Types[0]})
	}
	return f, nil
}

// Caller calls a function. It is for one goroutine at a time.
type Caller struct {
	f      *Func
	walker cone.Walker
	late   cone.Late
}

// NewCaller makes a caller.
func (f *Func) NewCaller() *Caller { return &Caller{f: f, walker: f.plan.NewWalker()} }

// Call evaluates the function on arguments of its parameters' types, or None. The result's span is good until the next
// call, or until that of an argument changes.
func (c *Caller) Call(args []value.Value) (value.Value, error) {
	for i, n := range c.f.inputs {
		if v := args[i]; !v.Type.IsWord() || v != c.walker.Get(n.Slot) { // A span may have changed in place.
			c.walker.Write(n, v)
		}
	}
	c.walker.Expire()
	for _, n := range c.f.late {
		if err := c.capture(n); err != nil {
			return value.Value{}, err
		}
	}
	if err := c.walker.Eval(c.f.result.Node); err != nil {
		return value.Value{}, err
	}
	return c.walker.Get(c.f.result.Slot()), nil
}

// capture treats each call as the start of a scope.
func (c *Caller) capture(n *graph.Node) error {
	if n.Late != nil {
		changed, err := c.late.Specialise(n, c.evaluate)
		if c.walker.Late = &c.late; changed {
			c.walker.Stale(n)
		}
		return err
	}
	v, err := cone.Capture(n, c.evaluate)
	if err == nil {
		c.walker.Write(n, v)
	}
	return err
}

func (c *Caller) evaluate(ref graph.Ref) (value.Value, error) {
	err := c.walker.Eval(ref.Node)
	v := c.walker.Get(ref.Slot())
	v.Span = strings.Clone(v.Span) // An argument's span may change in place.
	return v, err
}
