package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// inline copies an outer wire's cone into this graph if it differs from op to op. The sources at its foot are then read
// from the scope that declared the wire, by keys that nothing can shadow.
func (c *checker) inline(n *syntax.Name) (graph.Ref, bool) {
	if !c.Stanza || c.Outer == nil || c.parent != nil {
		return graph.Ref{}, false
	}
	ref := c.Outer.Definition(n.Text)
	switch {
	case ref.OK() && ref.Node.PerOp:
		return c.copyCone(ref), true
	case !ref.OK() && slices.Contains(c.Captures, n.Text):
		return c.capture(&graph.Node{Wire: n.Text, Pos: n.Pos, Types: []value.Type{value.Dyn}, Values: []value.Value{{}}}).Result(), true
	default:
		return graph.Ref{}, false
	}
}

// noteConstant gives an outer wire its value if that is a literal, as a workload's params are, so that a sweep over one
// can spell the names of others.
func (c *checker) noteConstant(n *graph.Node) {
	if v, ok := c.outerConstant(n.Wire); ok {
		n.Values = []value.Value{v}
	}
}

// outerConstant gives the value of an outer wire that is a literal.
func (c *checker) outerConstant(name string) (value.Value, bool) {
	if !c.Stanza || c.Outer == nil {
		return value.Value{}, false
	}
	from := c.Outer.Definition(name)
	if from.OK() && from.Node.Kind == graph.Captured && from.Node.Init.Node.Kind == graph.Outer { // A const that only names another.
		from = from.Node.Init
	}
	if from.OK() && (from.Node.Kind == graph.Literal || from.Node.Kind == graph.Outer) && len(from.Node.Values) > from.Port {
		return from.Node.Values[from.Port], true
	}
	return value.Value{}, false
}

func (c *checker) copyCone(ref graph.Ref) graph.Ref {
	from := ref.Node
	if c.copies[from] == nil {
		c.copies[from] = c.copyNode(from)
	}
	return graph.Ref{Node: c.copies[from], Port: ref.Port}
}

func (c *checker) copyNode(from *graph.Node) *graph.Node {
	switch {
	case from.Kind == graph.Coordinate:
		return c.cycle()
	case from.Private:
		return c.capture(from)
	case from.Export != "":
		n := c.graph.Add(&graph.Node{
			Kind: graph.Outer, Types: from.Types, Wire: from.Wire, Export: from.Export, Imported: true, Pos: from.Pos,
			Numeral: numeralOf(from.Result()), Truth: from.Truth,
		})
		n.Nullable = from.Nullable
		return n
	}
	n := graph.Like(from)
	for _, a := range from.Args {
		n.Args = append(n.Args, c.copyCone(a))
	}
	for _, k := range from.Late {
		n.Late = append(n.Late, c.copyCone(k))
	}
	return c.graph.Add(n)
}

// cycle is a coordinate. In a stanza they all hold the cycle.
func (c *checker) cycle() *graph.Node {
	if len(c.graph.Coordinates) == 0 {
		c.graph.Coordinates = append(c.graph.Coordinates, c.source(graph.Coordinate, syntax.Name{Text: "cycle"}, value.U64))
	}
	return c.graph.Coordinates[0]
}

// capture is this graph's own extern for a captured name, made after the given one if it has none yet.
func (c *checker) capture(like *graph.Node) *graph.Node {
	i := slices.IndexFunc(c.privates, func(n *graph.Node) bool { return n.Wire == like.Wire })
	if i >= 0 {
		return cmp.Or(c.coerce(c.privates[i].Result(), like.Types[0], like.Pos).Node, c.privates[i])
	}
	n := c.graph.Add(&graph.Node{Kind: graph.Extern, Private: true, Types: like.Types, Wire: like.Wire, Pos: like.Pos, Values: like.Values})
	c.privates = append(c.privates, n)
	return n
}

// isCapture reports whether an extern of that name is each state's own.
func (c *checker) isCapture(name string) bool {
	_, shared, _ := c.outer(name)
	return c.Stanza && c.parent == nil && !shared && slices.Contains(c.Captures, name)
}

func (c *checker) inheritWrites() {
	if c.WritesOf == nil || c.parent != nil {
		return
	}
	for _, w := range c.WritesOf.Writes {
		if !slices.ContainsFunc(c.graph.Writes, func(own graph.Write) bool { return own.Name == w.Name }) {
			c.graph.Writes = append(c.graph.Writes, graph.Write{
				Name: w.Name, Target: c.copyCone(w.Target.Result()).Node, Value: c.copyCone(w.Value), Inherited: true, Control: w.Control,
			})
		}
	}
}

// exportSources lets inner scopes read the sources of what they inline, and the host write the captures.
func (c *checker) exportSources() {
	if !c.Stanza || c.parent != nil {
		return
	}
	c.markNumerals()
	for _, n := range c.privates {
		c.graph.Captures = append(c.graph.Captures, c.handle(n.Wire, n.Result()))
	}
	if c.WritesOf != nil { // No scope lies beneath an op.
		return
	}
	for i, n := range c.graph.Nodes {
		if n.Private || n.Imported || !n.IsInput() && n.Kind != graph.Captured {
			continue
		}
		export := c.handle(n.Wire, n.Result())
		if export.Role = graph.OuterWire; n.Kind == graph.Captured {
			export.Role = graph.ConstWire
		}
		n.Export = fmt.Sprintf("%s@%d/%d", n.Wire, c.Depth, i)
		c.graph.Exports = append(c.graph.Exports, export)
	}
}

func (c *checker) isInherited(name string) bool {
	return c.parent == nil && slices.Contains(c.Inherited, name)
}

// outerStart gives the outer wire that takes the place of a shared wire's start value, as the type of its cell.
func (c *checker) outerStart(s *syntax.Binding, cellType value.Type) graph.Ref {
	ref, ok := c.inherit(&s.Name)
	if !ok {
		return c.fail(s.Errorf("%w: '%s'", ErrUnknownWire, s.Text))
	}
	switch ref = c.numberFor(ref, cellType); {
	case !ref.OK() || cellType == value.Dyn:
		return ref
	case (ref.Type().IsFloat() || ref.Type().Scale() > 0) && cellType.IsInteger():
		return c.fail(s.Errorf("the value given for shared '%s': %w", s.Text, mismatch(ref.Type(), cellType)))
	default:
		return c.coerce(ref, cellType, s.Pos)
	}
}
