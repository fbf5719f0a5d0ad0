package check

import (
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/library"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// vectorCursors go through the base vectors or the queries of a data set.
var vectorCursors = []string{"vectordata_base", "vectordata_query", "vectordata_source"}

func (c *checker) vectorExtent(call *syntax.Call) graph.Ref {
	return c.onCursorSet(call, "vector_count", "query_count")
}

func (c *checker) cursorVector(s *syntax.Cursor, call *syntax.Call) graph.Ref {
	if !c.cursorWire(s, "extent").OK() {
		return graph.Ref{}
	}
	return c.onCursorSet(call, "vector_at", "query_vector_at", argument{c.cursorWire(s, "ordinal"), s.Pos})
}

// onCursorSet calls one function on a cursor's data set if it goes through the base vectors, and the other for the queries.
func (c *checker) onCursorSet(call *syntax.Call, ofBase, ofQuery string, rest ...argument) graph.Ref {
	facet, want := strings.TrimPrefix(call.Text, "vectordata_"), 2
	if facet == "source" {
		want++
	}
	if len(call.Args) != want {
		return c.fail(call.Errorf("wrong number of inputs for '%s': it takes %d", call.Text, want).
			WithHint(`vectordata_base(set, profile), vectordata_query(set, profile) or vectordata_source(set, profile, "base")`))
	}
	if facet == "source" {
		given := c.expr(c.top, call.Args[2].Value).ref
		if !given.OK() {
			return given
		}
		v, _ := given.Literal()
		facet = v.Span
	}
	decl := library.Lookup(map[string]string{"base": ofBase, "query": ofQuery}[facet])
	if decl == nil {
		return c.fail(call.Args[2].Value.Position().Errorf(`a cursor's facet is "base" or "query"`))
	}
	param := c.signature(decl).Params[0]
	set, profile := c.argument(c.top, call.Args[0].Value, param), c.argument(c.top, call.Args[1].Value, param)
	source := c.builtin("str_concat", call.Pos, set, c.literal(value.OfStr(":")), profile)
	return c.invoke(decl, call.Pos, append([]argument{{source, call.Pos}}, rest...))
}
