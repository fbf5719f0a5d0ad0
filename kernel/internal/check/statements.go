package check

import (
	"cmp"
	"math"
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/adapt"
	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
	"github.com/pdrun/pdrun/kernel/link/numeral"
)

func (c *checker) declareTop(stmt syntax.Stmt) {
	switch s := stmt.(type) {
	case *syntax.Input:
		for _, slot := range s.Slots {
			c.declareInput(slot)
		}
	case *syntax.Extern:
		c.declare(c.top, s.Name, graph.ExternWire, func() graph.Ref { return c.extern(s) })
	case *syntax.Binding:
		c.declareBinding(s)
	case *syntax.Unpack:
		c.declareUnpack(c.top, s)
	case *syntax.Cursor:
		c.refuseToHide(s.Name, "a cursor")
		c.declareCursor(s)
	case *syntax.Tile:
		c.declareTile(c.top, s)
	case *syntax.Module:
		if c.top.unit.modules[s.Text] != s {
			c.fail(s.Errorf("duplicate name: module '%s' is already defined", s.Text))
		}
	}
}

func (c *checker) declareInput(slot syntax.Slot) {
	_, fixed := c.assignment(slot.Text)
	switch first := c.top.names[slot.Text]; {
	case first != nil && (first.role == graph.CoordinateWire || fixed): // Repeats are merged.
	case fixed:
		c.declareTop(&syntax.Extern{Slot: slot})
	default:
		c.coordinate(c.declare(c.top, slot.Name, graph.CoordinateWire, nil), slot.Type)
	}
}

// coordinate resolves d to a new coordinate. The host writes it as a u64, whatever its type.
func (c *checker) coordinate(d *declaration, t value.Type) graph.Ref {
	n := c.source(graph.Coordinate, d.Name, value.U64)
	c.graph.Coordinates = append(c.graph.Coordinates, n)
	wire := c.wire
	c.wire = d.Text
	d.state, d.ref = resolved, c.coerce(n.Result(), t, d.Pos)
	c.wire = wire
	return d.ref
}

func (c *checker) extern(s *syntax.Extern) graph.Ref {
	var start value.Value
	if c.parent != nil {
		if ref, ok := c.inherit(&s.Name); ok {
			return c.coerce(ref, s.Type, s.Pos)
		}
	}
	if s.Default != nil {
		ref := c.expr(c.top, s.Default).ref
		if !ref.OK() {
			return ref
		}
		v, ok := ref.Literal()
		if !ok {
			return c.fail(s.Default.Position().Errorf("the default of extern '%s' must be a constant", s.Text))
		}
		if digits := digitsOf(ref); !digits.IsNone() && s.Type.IsDecimal() {
			v = digits
		}
		var err error
		if start, err = fit(v, s.Type); err != nil {
			return c.fail(s.Default.Position().Errorf("bad default for extern '%s': %w", s.Text, err))
		}
	}
	if text, ok := c.assignment(s.Text); ok {
		var err error
		if start, err = Assigned(text, s.Type); err != nil {
			return c.fail(s.Errorf("cannot assign '%s': %w", s.Text, err))
		}
	}
	if c.isCapture(s.Text) {
		// An extern of type dyn with no default is there to hide the outer wire.
		if v, ok := c.outerConstant(s.Text); ok && (s.Default != nil || s.Type != value.Dyn) {
			var err error
			if start, err = adapt.Exact(v, s.Type); err != nil {
				return c.fail(s.Errorf("the value given for extern '%s': %w", s.Text, err))
			}
		}
		return c.capture(&graph.Node{Wire: s.Text, Pos: s.Pos, Types: []value.Type{s.Type}, Values: []value.Value{start}}).Result()
	}
	n := c.source(graph.Extern, s.Name, s.Type)
	n.Values, n.Seeded = []value.Value{start}, c.parent == nil && slices.Contains(c.Seeded, s.Text)
	return n.Result()
}

// Assigned reads an assignment's text as the type or, failing that, as a count such as 10k, or as a number is written in source.
func Assigned(text string, t value.Type) (value.Value, error) {
	v, err := adapt.Exact(value.OfStr(text), t)
	if err == nil || !t.IsInteger() && !t.IsFloat() {
		return v, err
	}
	if n, notCount := numeral.ParseCount(text); notCount == nil {
		return adapt.Exact(value.OfU64(n), t)
	}
	if x, _ := syntax.ParseExpr(&diag.File{Text: text}); x != nil {
		if literal, ok := x.(*syntax.Literal); ok && (literal.Value.Type == value.U64 || t.IsFloat() && literal.Value.Type == value.F64) {
			return adapt.Exact(literal.Value, t)
		}
	}
	return v, err
}

// fit converts a constant to a declared type, but never drops a fraction.
func fit(v value.Value, t value.Type) (value.Value, error) {
	if v.Type == value.F64 && t.IsInteger() && v.F64() != math.Trunc(v.F64()) {
		return value.Value{}, mismatch(v.Type, t)
	}
	return adapt.Convert(v, t)
}

func (c *checker) declareBinding(s *syntax.Binding) {
	if x, ok := s.Value.(*syntax.Producer); ok {
		if !s.Const {
			c.refuseToHide(s.Name, "a producer")
		}
		c.declareProducer(c.top, s, x)
		return
	}
	var d *declaration
	switch _, sharedOutside, _ := c.outer(s.Text); {
	case s.Const:
		d = c.declare(c.top, s.Name, graph.ConstWire, func() graph.Ref { return c.constant(s) })
	case s.Shared && sharedOutside && c.isInherited(s.Text):
		return
	case s.Shared:
		d = c.declare(c.top, s.Name, graph.SharedWire, func() graph.Ref { return c.shared(s) })
	default:
		d = c.bind(c.top, s.Name, func() graph.Ref { return c.computed(s) })
	}
	d.bound = true
}

func (c *checker) computed(s *syntax.Binding) graph.Ref {
	c.volatile = s.Volatile
	ref := c.boundValue(c.top, s.Value)
	if s.Volatile && ref.OK() && ref.Node.Reaches&fn.Volatile == 0 {
		ref = c.apply(passOn, s.Pos, ref)
	}
	if s.Volatile {
		c.declaredVolatile[ref.Node] = true
	}
	return ref
}

func (c *checker) constant(s *syntax.Binding) graph.Ref {
	ref := c.value(c.top, s.Value)
	if !ref.OK() {
		return ref
	}
	if v, ok := ref.Literal(); ok && !v.IsNone() {
		return ref
	}
	if ref = c.atStart(graph.Captured, s.Name, ref, "const '"+s.Text+"'"); ref.OK() {
		if ref.Node.FallsThrough = true; c.parent != nil && c.parent.binds(c.around, s.Text) {
			c.captures = append(c.captures, Capture{s.Text, c.parent.name(c.around, &s.Name).ref})
		}
	}
	return ref
}

func (c *checker) shared(s *syntax.Binding) graph.Ref {
	ref := c.numberFor(c.value(c.top, s.Value), s.Type)
	if ref.OK() && c.isInherited(s.Text) {
		ref = c.outerStart(s, cmp.Or(s.Type, ref.Type()))
	}
	if s.Type == value.Dyn && !isSwitch(ref) {
		ref = c.asWritten(c.asNumber(ref), s.Pos)
	}
	if ref.OK() && s.Type != value.None && ref.Type() != s.Type {
		if from := ref.Type(); s.Type != value.Dyn && !s.Type.IsLogical() && (!from.IsInteger() || !s.Type.IsInteger() && !s.Type.IsFloat()) {
			return c.fail(s.Value.Position().Errorf("the start value of shared '%s': %w", s.Text, mismatch(from, s.Type)))
		}
		ref = c.coerce(ref, s.Type, s.Pos)
	}
	if !ref.OK() {
		return ref
	}
	return c.sharedNumeral(c.atStart(graph.Shared, s.Name, ref, "the start value of shared '"+s.Text+"'"), ref)
}

// atStart makes a source that takes the value of init when a scope starts. This is the compile-time half of the
// lifecycle check; the other half is that evaluation.
func (c *checker) atStart(kind graph.Kind, name syntax.Name, init graph.Ref, what string) graph.Ref {
	if init.Node.Varies {
		below := init.Node
		for below.Kind != graph.Coordinate {
			below = below.Args[slices.IndexFunc(below.Args, func(a graph.Ref) bool { return a.Node.Varies })].Node
		}
		return c.fail(name.Errorf("%s is fixed when the scope starts, so it cannot read the coordinate '%s'", what, below.Wire))
	}
	c.refuseControl(init, name.Pos, what)
	n := c.source(kind, name, init.Type())
	n.Init, n.Truth = init, init.Node.Truth && kind == graph.Captured
	n.Nullable = init.Node.Nullable || kind == graph.Shared
	return n.Result()
}

// writeTo has a commit write what build gives to a shared cell.
func (c *checker) writeTo(target *graph.Node, s syntax.Name, build func() graph.Ref) {
	cellType := target.Types[0]
	c.writes = append(c.writes, func() {
		c.wire = s.Text
		switch ref := build(); {
		case slices.ContainsFunc(c.graph.Writes, func(w graph.Write) bool { return w.Name == s.Text }):
			c.fail(s.Errorf("duplicate name: '%s' is already bound in this scope", s.Text))
		case ref.OK() && (ref.Type().IsFloat() || ref.Type().Scale() > 0) && cellType.IsInteger():
			c.fail(s.Errorf("cannot write to shared '%s': %w", s.Text, mismatch(ref.Type(), cellType)).WithHint(roundingHint))
		default:
			if ref.OK() && ref.Type() == value.Dyn && cellType.IsInteger() {
				ref = c.apply(wholeDynamic, s.Pos, ref)
			}
			c.graph.Writes = append(c.graph.Writes, graph.Write{Name: s.Text, Target: target, Value: c.coerce(ref, cellType, s.Pos)})
		}
	})
}

func (c *checker) declareUnpack(e *env, s *syntax.Unpack) {
	for i, build := range c.unpacked(e, s) {
		c.bind(e, s.Targets[i], build).bound = true
	}
}

// unpacked gives what checks each of the targets' values. The expression is checked once.
func (c *checker) unpacked(e *env, s *syntax.Unpack) (builds []func() graph.Ref) {
	var results []graph.Ref
	all := &declaration{Name: s.Targets[0], env: e, build: func() graph.Ref {
		results = c.results(e, s.Value)
		if results != nil && len(results) < len(s.Targets) {
			c.fail(s.Targets[len(results)].Errorf("%d names for an expression that gives %d", len(s.Targets), len(results)))
		}
		return graph.Ref{}
	}}
	for i, target := range s.Targets {
		builds = append(builds, func() graph.Ref {
			if c.resolve(all, target.Pos); i >= len(results) {
				return graph.Ref{}
			}
			return results[i]
		})
	}
	return builds
}
