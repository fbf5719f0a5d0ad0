package check

import (
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/aggregate"
	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// spanned is the table over whose rows a call would aggregate, or nil if it is an ordinary call. That is the deepest
// one whose columns it names, and one other than e's own or an ancestor if there is any. An aggregate of nothing but
// other aggregates goes over their parents.
func (c *checker) spanned(e *env, x *syntax.Call) *graph.Table {
	if !isAggregate(x) || len(c.tables) == 0 {
		return nil
	}
	if t := c.wholeTable(e, x); t != nil {
		return t.Table
	}
	var named, beneath []*graph.Table
	for queue := []syntax.Expr{x.Args[0].Value}; len(queue) > 0; queue = queue[1:] {
		switch x := queue[0].(type) {
		case *syntax.Name:
			if t, field := c.field(x.Text); t != nil && !c.bindsWire(e, x.Text) {
				named = append(named, levelOf(t, field))
			}
		case *syntax.Call:
			if isAggregate(x) {
				if inner := c.spanned(e, x); inner != nil {
					beneath = append(beneath, inner.Parent)
				}
				continue
			}
		}
		queue = syntax.AppendOperands(queue, queue[0])
	}
	var deepest *graph.Table
	for _, candidates := range [][]*graph.Table{named, beneath} {
		for _, t := range candidates {
			if !e.isWithin(t) && len(t.Lineage()) > len(deepest.Lineage()) {
				deepest = t
			}
		}
		if deepest != nil {
			return deepest
		}
	}
	if named = slices.DeleteFunc(named, func(t *graph.Table) bool { return t == nil }); len(named) > 0 {
		return named[0]
	}
	return nil
}

func isAggregate(x *syntax.Call) bool {
	_, ok := aggregate.Named[x.Text]
	return ok && len(x.Args) == 1
}

// isWithin reports whether e has the bindings of the table, or of one beneath it.
func (e *env) isWithin(t *graph.Table) bool {
	return e.table != nil && slices.Contains(e.table.Lineage(), t)
}

// wholeTable gives the table that a call such as count(lines) names, or nil.
func (c *checker) wholeTable(e *env, x *syntax.Call) *table {
	if name, ok := x.Args[0].Value.(*syntax.Name); ok && x.Text == "count" {
		if d := e.names[name.Text]; !c.bindsWire(e, name.Text) || d != nil && d.state == resolving {
			return c.tables[name.Text]
		}
	}
	return nil
}

// aggregate checks a call of sum, count, min or max over the rows that a table has beneath the row that e stands in.
func (c *checker) aggregate(e *env, x *syntax.Call, over *graph.Table) graph.Ref {
	op, lineage := aggregate.Named[x.Text], over.Lineage()
	first := len(lineage) - 1
	for first > 0 && !slices.Contains(e.inRows, lineage[first-1]) {
		first--
	}
	if first == 0 || e.isWithin(over) {
		err := x.Errorf("'%s' goes over the rows that a 'per' table has for this row, and here '%s' is not such a table", x.Text, over.Name)
		if over.Parent != nil {
			err.Hint = "bind it in the table '" + over.Parent.Name + "', and read that column"
		}
		return c.fail(err)
	}
	levels := lineage[first:]
	var ref graph.Ref
	if t := c.wholeTable(e, x); t != nil {
		ref, op, levels = t.count(x.Pos), aggregate.Total, levels[:len(levels)-1]
	} else {
		inner := *e
		inner.inRows = slices.Concat(e.inRows, levels)
		if ref = c.expr(&inner, x.Args[0].Value).ref; op != aggregate.Count {
			ref = c.asNumber(ref)
		}
	}
	for _, level := range slices.Backward(levels) {
		if ref = c.reduce(op, x.Pos, c.tables[level.Name], ref); op == aggregate.Count {
			op = aggregate.Total
		}
	}
	return ref
}

// reduce aggregates a result over the rows that a table has in one row of its parent.
func (c *checker) reduce(op aggregate.Op, at diag.Pos, t *table, ref graph.Ref) graph.Ref {
	count := t.count(at)
	if valid(ref, count) == nil {
		return graph.Ref{}
	}
	operand, result := op.Types(ref.Type())
	if result == value.None {
		return c.fail(at.Errorf("%w: '%s' cannot take %s", value.ErrTypeMismatch, op, ref.Type()).WithHint("convert it with 'as'"))
	}
	if ref = c.coerce(ref, operand, at); !ref.OK() {
		return ref
	}
	x := &extraction{checker: c, copies: map[*graph.Node]*graph.Node{}}
	index := x.inner.Add(graph.Like(t.Row))
	x.copies[t.Row] = index
	inner := x.copy(ref)
	x.inner.Coordinates = append(x.inner.Coordinates, index)
	decl, err := aggregate.Decl(op, result, aggregate.Expression{Graph: &x.inner, Externs: x.externs, Result: inner}, c.Interpreted)
	if err != nil {
		return c.fail(&diag.Error{Pos: at, Err: err})
	}
	// It is never folded, since the time of a compilation must not depend on the number of rows.
	return c.graph.Add(&graph.Node{
		Decl: decl, Body: decl.Body, Traits: decl.Traits, Types: []value.Type{result}, Wire: c.wire, Pos: at,
		Args: slices.Concat([]graph.Ref{count}, x.coordinates, x.sources),
	}).Result()
}

// extraction copies a cone into a graph of its own. The coordinates and other sources at its foot become arguments.
type extraction struct {
	checker              *checker
	inner                graph.Graph
	copies               map[*graph.Node]*graph.Node
	coordinates, sources []graph.Ref
	externs              []*graph.Node
}

func (x *extraction) copy(ref graph.Ref) graph.Ref {
	from := ref.Node
	if x.copies[from] == nil {
		n := graph.Like(from)
		switch from.Kind {
		case graph.Call, graph.Literal:
		case graph.Coordinate:
			x.coordinates, x.inner.Coordinates = append(x.coordinates, ref), append(x.inner.Coordinates, n)
		default:
			n.Kind, n.Values = graph.Extern, []value.Value{{}}
			x.sources, x.externs = append(x.sources, ref), append(x.externs, n)
		}
		for _, a := range from.Args {
			n.Args = append(n.Args, x.copy(a))
		}
		for _, k := range from.Late {
			n.Late = append(n.Late, x.copy(k))
		}
		x.copies[from] = x.inner.Add(n)
		x.checker.countCopy(n)
	}
	return graph.Ref{Node: x.copies[from], Port: ref.Port}
}
