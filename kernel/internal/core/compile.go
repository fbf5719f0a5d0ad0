package core

import (
	"cmp"
	"errors"
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/check"
	"github.com/pdrun/pdrun/kernel/internal/closure"
	"github.com/pdrun/pdrun/kernel/internal/cone"
	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/external"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/interpreter"
	"github.com/pdrun/pdrun/kernel/internal/native"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Compile checks a program and makes it ready to run. The error joins all the faults found, each with its place.
func (c *Config) Compile(src string) (*Program, error) {
	stmts, errs := syntax.Parse(&diag.File{Name: c.File, Text: src})
	document := new(diag.File(c.Workload.Document))
	for _, part := range c.Workload.Parts {
		more, moreErrs := syntax.ParsePart(document, part)
		stmts, errs = append(stmts, more...), append(errs, moreErrs...)
	}
	for _, t := range c.Workload.Tables {
		table, moreErrs := syntax.ParseTable(document, t)
		stmts, errs = append(stmts, table), append(errs, moreErrs...)
	}
	if len(errs) > 0 {
		return nil, errors.Join(errs...)
	}
	return c.compile(stmts)
}

// Eval evaluates a constant expression.
func (c *Config) Eval(expr string) (value.Value, error) {
	x, err := syntax.ParseExpr(&diag.File{Name: c.File, Text: expr})
	if err != nil {
		return value.Value{}, err
	}
	result := syntax.Slot{Name: syntax.Name{Pos: x.Position(), Text: "(expression)"}}
	// An empty input statement keeps free names from becoming coordinates.
	p, err := c.compile([]syntax.Stmt{&syntax.Input{}, &syntax.Binding{Slot: result, Const: true, Value: x}})
	if err != nil {
		return value.Value{}, err
	}
	in, err := p.Start(nil, c.Scopes, nil)
	if err != nil {
		return value.Value{}, err
	}
	return in.Pull(result.Text)
}

func (c *Config) compile(stmts []syntax.Stmt) (*Program, error) {
	if c.Table, c.Tables = c.Workload.Table, nil; c.Scopes != nil {
		c.Outer = outerTypes{c.Scopes}
		for _, p := range c.Scopes.Programs() {
			c.Tables = append(c.Tables, p.graph.Tables...)
		}
		if around := c.Scopes.Programs(); c.Workload.InheritsWrites && len(around) > 0 {
			c.WritesOf = around[0].graph
		}
	}
	c.Resolve = func(name string) (value.Type, bool) {
		v, ok, _ := c.Resolver.resolve(name) // A bad value fails when the scope starts.
		return cmp.Or(v.Type, value.Dyn), ok
	}
	if c.External == nil {
		c.direct = c.inheritedDirect()
		c.External = c.direct
	}
	c.noteNumerals()
	c.Interpreted, c.Controls = c.Engine == Interpreter, c.Workload.Controls
	checked, warnings, errs := check.Program(stmts, c.Config)
	if len(errs) > 0 {
		return nil, errors.Join(errs...)
	}
	dropped, err := c.keepOutputs(checked.Graph)
	if err != nil {
		return nil, err
	}
	p, err := c.lower(checked)
	if err == nil {
		p.warnings, p.outer, p.dropped = warnings, c.Scopes, dropped
		p.planAcross(nil)
	}
	return p, err
}

// inheritedDirect lets the programs of nested scopes parse a data file once between them.
func (c *Config) inheritedDirect() *external.Record {
	if c.Scopes != nil {
		for _, p := range c.Scopes.Programs() {
			if p.direct != nil {
				return p.direct
			}
		}
	}
	return external.Direct()
}

func (c *Config) lower(checked *check.Checked) (*Program, error) {
	g := checked.Graph
	p := &Program{graph: g, strict: c.Strict, resolver: c.Resolver, events: c.Events, direct: c.direct}
	if c.Engine != Interpreter {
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
		p.traversals = append(p.traversals, &Traversal{checked: t, owner: p, body: body})
	}
	return p, nil
}

// plan lowers a sealed graph for the chosen engine, or for closures where machine code cannot run.
func (c *Config) plan(g *graph.Graph) (*cone.Plan, Engine) {
	switch c.Engine {
	case Interpreter:
		return interpreter.Lower(g), Interpreter
	case Native:
		if plan, err := native.Lower(g, c.Mapper); err == nil {
			return plan, Native
		}
	}
	return closure.Lower(g), Closure
}

// keepOutputs drops the ordinary bindings that were not asked for, and gives their names. One that shadows an outer wire
// or a name of the resolver stays a wire, since inner scopes must see it in place of that one.
func (c *Config) keepOutputs(g *graph.Graph) (dropped map[string]bool, _ error) {
	if len(c.Outputs) == 0 {
		return dropped, nil
	}
	wanted := map[string]bool{}
	for _, w := range g.Wires {
		wanted[w.Name] = w.Role != graph.ComputedWire || isVolatile(w.Ref)
	}
	for _, name := range c.Outputs {
		if _, ok := wanted[name]; !ok && !c.bindsOutside(name) {
			return nil, unknownWire(name, g.Columns)
		}
		wanted[name] = true
	}
	for _, w := range g.Wires {
		if !wanted[w.Name] && !c.bindsOutside(w.Name) {
			Put(&dropped, w.Name, true)
		}
	}
	g.Wires = slices.DeleteFunc(g.Wires, func(w graph.Wire) bool { return dropped[w.Name] })
	g.Columns = slices.DeleteFunc(g.Columns, func(name string) bool { return !wanted[name] })
	return dropped, nil
}

func (c *Config) bindsOutside(name string) bool {
	if _, ok := outerWire(c.Scopes, name); ok {
		return true
	}
	_, ok := c.Resolve(name)
	return ok
}

// outerTypes is an Outer as the checker sees it.
type outerTypes struct{ Outer }

func (o outerTypes) Lookup(name string) (t value.Type, shared, ok bool) {
	w, owner := o.Outer.Lookup(name)
	return w.Type, owner != nil && w.Kind == graph.SharedWire, owner != nil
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

func (o outerTypes) Param(name string) (ref graph.Ref, hidden bool) {
	for _, p := range o.Programs() {
		switch port := p.port(name); {
		case port == nil:
			hidden = hidden || p.Dropped(name)
		case port.Kind == graph.ComputedWire || port.Kind == graph.CoordinateWire || port.ref.Node.Private:
			hidden = true
		case port.Kind != graph.OuterWire:
			return port.ref, hidden
		}
	}
	return graph.Ref{}, hidden
}
