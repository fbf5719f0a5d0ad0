package check

import (
	"github.com/pdrun/pdrun/kernel/internal/syntax"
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
