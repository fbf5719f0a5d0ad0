package kernel

import (
	"cmp"
	"errors"
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/check"
	"github.com/pdrun/pdrun/kernel/internal/closure"
	"github.com/pdrun/pdrun/kernel/internal/cone"
	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/interpreter"
	"github.com/pdrun/pdrun/kernel/internal/native"
	"github.com/pdrun/pdrun/kernel/internal/outside"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Compile checks a program and makes it ready to run. The error joins all the faults found, each with its place.
func Compile(src string, opts ...Option) (*Program, error) {
	c, err := configure(opts)
	if err != nil {
		return nil, err
	}
	stmts, errs := syntax.Parse(&diag.File{Name: c.File, Text: src})
	document := &diag.File{Name: c.stanza.Document.File, Text: c.stanza.Document.Text}
	for _, part := range c.stanza.Parts {
		more, moreErrs := syntax.ParsePart(document, part)
		stmts, errs = append(stmts, more...), append(errs, moreErrs...)
	}
	if len(errs) > 0 {
		return nil, errors.Join(errs...)
	}
	return c.compile(stmts)
}

// Eval evaluates a constant expression, and converts it to a Go type through the adapter catalog.
func Eval[T any](expr string, opts ...Option) (T, error) {
	v, err := evaluate(expr, opts)
	if err != nil {
		var zero T
		return zero, err
	}
	return As[T](v)
}

func evaluate(expr string, opts []Option) (Value, error) {
	c, err := configure(opts)
	if err != nil {
		return Value{}, err
	}
	x, err := syntax.ParseExpr(&diag.File{Name: c.File, Text: expr})
	if err != nil {
		return Value{}, err
	}
	result := syntax.Slot{Name: syntax.Name{Pos: x.Position(), Text: "(expression)"}}
	// An empty input statement keeps free names from becoming coordinates.
	p, err := c.compile([]syntax.Stmt{&syntax.Input{}, &syntax.Binding{Slot: result, Const: true, Value: x}})
	if err != nil {
		return Value{}, err
	}
	in, err := p.start(nil, c.outer)
	if err != nil {
		return Value{}, err
	}
	return in.Pull(result.Text)
}

func (c *config) compile(stmts []syntax.Stmt) (*Program, error) {
	if c.outer != nil {
		c.Outer = outerTypes{c.outer}
		if around := c.outer.Programs(); c.stanza.InheritsWrites && len(around) > 0 {
			c.WritesOf = around[0].graph
		}
	}
	c.Resolve = func(name string) (Type, bool) {
		v, ok, _ := resolved(c.resolve, name) // A bad value fails when the scope starts.
		return cmp.Or(v.Type, value.Dyn), ok
	}
	if c.Outside == nil {
		c.direct = c.inheritedDirect()
		c.Outside = c.direct
	}
	c.noteNumerals()
	checked, warnings, errs := check.Program(stmts, c.Config)
	if len(errs) > 0 {
		return nil, errors.Join(errs...)
	}
	if err := keepOutputs(checked.Graph, c.outputs); err != nil {
		return nil, err
	}
	p, err := c.lower(checked)
	if err == nil {
		p.warnings = warnings
	}
	return p, err
}

// inheritedDirect lets the programs of nested scopes parse a data file once between them.
func (c *config) inheritedDirect() *outside.Record {
	if c.outer != nil {
		for _, p := range c.outer.Programs() {
			if p.direct != nil {
				return p.direct
			}
		}
	}
	return outside.Direct()
}

func (c *config) lower(checked *check.Checked) (*Program, error) {
	g := checked.Graph
	p := &Program{graph: g, strict: c.Strict, resolve: c.resolve, events: c.events, direct: c.direct}
	if c.engine != Interpreter {
		if err := g.Fuse(); err != nil {
			return nil, err
		}
	}
	g.Prune()
	g.Seal()
	p.plan, p.engine = c.plan(g)
	p.index()
	for _, t := range checked.Traversals {
		body, err := c.lower(t.Body)
		if err != nil {
			return nil, err
		}
		p.traversals = append(p.traversals, &Traversal{t, p, body})
	}
	return p, nil
}

// plan lowers a sealed graph for the chosen engine, or for closures where machine code cannot run.
func (c *config) plan(g *graph.Graph) (*cone.Plan, Engine) {
	switch c.engine {
	case Interpreter:
		return interpreter.Lower(g), Interpreter
	case Native:
		if plan, err := native.Lower(g, c.mapper); err == nil {
			return plan, Native
		}
	}
	return closure.Lower(g), Closure
}

func keepOutputs(g *graph.Graph, names []string) error {
	if len(names) == 0 {
		return nil
	}
	kept := map[string]bool{}
	for _, w := range g.Wires {
		kept[w.Name] = w.Role != graph.ComputedWire || isVolatile(w.Ref)
	}
	for _, name := range names {
		if _, ok := kept[name]; !ok {
			return unknownWire(name, g.Columns)
		}
		kept[name] = true
	}
	g.Wires = slices.DeleteFunc(g.Wires, func(w graph.Wire) bool { return !kept[w.Name] })
	g.Columns = slices.DeleteFunc(g.Columns, func(name string) bool { return !kept[name] })
	return nil
}

// outerTypes is an Outer as the checker sees it.
type outerTypes struct{ Outer }

func (o outerTypes) Lookup(name string) (t Type, shared, ok bool) {
	w, owner := o.Outer.Lookup(name)
	return w.Type, owner != nil && w.Kind == Shared, owner != nil
}

func (o outerTypes) Names() []string { return namesOf(o.Programs()...) }

func (o outerTypes) Volatile(name string) bool {
	w, _ := o.Outer.Lookup(name)
	return w.Volatile
}

func (o outerTypes) Definition(name string) graph.Ref {
	if _, p := o.Outer.Lookup(name); p != nil && p.port(name) != nil {
		return p.port(name).ref
	}
	return graph.Ref{}
}
