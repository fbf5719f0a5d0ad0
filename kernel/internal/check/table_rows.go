package check

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/adapt"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// maxCopied is the limit on the calls that are copied for the rows of tables. Each column that reads two rows of
// another can double them.
const maxCopied = 250_000

// row is one row of a table within a graph. All the columns that are read there share their common nodes.
type row struct {
	// above is the row of the parent table, if that was given too.
	above *row
	// number is the row's number, once it is known to be in range.
	number graph.Ref
	// copies has what stands for each of the table's nodes here.
	copies map[*graph.Node]graph.Ref
}

// rowOf identifies a row by the result that was given for its number.
type rowOf struct {
	above  *row
	table  *graph.Table
	number graph.Ref
}

func newRow(above *row) *row { return &row{above: above, copies: map[*graph.Node]graph.Ref{}} }

// inRow gives a result of a table's in one row. A coordinate that the row does not replace stays.
func (c *checker) inRow(t *table, r *row, ref graph.Ref) graph.Ref {
	from := ref.Node
	switch {
	case !ref.OK(), !from.Varies && t.owner == c:
		return ref
	case !from.Varies && c.parent == nil:
		return c.copyCone(ref)
	case !from.Varies && from.Kind != graph.Call:
		return c.captureOfTable(t, ref)
	}
	for known := r; known != nil; known = known.above {
		if to, ok := known.copies[from]; ok {
			return graph.Ref{Node: to.Node, Port: to.Port + ref.Port}
		}
	}
	n := graph.Like(from)
	for _, a := range from.Args {
		n.Args = append(n.Args, c.inRow(t, r, a))
	}
	for _, k := range from.Late {
		n.Late = append(n.Late, c.inRow(t, r, k))
	}
	if t.owner == c && slices.Equal(n.Args, from.Args) {
		n = from
	} else {
		c.countCopy(c.graph.Add(n))
	}
	r.copies[from] = n.Result()
	return graph.Ref{Node: n, Port: ref.Port}
}

func (c *checker) countCopy(n *graph.Node) {
	if c.copied++; c.copied > maxCopied {
		c.refuse(n.Pos, "calls, with the columns that it reads in other rows expanded", maxCopied)
	}
}

// captureOfTable brings a source of a table's into a nested graph, by a name that no source can spell.
func (c *checker) captureOfTable(t *table, ref graph.Ref) graph.Ref {
	if c.tableSources[ref] == "" {
		c.tableSources[ref] = fmt.Sprintf("(table source %d)", len(c.tableSources))
	}
	name := syntax.Name{Pos: ref.Node.Pos, Text: c.tableSources[ref]}
	if c.around.names[name.Text] == nil {
		c.around.names[name.Text] = &declaration{
			Name: name, env: c.around, owner: c.parent, role: graph.ComputedWire,
			state: resolved, operand: operand{ref: c.parent.inRow(t, nil, ref)},
		}
	}
	return c.name(c.top, &name).ref
}

// levelOf is the table in one of whose rows a field has one value. It is nil for the count of a top table.
func levelOf(t *table, field string) *graph.Table {
	if field == rowsName {
		return t.Parent
	}
	return t.Table
}

// fieldName checks a field with no row given: the count of a top table, or a field in a row that e stands in.
func (c *checker) fieldName(e *env, n *syntax.Name, t *table, field string) graph.Ref {
	switch level := levelOf(t, field); {
	case field == rowsName && slices.Contains(e.inRows, t.Table) && t.wires[rowsName] != nil:
		return c.fail(n.Errorf("'%s.rows' could be the number of rows, or the column", t.Name).
			WithHint("give the binding another name; a map under 'columns' can still call it rows"))
	case level == nil:
		return c.inRow(t, newRow(nil), t.count(n.Pos))
	case !slices.Contains(e.inRows, level):
		hint := "say which, as in " + callOf(t, field, level)
		if e.table != nil && slices.Contains(level.Lineage(), e.table.Table) {
			hint += fmt.Sprintf("; or take them all, as in sum(%s.%s)", t.Name, field)
		}
		return c.fail(n.Errorf("'%s.%s' needs a row of '%s'", t.Name, field, level.Name).WithHint(hint))
	case field == rowsName:
		return t.count(n.Pos)
	default:
		return c.wireOf(t, field, n.Pos)
	}
}

// callOf shows how a field is called.
func callOf(t *table, field string, level *graph.Table) string {
	var rows []string
	for _, ancestor := range level.Lineage() {
		rows = append(rows, "row of "+ancestor.Name)
	}
	return fmt.Sprintf("%s.%s(%s)", t.Name, field, strings.Join(rows, ", "))
}

// fieldCall checks a field in the row that the arguments give. The rows of ancestors that e stands in may be left out.
func (c *checker) fieldCall(e *env, x *syntax.Call, t *table, field string) graph.Ref {
	var ref graph.Ref
	lineage := t.Lineage()
	if field == rowsName && len(x.Args) < len(lineage) {
		lineage, ref = lineage[:len(lineage)-1], t.count(x.Pos)
	} else if ref = c.wireOf(t, field, x.Pos); !ref.OK() {
		return ref
	}
	omitted := len(lineage) - len(x.Args)
	if len(lineage) > 0 && len(x.Args) == 0 || omitted < 0 || omitted > 0 && !slices.Contains(e.inRows, lineage[omitted-1]) {
		return c.fail(x.Errorf("wrong number of inputs for '%s.%s': it takes %d", t.Name, field, len(lineage)).
			WithHint(callOf(t, field, lineage[len(lineage)-1])))
	}
	var r *row
	for i, a := range x.Args {
		if r = c.rowAt(e, r, c.tables[lineage[omitted+i].Name], a.Value); r == nil {
			return graph.Ref{}
		}
	}
	if r == nil {
		return c.inRow(t, newRow(nil), ref)
	}
	for ref = c.inRow(t, r, ref); r != nil && ref.OK(); r = r.above {
		ref = likeArm(c.node(inRange, x.Pos, []graph.Ref{r.number, ref}, nil, []value.Type{ref.Type()}), ref)
	}
	return ref
}

// rowAt checks the number of a row. It gives nil after an error.
func (c *checker) rowAt(e *env, above *row, t *table, x syntax.Expr) *row {
	at := x.Position()
	number := c.asNumber(c.signedBeside(c.expr(e, x), value.I64).ref)
	key := rowOf{above, t.Table, number}
	if r := c.rows[key]; r != nil {
		return r
	}
	r := newRow(above)
	if number.OK() && (!number.Type().IsWord() || !number.Type().IsSigned()) {
		number = c.connect(number, value.U64, at)
	}
	if r.number = c.apply(rangeCheck(t.Table), at, number, c.inRow(t, r, t.count(at))); !r.number.OK() {
		return nil
	}
	if c.rows == nil {
		c.rows = map[rowOf]*row{}
	}
	r.copies[t.Row], c.rows[key] = r.number, r
	return r
}

// rangeCheck declares the function that passes on the number of a row, if the table has it.
func rangeCheck(t *graph.Table) *fn.Decl {
	return &fn.Decl{Name: "row of " + t.Name, Unnamed: true, Sig: "(row: any, rows: u64) -> u64", Build: func(call *fn.Call) (fn.Body, error) {
		given, limit, where := call.Wires[0], uint64(math.MaxUint64), ""
		if given.IsSigned() {
			limit = math.MaxInt64
		}
		if t.Parent != nil {
			where = " in that row of '" + t.Parent.Name + "'"
		}
		body := fn.Try2(func(row, rows uint64) (uint64, error) {
			if row >= min(rows, limit) {
				return 0, fmt.Errorf("table '%s' has no row %s: it has %d%s, counted from 0", t.Name, value.Value{Type: given, Word: row}, rows, where)
			}
			return row, nil
		})
		body.NewColumns = func() fn.Columns { // This builds no message, since an arm that is not taken may fail in every row.
			var failures fn.FailedRows
			return func(out, in []*value.Column) error {
				failed, some := failures.Reset(len(out[0].Words)), false
				for i, row := range in[0].Words {
					if out[0].Words[i] = row; row >= min(in[1].Words[i], limit) {
						failed[i], some = true, true
					}
				}
				return failures.If(some)
			}
		}
		return body, nil
	}}
}

// inRange gives a column's value once its row has been checked, which a column that ignores its row would not demand.
// In a row that is None the value is None, and is not evaluated.
var inRange = &fn.Decl{
	Name: "in row", Unnamed: true, Sig: "(row: u64, value: any) -> any",
	Choice: fn.ChooseBy(func(row value.Value) int {
		if row.IsNone() {
			return fn.NoArm
		}
		return 1
	}),
	Body: fn.General(func(r *fn.Row) error { return r.Set(0, r.Arg(1)) }).Tuned(func(out *value.Column, in []*value.Column) error {
		copy(out.Words, in[1].Words)
		out.Bytes = in[1].Bytes
		return nil
	}),
}

// countOf reads a value as a number of rows.
var countOf = &fn.Decl{
	Name: rowsName, Unnamed: true, Sig: "(rows: any) -> u64", Traits: fn.SeesNone | fn.NeverNone,
	Build: func(call *fn.Call) (fn.Body, error) {
		body := fn.General(func(r *fn.Row) error {
			n, err := wholeRows(r.Arg(0))
			r.SetWord(0, n)
			return err
		})
		if call.Wires[0] == value.U64 {
			body.NewColumns = fn.Same().NewColumns
		}
		return body, nil
	},
}

// wholeRows rounds a fraction down, unless it falls short of a whole number only by the error of a float, as 0.29 * 100 does.
func wholeRows(v value.Value) (uint64, error) {
	const slack = 1 + 0x1p-50
	count, err := v, error(nil)
	switch {
	case v.IsNone():
		return 0, errors.New("the number of rows is None")
	case v.Type == value.Str:
		count, err = Assigned(v.Span, value.U64)
	case v.Type.IsFloat() || v.Type.IsDecimal():
		if count, err = adapt.Convert(v, value.F64); err == nil {
			count, err = adapt.Exact(value.OfF64(math.Floor(count.F64()*slack)), value.U64)
		}
	default:
		count, err = adapt.Exact(v, value.U64)
	}
	if err != nil {
		return 0, fmt.Errorf("'%s' is not a number of rows", v)
	}
	return count.Word, nil
}
