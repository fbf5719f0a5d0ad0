package check

import (
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
	"github.com/pdrun/pdrun/kernel/link/stanza"
)

// declareAfterReply puts a statement in an env of its own, so that an op can read a name before its reply and bind the
// same name after it.
func (c *checker) declareAfterReply(s *syntax.AfterReply) {
	if c.replies == nil {
		c.replies = newEnv(c.top.unit)
		c.replies.lexical = c.top
		c.verdict = newEnv(c.top.unit)
		c.verdict.lexical = c.replies
	}
	e := c.replies
	export := func(name syntax.Name, prefix string, role graph.Role, d *declaration) {
		name.Text = prefix + name.Text
		c.declare(c.top, name, role, func() graph.Ref { return c.resolve(d, d.Pos) })
	}
	switch stmt := s.Stmt.(type) {
	case *syntax.Extern:
		delete(e.names, stmt.Text) // A capture may be called count.
		export(stmt.Name, stanza.ReplyPrefix, graph.ExternWire, c.declare(e, stmt.Name, graph.ExternWire, func() graph.Ref {
			n := c.source(graph.Extern, syntax.Name{Pos: stmt.Pos, Text: stanza.ReplyPrefix + stmt.Text}, stmt.Type)
			n.Values, n.Private = []value.Value{{}}, true
			return n.Result()
		}))
	case *syntax.Binding:
		if s.Kind == stanza.Verdict {
			c.declare(c.top, stmt.Name, graph.ComputedWire, func() graph.Ref { return c.value(c.verdict, stmt.Value) })
		} else if cellType, shared, _ := c.outer(stmt.Text); shared {
			delete(c.verdict.names, stmt.Text) // The write reports a duplicate.
			d := c.declare(c.verdict, stmt.Name, graph.ComputedWire, func() graph.Ref { return c.value(e, stmt.Value) })
			c.writeThrough(stmt, cellType, func() graph.Ref { return c.resolve(d, d.Pos) })
		} else {
			export(stmt.Name, stanza.ResultPrefix, graph.ComputedWire,
				c.declare(e, stmt.Name, graph.ComputedWire, func() graph.Ref { return c.value(e, stmt.Value) }))
		}
	case *syntax.Unpack:
		c.declareUnpack(e, stmt)
		for _, target := range stmt.Targets {
			export(target, stanza.ResultPrefix, graph.ComputedWire, e.names[target.Text])
		}
	}
}
