package check

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/partition"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// openEnded names the arguments of the cursors that a host may extend. A last one, the step, is optional.
var openEnded = map[string][]string{
	"until_elapsed": {"base", "millis"}, "until_passes": {"base", "passes"}, "until_count": {"base", "count"},
	"until_elapsed_and_passes": {"base", "millis", "passes"}, "until_elapsed_or_passes": {"base", "millis", "passes"},
}

// cursorFields are the wires beneath c.cursor, and what they hold until the cursor is narrowed.
var cursorFields = []struct {
	name  string
	get   func(value.Partition) value.Value
	unset value.Value
}{
	{"idx", func(p value.Partition) value.Value { return value.OfU64(p.Index) }, value.OfU64(0)},
	{"partition_count", func(p value.Partition) value.Value { return value.OfU64(p.Count) }, value.OfU64(1)},
	{"start_ordinal", func(p value.Partition) value.Value { return value.OfU64(p.Start) }, value.OfU64(0)},
	{"end_ordinal", func(p value.Partition) value.Value { return value.OfU64(p.End) }, value.OfU64(0)},
	{"start_pct", func(p value.Partition) value.Value { return value.OfF64(p.StartPct) }, value.OfF64(0)},
	{"end_pct", func(p value.Partition) value.Value { return value.OfF64(p.EndPct) }, value.OfF64(100)},
}

// drivesCursors reports whether the graph's cursors set its number of cycles. In a program by itself, the host does.
func (c *checker) drivesCursors() bool { return c.parent != nil || c.Stanza }

func (c *checker) cursorWire(s *syntax.Cursor, field string) graph.Ref {
	return c.name(c.top, &syntax.Name{Pos: s.Pos, Text: s.Text + "__" + field}).ref
}

func (c *checker) declareCursor(s *syntax.Cursor) {
	c.cursors, c.graph.Cursors = append(c.cursors, s), append(c.graph.Cursors, s.Text)
	frozen := func(field string, build func() graph.Ref) {
		name := syntax.Name{Pos: s.Pos, Text: s.Text + "__" + field}
		c.declare(c.top, name, graph.ConstWire, func() graph.Ref {
			ref := build()
			if !ref.OK() || ref.Node.Kind == graph.Literal {
				return ref
			}
			return c.atStart(graph.Captured, name, ref, "cursor '"+s.Text+"'")
		})
	}
	call, _ := s.Value.(*syntax.Call)
	if call == nil {
		call = &syntax.Call{Name: syntax.Name{Pos: s.Value.Position()}}
	}
	overVectors := slices.Contains(vectorCursors, call.Text)
	frozen("extent", func() graph.Ref {
		if overVectors {
			return c.vectorExtent(call)
		}
		return c.extent(call)
	})
	for i, name := range openEnded[call.Text] {
		if i > 0 && i < len(call.Args) {
			frozen("until_"+name, func() graph.Ref { return c.cursorArgument(call, i) })
		}
	}
	if openEnded[call.Text] != nil && c.Stanza && c.parent == nil {
		frozen("fewest", func() graph.Ref { return c.grownLength(s, call, false) })
		frozen("most", func() graph.Ref { return c.grownLength(s, call, true) })
	}
	frozen("slices", func() graph.Ref {
		over := c.literal(value.OfStr("0..100%"))
		if s.Over != nil {
			over = c.expr(c.top, s.Over).ref
		}
		if over.OK() && !slices.Contains([]value.Type{value.Str, value.Ext, value.Dyn}, over.Type()) {
			return c.fail(s.Over.Position().Errorf("%w: 'over' takes a partition spec or a partition, not %s", value.ErrTypeMismatch, over.Type()))
		}
		return c.apply(slicesOf(s.Over == nil, openEnded[call.Text] != nil), s.Pos, over, c.cursorWire(s, "extent"))
	})
	frozen("partitions", func() graph.Ref { return c.builtin("partition_count", s.Pos, c.cursorWire(s, "slices")) })
	frozen("cursor", func() graph.Ref { return c.apply(c.narrowing(s.Text), s.Pos, c.cursorWire(s, "slices")) })
	for _, field := range cursorFields {
		frozen("cursor__"+field.name, func() graph.Ref {
			return c.apply(&fn.Decl{
				Name: field.name, Sig: "(cursor: ext) -> " + field.unset.Type.String(), Traits: fn.SeesNone,
				Body: cursorField(field.get, field.unset),
			}, s.Pos, c.cursorWire(s, "cursor"))
		})
	}
	ordinal := c.wrappingOrdinal
	if c.drivesCursors() {
		ordinal = c.ordinal
	}
	c.declare(c.top, syntax.Name{Pos: s.Pos, Text: s.Text + "__ordinal"}, graph.ComputedWire, func() graph.Ref { return ordinal(s) })
	if overVectors {
		c.declare(c.top, syntax.Name{Pos: s.Pos, Text: s.Text + "__vector"}, graph.ComputedWire, func() graph.Ref { return c.cursorVector(s, call) })
	}
}

// cursorField is the body that reads one of the cursorFields.
func cursorField(get func(value.Partition) value.Value, unset value.Value) fn.Body {
	read := func(cursor value.Value) value.Value {
		if p, ok := cursor.Partition(); ok {
			return get(p)
		}
		return unset
	}
	return fn.General(func(r *fn.Row) error { return r.Set(0, read(r.Arg(0))) }).Tuned(func(out *value.Column, in []*value.Column) error {
		for i := range out.Words {
			out.Words[i] = read(in[0].Value(i)).Word
		}
		return nil
	})
}

func (c *checker) cursorArgument(call *syntax.Call, i int) graph.Ref {
	x := call.Args[i].Value
	return c.connect(c.expr(c.top, x).ref, value.U64, x.Position())
}

func (c *checker) extent(call *syntax.Call) graph.Ref {
	n, params := len(call.Args), openEnded[call.Text]
	switch {
	case call.Text == "range" && n == 2:
		return c.builtin("checked_sub", call.Pos, c.cursorArgument(call, 1), c.cursorArgument(call, 0))
	case call.Text == "range" && n == 1, params != nil && (n == len(params) || n == len(params)+1):
		return c.cursorArgument(call, 0)
	case call.Text == "range" || params != nil:
		return c.fail(call.Errorf("wrong number of inputs for '%s'", call.Text))
	default:
		known := slices.Concat(slices.Sorted(maps.Keys(openEnded)), []string{"range"}, vectorCursors)
		return c.fail(call.Errorf("a cursor is range(from, to), or an open-ended form such as until_count(base, n)").
			WithHint(diag.Suggest(call.Text, known)))
	}
}

// slicesOf declares the function that lists what a cursor may be narrowed to.
func slicesOf(whole, open bool) *fn.Decl {
	return &fn.Decl{Name: "over", Sig: "(over: any, extent: u64) -> ext", Body: fn.General(func(r *fn.Row) (err error) {
		list := []value.Partition{{Count: 1, End: r.Word(1), Extent: r.Word(1), EndPct: 100}}
		if !whole {
			list, err = partition.Over(r.Arg(0), r.Word(1), open)
		}
		if err != nil {
			return err
		}
		return r.SetSpan(0, value.AppendPartitions(r.Buffer(0), list))
	})}
}

// narrowing declares the function that picks a cursor's partition. It gives None while the host has yet to choose.
func (c *checker) narrowing(name string) *fn.Decl {
	driven, pick := c.drivesCursors(), uint64(math.MaxUint64)
	if c.Partition != nil {
		pick = *c.Partition
	}
	return &fn.Decl{Name: "cursor '" + name + "'", Sig: "(slices: ext) -> ext", Traits: fn.GivesNone, Body: fn.General(func(r *fn.Row) error {
		list := r.Arg(0)
		switch n, _ := list.PartitionCount(); {
		case n == 1:
			return r.SetSpan(0, value.AppendPartition(r.Buffer(0), list.PartitionAt(0)))
		case driven:
			return fmt.Errorf("its 'over' gives %d partitions, and here it needs one; take them in turn with an enclosing 'for'", n)
		case pick == math.MaxUint64:
			return r.Set(0, value.Value{})
		case pick >= uint64(n):
			return fmt.Errorf("there is no partition %d: its 'over' gives %d, counted from 0", pick, n)
		default:
			return r.Set(0, value.OfPartition(list.PartitionAt(int(pick))))
		}
	})}
}

// cycles is the length of the shortest cursor.
func (c *checker) cycles() graph.Ref {
	if !c.graph.Cycles.OK() {
		lengths := make([]graph.Ref, len(c.cursors))
		for i, s := range c.cursors {
			lengths[i] = c.length(s)
		}
		c.graph.Cycles = c.builtin("min", c.cursors[0].Pos, lengths...)
	}
	return c.graph.Cycles
}

func (c *checker) length(s *syntax.Cursor) graph.Ref {
	return c.builtin("cardinality", s.Pos, c.cursorWire(s, "cursor"))
}

// wrappingOrdinal starts again at the cursor's end, since the host may ask for any cycle.
func (c *checker) wrappingOrdinal(s *syntax.Cursor) graph.Ref {
	cycle := c.literal(value.OfU64(0))
	if c.infers || c.binds(c.top, "cycle") {
		cycle = c.name(c.top, &syntax.Name{Pos: s.Pos, Text: "cycle"}).ref
	} else if len(c.graph.Coordinates) > 0 {
		cycle = c.graph.Coordinates[0].Result()
	}
	return c.builtin("mod_in", s.Pos, c.coerce(cycle, value.U64, s.Pos), c.cursorWire(s, "cursor"))
}

// ordinal moves with the cycle, and the shortest cursor sets the number of cycles.
func (c *checker) ordinal(s *syntax.Cursor) graph.Ref {
	cycle := c.name(c.top, &syntax.Name{Pos: s.Pos, Text: "cycle"}).ref
	c.cycles()
	return c.builtin("u64_add", s.Pos, c.cursorWire(s, "cursor__start_ordinal"), cycle)
}
