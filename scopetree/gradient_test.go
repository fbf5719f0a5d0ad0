package scopetree_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree"
)

func TestForm1SharedCellIsAttached(t *testing.T) {
	onEngines(t, func(r *rig) {
		top := r.top("shared n := 1")
		s, sibling := r.nest(top, "x := n"), r.child(top, "sibling", "extern n: u64 = 9")
		assert.Equal(r, 1, r.cells())
		r.set(s, "n", 2)
		r.reads("n", "2", top, s, sibling)
		r.set(r.state(sibling), "n", 3)
		r.reads("n", "3", top, s, sibling)
	})
}

func TestForm2ConstIsCopied(t *testing.T) {
	onEngines(t, func(r *rig) {
		r.reads("x", "300", r.nest(r.top("const k := users * 2"), "extern users: u64", "x := k + users"))
		assert.Zero(r, r.cells())
	})
}

func TestForm3ComputedWireIsBroadcast(t *testing.T) {
	onEngines(t, func(r *rig) {
		top := r.top(`load := spy("load", cycle + 1)`)
		s, sibling := r.nest(top, "x := load"), r.child(top, "sibling", "x := load")
		r.reads("x", "1", s, sibling)
		require.NoError(r, top.SetInputs(4))
		r.reads("x", "5", s, sibling, r.state(s))
		assert.Equal(r, 2, r.calls["load"], "the owner evaluates once for all readers")
	})
}

func TestForm4UnchangingWireIsCopied(t *testing.T) {
	onEngines(t, func(r *rig) {
		r.reads("x", "51", r.nest(r.top("half := users - 50\none := 1"), "x := half + one"))
		assert.Zero(r, r.cells())
	})
}

func TestForm5ResolverIsTheLastResort(t *testing.T) {
	onEngines(t, func(r *rig) {
		known := map[string]any{"users": 1, "region": "eu", "port": 80}
		top := r.top("", kernel.WithResolver(func(name string) (any, bool) { v, ok := known[name]; return v, ok }))
		const src = "extern port: u64 = 1\nextern tries: u64 = 3\nextern unset: u64\nx := \"{users} {region} {port} {tries}\""
		s := r.nest(top, src)
		known["region"] = "us"
		r.reads("x", "100 eu 80 3", s, r.state(s))
		r.reads("unset", "None", s)
		r.reads("x", "100 us 80 3", r.child(top, "later", src))
		assert.ErrorIs(r, errOf(top.Child("bad", "x := nowhere")), kernel.ErrUnknownWire)
	})
}

func TestCellsPassThroughScopesThatIgnoreThem(t *testing.T) {
	onEngines(t, func(r *rig) {
		top := r.top("shared n := 1")
		leaf := r.nest(top, "a := 1", "b := 2", "n := n + 1")
		require.NoError(r, leaf.Commit())
		r.reads("n", "2", top, leaf)
		assert.Equal(r, 1, r.cells())
	})
}

func TestConstStopsACellInTransit(t *testing.T) {
	onEngines(t, func(r *rig) {
		top := r.top("shared n := 1")
		middle := r.nest(top, "const n := 50")
		leaf, binder := r.nest(middle, "a := 1", "x := n"), r.child(middle, "binder", "n := 60")
		r.set(top, "n", 2)
		assert.ErrorIs(r, leaf.SetWire("n", 3), kernel.ErrReadOnly)
		require.NoError(r, middle.Commit())
		require.NoError(r, binder.Commit())
		r.reads("n", "50", middle, leaf)
		r.reads("n", "60", binder)
		r.reads("n", "2", top)
	})
}

func TestParametersAreShadowedForOneSubtree(t *testing.T) {
	onEngines(t, func(r *rig) {
		top := r.top("double := users * 2")
		leaf := r.nest(top, "const users := 5", "a := 1", `x := "{users} {double}"`)
		r.reads("x", "5 200", leaf)
		r.reads("users", "100", r.root, top, r.child(top, "sibling", "y := users"))
		assert.ErrorIs(r, r.root.SetWire("users", 1), kernel.ErrReadOnly)
	})
}

func TestParameterFillsAConstantPosition(t *testing.T) {
	onEngines(t, func(r *rig) {
		const draw = "x := dist_zipf(unit_interval(hash(cycle)), "
		got, want := r.state(r.top(draw+"users, 1.1)")), r.state(r.child(r.root, "literal", draw+"100, 1.1)"))
		for cycle := range uint64(50) {
			got.SetInputs(cycle)
			want.SetInputs(cycle)
			assert.Equal(r, r.number(want, "x"), r.number(got, "x"))
		}
	})
}

func TestCoordinatePathRunsOutwards(t *testing.T) {
	onEngines(t, func(r *rig) {
		at := func(name string, x any) scopetree.Coordinate {
			v, err := kernel.ValueOf(x)
			require.NoError(r, err)
			return scopetree.Coordinate{Name: name, Value: v}
		}
		outer, err := r.root.Prepare("extern region: str")
		require.NoError(r, err)
		for _, region := range []string{"eu", "us"} {
			loop, err := r.root.Spawn(region, outer.At(at("region", region)))
			require.NoError(r, err)
			middle := r.nest(loop, "a := 1")
			inner, err := middle.Prepare("extern i: u64\nextern users: u64\nx := \"{region} {i} {users}\"")
			require.NoError(r, err)
			leaf, err := middle.Spawn("leaf", inner.At(at("i", 1), at("users", 2)))
			require.NoError(r, err)
			r.reads("x", region+" 1 2", leaf)
			assert.Equal(r, []scopetree.Coordinate{at("i", 1), at("users", 2), at("region", region)}, leaf.Coordinates())
			assert.Equal(r, "/"+region+"/in/leaf", leaf.Path())
			assert.ErrorIs(r, leaf.SetWire("i", 5), kernel.ErrReadOnly)
		}
		assert.Zero(r, r.cells())
		assert.ErrorIs(r, errOf(r.root.Spawn("bad", outer.At(at("zone", 1)))), kernel.ErrUnknownWire)
	})
}
