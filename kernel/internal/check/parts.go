package check

import (
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
	"github.com/pdrun/pdrun/kernel/link/stanza"
)

// afterReply has the names that only results and the verdict see. They are apart from the program's, so that an op can
// read a name before its reply and bind the same name after it. Each env adds to the one before it.
type afterReply struct {
	details, replies *env
	// verdict has the new values of the shared wires that results write.
	verdict *env
	results []*declaration
	// steps is what the next step of a transaction sees.
	steps *env
	// stepCaptures names the captures that a step takes.
	stepCaptures []string
}

// parts checks the parts of a stanza that declare no wire, once the wires are resolved. It gives what they compute.
func (c *checker) parts(stmts []syntax.Stmt) []graph.Ref {
	if !c.Stanza || c.parent != nil {
		return nil
	}
	within := func(around *env) *env {
		e := newEnv(c.top.unit)
		e.lexical = around
		return e
	}
	after := &afterReply{details: within(c.top), steps: c.top}
	after.replies = within(after.details)
	after.verdict = within(after.replies)
	after.stepCaptures = stepCaptures(stmts)
	var parts []*syntax.Unnamed
	for _, stmt := range stmts {
		if s, ok := stmt.(*syntax.Unnamed); ok {
			if parts = append(parts, s); s.Kind < stanza.StepHole {
				c.declareAfterReply(after, s)
			}
		}
	}
	g, first := &c.graph, len(c.graph.Kept)
	for _, d := range after.results {
		c.wire = d.Text
		g.Results = append(g.Results, c.handle(d.Text, c.resolve(d, d.Pos)))
	}
	for _, d := range after.verdict.order {
		c.wire = d.Text
		c.resolve(d, d.Pos)
	}
	for _, s := range parts {
		if s.Kind >= stanza.StepHole {
			c.stepPart(after, s)
		} else if b, ok := s.Stmt.(*syntax.Binding); ok && s.Kind != stanza.Results {
			c.expressionPart(s.Kind, b, after.verdict)
		}
	}
	if c.wire = ""; len(c.cursors) > 0 {
		c.handle("cycles", c.cycles())
	}
	return slices.Clone(g.Kept[first:])
}

// handle keeps a result that no wire stands for.
func (c *checker) handle(name string, ref graph.Ref) graph.Wire {
	c.graph.Kept = append(c.graph.Kept, ref)
	return graph.Wire{Name: name, Role: graph.ComputedWire, Ref: ref}
}

func (c *checker) expressionPart(kind stanza.Kind, s *syntax.Binding, verdict *env) {
	c.wire, c.inPart = s.Text, true
	switch g := &c.graph; kind {
	case stanza.Condition:
		g.Condition = c.handle(s.Text, c.truth(c.condition(c.top, s.Value), s.Pos))
	case stanza.Verdict:
		g.Verdict = c.handle(s.Text, c.truth(c.condition(verdict, s.Value), s.Pos))
	case stanza.Until:
		g.Until = c.handle(s.Text, c.truth(c.condition(verdict, s.Value), s.Pos))
	case stanza.Reading:
		g.Readings = append(g.Readings, c.handle(s.Text, c.value(verdict, s.Value)))
	case stanza.Delay:
		g.Delay = c.handle(s.Text, c.asNumber(c.value(c.top, s.Value)))
	default:
		ref := c.value(c.top, s.Value)
		if c.WritesOf == nil { // It is in a setting of a phase.
			c.refuseControl(ref, s.Pos, s.Text)
		}
		g.Holes = append(g.Holes, c.handle(s.Text, ref))
	}
	c.inPart = false
}

func (c *checker) declareAfterReply(after *afterReply, s *syntax.Unnamed) {
	e := after.replies
	switch stmt := s.Stmt.(type) {
	case *syntax.Extern:
		if s.Kind == stanza.Detail && c.binds(c.top, stmt.Text) {
			return
		} else if s.Kind == stanza.Detail {
			e = after.details
		}
		switch {
		case s.Kind == stanza.Capture && slices.Contains(after.stepCaptures, stmt.Text) && c.isShared(stmt.Text):
			c.writeIfShared(c.skippableCapture(e, stmt))
		case s.Kind == stanza.Capture:
			c.writeIfShared(c.define(e, stmt.Name, graph.ExternWire, c.reply(stmt, &c.graph.Taken)))
		default: // Only a part that is read gets a handle, so the host can skip the others.
			c.declare(e, stmt.Name, graph.ExternWire, func() graph.Ref { return c.reply(stmt, &c.graph.Replies) })
		}
	case *syntax.Binding:
		if s.Kind != stanza.Results {
			return
		}
		build := func() graph.Ref { return c.boundValue(e, stmt.Value) }
		if c.isShared(stmt.Text) {
			c.writeIfShared(c.declare(after.verdict, stmt.Name, graph.ComputedWire, build))
		} else {
			after.results = append(after.results, c.declare(e, stmt.Name, graph.ComputedWire, build))
		}
	case *syntax.Unpack:
		for i, build := range c.unpacked(e, stmt) {
			if target := stmt.Targets[i]; c.isShared(target.Text) {
				c.writeIfShared(c.declare(after.verdict, target, graph.ComputedWire, build))
			} else {
				after.results = append(after.results, c.declare(e, target, graph.ComputedWire, build))
			}
		}
	default:
		c.fail(s.Errorf("a result can only bind names, as in 'total := total + count'"))
	}
}

// reply is the extern for a part of the reply.
func (c *checker) reply(s *syntax.Extern, handles *[]graph.Wire) graph.Ref {
	n := c.graph.Add(&graph.Node{
		Kind: graph.Extern, Private: true, Types: []value.Type{s.Type}, Values: []value.Value{{}}, Wire: s.Text, Pos: s.Pos,
	})
	*handles = append(*handles, c.handle(s.Text, n.Result()))
	return n.Result()
}

// ownCell is the program's own shared wire of a name, or nil.
func (c *checker) ownCell(name string) *graph.Node {
	if d := c.top.names[name]; d != nil && d.role == graph.SharedWire {
		return d.ref.Node
	}
	return nil
}

func (c *checker) isShared(name string) bool {
	_, shared, _ := c.outer(name)
	return shared || c.ownCell(name) != nil
}

// writeIfShared makes a capture or a result a write-through, if it is named after a shared cell.
func (c *checker) writeIfShared(d *declaration) {
	cell := c.ownCell(d.Text)
	if t, shared, _ := c.outer(d.Text); cell == nil && shared {
		cell = c.source(graph.Outer, d.Name, t)
	}
	if cell != nil {
		c.writeTo(cell, d.Name, func() graph.Ref { return c.resolve(d, d.Pos) })
	}
}
