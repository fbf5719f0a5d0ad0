package check

import (
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// seedName is the param that every rand depends on.
const seedName = "seed"

// seed is the closest param of that name. A program that has none gets an extern, which starts at 0.
func (c *checker) seed() graph.Ref {
	name := syntax.Name{Text: seedName}
	d := c.top.names[seedName]
	own := d != nil && d.role != graph.OuterWire && !c.isCapture(seedName)
	_, assigned := c.assignment(seedName)
	switch {
	case own && d.role == graph.ComputedWire:
		c.warn(d.Errorf("rand does not read this wire, since its seed is a param").
			WithHint("rename the wire; or, to give the seed, write 'extern seed: u64 = 7'"))
	case own && d.role == graph.ExternWire, own && d.role != graph.CoordinateWire && !assigned:
		return c.asNumber(c.name(c.top, &name).ref)
	}
	var outer graph.Ref
	var hidden bool
	if c.Outer != nil && !assigned {
		outer, hidden = c.Outer.Param(seedName)
	}
	if outer.OK() && hidden {
		if v, ok := outer.Literal(); ok {
			return c.literal(v)
		}
		return c.fail(outer.Node.Pos.Errorf("rand cannot read the param 'seed', since a wire of that name hides it").WithHint("rename the wire"))
	}
	if !assigned && !hidden {
		if t, _, ok := c.outer(seedName); ok {
			return c.asNumber(c.source(graph.Outer, name, t).Result())
		}
	}
	return c.undeclaredSeed(name, hidden || c.Stanza || d != nil)
}

// undeclaredSeed is an extern, so that the host can set it, unless it must be fixed since the name is not free.
func (c *checker) undeclaredSeed(name syntax.Name, fixed bool) graph.Ref {
	start := value.OfU64(0)
	if text, ok := c.assignment(seedName); ok {
		var err error
		if start, err = Assigned(text, value.U64); err != nil {
			return c.fail(name.Errorf("cannot assign 'seed': %w", err))
		}
		_, _, outside := c.outer(seedName)
		fixed = fixed || outside
	}
	if fixed {
		return c.literal(start)
	}
	n := c.source(graph.Extern, name, value.U64)
	n.Values, c.seedExtern = []value.Value{start}, n
	return n.Result()
}
