package check

import (
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
	"github.com/pdrun/pdrun/kernel/link/stanza"
)

// stepPart checks a part of a transaction's step. They come in the order in which they are evaluated.
func (c *checker) stepPart(after *afterReply, s *syntax.Unnamed) {
	showing := func(names ...string) *env {
		e := newEnv(c.top.unit)
		e.lexical = after.steps
		for _, name := range names {
			e.names[name] = after.replies.names[name]
		}
		return e
	}
	b, ok := s.Stmt.(*syntax.Binding)
	if !ok {
		// The cell is written only after the commit, so later steps read the capture in its place.
		if name := s.Stmt.(*syntax.Extern).Text; c.isShared(name) {
			after.steps = showing(name)
		}
		return
	}
	c.wire, c.inPart = b.Text, true
	switch g := &c.graph; s.Kind {
	case stanza.StepHole:
		g.Steps = append(g.Steps, c.handle(b.Text, c.value(after.steps, b.Value)))
	case stanza.StepCondition:
		g.Steps = append(g.Steps, c.handle(b.Text, c.truth(c.condition(after.steps, b.Value), b.Pos)))
	default:
		g.Steps = append(g.Steps, c.handle(b.Text, c.truth(c.condition(showing("body", "count", "ok"), b.Value), b.Pos)))
	}
	c.inPart = false
}

func stepCaptures(stmts []syntax.Stmt) (names []string) {
	for _, stmt := range stmts {
		if s, ok := stmt.(*syntax.Unnamed); ok && s.Kind == stanza.StepCapture {
			names = append(names, s.Stmt.(*syntax.Extern).Text)
		}
	}
	return names
}

// skippableCapture declares a step's capture of a shared wire, which is the cell's own value until the step has run.
// A commit reads the cell afresh, so a skipped step undoes no write of another fiber.
func (c *checker) skippableCapture(e *env, s *syntax.Extern) *declaration {
	flag := *s
	flag.Text, flag.Type = stanza.SkipOf(s.Text), value.U64
	skip, taken := c.reply(&flag, &c.graph.Replies), c.reply(s, &c.graph.Taken)
	return c.declare(e, s.Name, graph.ComputedWire, func() graph.Ref {
		cell := c.value(c.top, &s.Name)
		if !cell.OK() {
			return cell
		}
		args, choice := newEnv(c.top.unit), &syntax.Call{Name: syntax.Name{Pos: s.Pos, Text: "if"}}
		for i, ref := range []graph.Ref{skip, c.coerce(cell, value.Dyn, s.Pos), taken} {
			name := syntax.Name{Pos: s.Pos, Text: []string{"skip", "cell", "taken"}[i]}
			c.define(args, name, graph.ComputedWire, ref)
			choice.Args = append(choice.Args, syntax.Arg{Value: &name})
		}
		return c.value(args, choice)
	})
}
