package check

import (
	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/lambda"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Capture is a wire of an enclosing graph whose value a nested one takes.
type Capture struct {
	Name string
	From graph.Ref
}

// nested makes the checker of a graph of its own that stands in e, with an extern for each element.
func (c *checker) nested(e *env, stmts []syntax.Stmt, elements []lambda.Param, at diag.Pos) *checker {
	inner := &checker{session: c.session, parent: c, around: e, wire: c.wire, top: newEnv(newUnit(stmts))}
	inner.top.module, inner.top.caller = e.module, e.caller
	inner.top.unit.outer, inner.top.pragmas = e.unit, c.pragmasOf(stmts, e.pragmas)
	for _, element := range elements {
		name := syntax.Name{Pos: at, Text: element.Name}
		n := inner.source(graph.Extern, name, element.Type)
		n.Values = []value.Value{{}}
		inner.define(inner.top, name, graph.ExternWire, n.Result())
	}
	return inner
}

// inherit reads a wire of the scopes around the graph. A nested graph takes a constant as it is.
func (c *checker) inherit(n *syntax.Name) (ref graph.Ref, ok bool) {
	if ref, ok := c.inline(n); ok {
		return c.truthAsOutside(ref, n.Text), true
	}
	if c.parent == nil {
		t, _, ok := c.outer(n.Text)
		if !ok && c.Resolve != nil && c.top.names[n.Text] == nil {
			t, ok = c.Resolve(n.Text)
		}
		if !ok {
			return ref, false
		}
		source := c.source(graph.Outer, *n, t)
		c.noteConstant(source)
		return c.truthAsOutside(source.Result(), n.Text), true
	}
	if !c.parent.binds(c.around, n.Text) {
		return ref, false
	}
	from := c.parent.name(c.around, n).ref
	if !from.OK() {
		return from, true
	}
	if v, known := from.Literal(); known && !v.IsNone() {
		ref = c.literal(v)
		ref.Node.Digits, ref.Node.Exact = from.Node.Digits, from.Node.Exact
		return chosenNumeral(truthOf(ref, from), from), true
	}
	c.captures = append(c.captures, Capture{n.Text, from})
	source := c.source(graph.Outer, *n, from.Type())
	source.Nullable = from.Node.Nullable
	return chosenNumeral(truthOf(source.Result(), from), from), true
}

// truthAsOutside marks a wire as a truth if the outer scope that declares it does.
func (c *checker) truthAsOutside(ref graph.Ref, name string) graph.Ref {
	if c.Outer != nil && c.Outer.Definition(name).OK() {
		return truthOf(ref, c.Outer.Definition(name))
	}
	return ref
}

// lambda compiles what build checks, as a function of the elements and of the wires of e that it reads. It is nil after
// an error.
func (c *checker) lambda(e *env, elements []lambda.Param, at diag.Pos, build func(inner *checker) graph.Ref) *lambda.Func {
	inner := c.nested(e, nil, elements, at)
	result := build(inner)
	if inner.reportUnfolded(result); !result.OK() {
		return nil
	}
	f, err := lambda.New(&inner.graph, result, c.Interpreted)
	if err != nil {
		c.fail(&diag.Error{Pos: at, Err: err})
	}
	return f
}
