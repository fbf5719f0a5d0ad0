package scopetree_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
)

func TestS1OuterNamesBecomeTypedInputs(t *testing.T) {
	onEngines(t, func(r *rig) {
		s := r.nest(r.top("region := \"eu\"\nunused := 1"), `key := "{region}/{users}"`)
		r.reads("key", "eu/100", s)
		for name, typ := range map[string]kernel.Type{"region": kernel.Str, "users": kernel.U64} {
			w, _ := s.Program().Wire(name)
			assert.Equal(r, kernel.Wire{Name: name, Type: typ, Kind: kernel.AutoExtern, Nullable: true}, w)
		}
		_, found := s.Program().Wire("unused")
		assert.False(r, found)
	})
}

func TestS2EveryInputIsFilledAtStart(t *testing.T) {
	onEngines(t, func(r *rig) {
		top := r.top("const a := 1\nshared b := 2\nextern c: u64 = 3\nd := cycle + 4")
		s := r.nest(top, "extern e: u64 = 5\nconst all := \"{a}{b}{c}{d}{e}\"")
		r.reads("all", "12345", s, r.state(s))
	})
}

func TestS3SetInputsMovesOnlyCoordinates(t *testing.T) {
	onEngines(t, func(r *rig) {
		top := r.top("shared n := 1\nouter := cycle")
		st := r.state(r.nest(top, "input row: u64\ninput col: u64\nextern e: u64 = 0\nall := \"{row} {col} {e} {n} {outer}\""))
		r.set(st, "e", 7)
		st.SetInputs(3, 4, 5, 6)
		r.reads("all", "3 4 7 1 0", st)
	})
}

func TestS4WritesAreHealedOrRefused(t *testing.T) {
	onEngines(t, func(r *rig) {
		top := r.top("extern x: f64 = 1.0\nshared n := 1\ny := x + 0.5")
		for _, to := range []reader{r.state(top), top} {
			r.set(to, "x", 2)
			r.set(to, "n", "12")
			for _, name := range []string{"x", "n"} {
				assert.ErrorIs(r, to.SetWire(name, "many"), kernel.ErrTypeMismatch)
			}
			assert.ErrorIs(r, to.SetWire("nowhere", 1), kernel.ErrUnknownWire)
			r.reads("y", "2.5", to)
			r.reads("n", "12", to)
			r.set(to, "x", nil)
			r.reads("y", "None", to)
		}
	})
}

func TestS5BindingASharedNameWritesThroughAtCommit(t *testing.T) {
	onEngines(t, func(r *rig) {
		top := r.top("shared n := 1")
		s, sibling := r.nest(top, "n := n + cycle + 10"), r.child(top, "sibling", "m := n")
		r.reads("n", "1", s, top)
		require.NoError(r, s.Commit())
		r.reads("n", "11", s, top)
		st := r.state(s)
		st.SetInputs(100)
		require.NoError(r, st.Commit())
		r.reads("n", "121", st, s, top)
		r.reads("m", "121", sibling)
	})
}

func TestS5rSharedGrantsWritingOnly(t *testing.T) {
	onEngines(t, func(r *rig) {
		top := r.top("shared a := 1\nextern b: u64 = 1")
		s := r.nest(top, "sum := a + b")
		r.reads("sum", "2", s)
		r.set(top, "a", 10)
		r.set(top, "b", 20)
		r.reads("sum", "30", s)
		r.set(s, "a", 5)
		assert.ErrorIs(r, s.SetWire("b", 5), kernel.ErrReadOnly)
		r.reads("sum", "25", s)
	})
}

func TestT1WiresKeepTheirTypesAcrossScopes(t *testing.T) {
	onEngines(t, func(r *rig) {
		top := r.top("shared f := 1.5\nconst b := true\nextern i: i64 = -1\ns := \"c{cycle}\"")
		s := r.nest(top, "f2 := f\nb2 := b\ni2 := i\ns2 := s")
		r.set(s, "f", 2)
		for name, typ := range map[string]kernel.Type{"f2": kernel.F64, "b2": kernel.Bool, "i2": kernel.I64, "s2": kernel.Str} {
			w, _ := s.Program().Wire(name)
			v, err := s.Pull(name)
			require.NoError(r, err)
			assert.Equal(r, []kernel.Type{typ, typ}, []kernel.Type{w.Type, v.Type()}, name)
		}
	})
}

func TestT2MismatchesAreHealedOrFailConstruction(t *testing.T) {
	onEngines(t, func(r *rig) {
		top := r.top("shared n := 3\nv := hash_vec(cycle, 2)\nconst word := \"many\"")
		s := r.nest(top, "extern users: f64\nextern n: f64\nx := (users + n) / 2.0")
		r.reads("x", "51.5", s)
		r.set(top, "n", 5)
		r.reads("x", "52.5", s)
		for _, src := range []string{"x := hash(v)", "extern v: u64", "extern word: u64", "n := v"} {
			assert.ErrorIs(r, errOf(top.Child("bad", src)), kernel.ErrTypeMismatch, src)
		}
	})
}

func TestT3EnginesAgreeAcrossScopes(t *testing.T) {
	onEngines(t, func(r *rig) {
		const src = `x := "{hash(cycle + n) % users} {spy('host', cycle) * scale}"`
		top := r.top("shared n := 3\nextern scale: f64 = 0.25")
		st := r.state(r.nest(top, src))
		reference := r.state(r.child(top, "reference", src, kernel.WithEngine(kernel.Interpreter)))
		batch, err := st.NewBatch("x")
		require.NoError(r, err)
		for cycle := range uint64(20) {
			r.set(top, "n", cycle/3)
			reference.SetInputs(cycle)
			want, err := reference.Pull("x")
			require.NoError(r, err)
			require.NoError(r, errOf(batch.Fill(cycle, 1)))
			assert.Equal(r, want, batch.Value(0, 0))
			st.SetInputs(cycle)
			r.reads("x", want.String(), st)
		}
	})
}

func TestL1InnerWiresStayInside(t *testing.T) {
	onEngines(t, func(r *rig) {
		top := r.top("x := 1")
		s, sibling := r.nest(top, "x := 2\nshared mine := 3"), r.child(top, "sibling", "y := x")
		require.NoError(r, s.Commit())
		r.reads("x", "2", s)
		r.reads("x", "1", top, sibling)
		for _, outside := range []reader{r.root, top, sibling} {
			assert.ErrorIs(r, errOf(outside.Pull("mine")), kernel.ErrUnknownWire)
			assert.ErrorIs(r, outside.SetWire("mine", 1), kernel.ErrUnknownWire)
		}
	})
}

func TestL2ConstsAreFrozenAndTheRestIsLive(t *testing.T) {
	onEngines(t, func(r *rig) {
		top := r.top("shared n := 1\nextern e: u64 = 2\nc := cycle + 3")
		const src = "const frozen := n + e + c\nlive := n + e + c"
		s := r.nest(top, src)
		r.set(top, "n", 10)
		r.set(top, "e", 20)
		require.NoError(r, top.SetInputs(27))
		r.reads("frozen", "6", s, r.state(s))
		r.reads("live", "60", s, r.state(s))
		r.reads("frozen", "60", r.child(top, "later", src))
	})
}

func TestL2fNoneConstFallsThrough(t *testing.T) {
	onEngines(t, func(r *rig) {
		const src = "extern override: u64\nconst users := override\nx := users + 1"
		absent := r.top(src)
		r.reads("x", "101", absent)
		r.reads("users", "100", absent, r.nest(absent, "const users := override", "y := users"))
		r.reads("users", "7", r.nest(r.child(r.root, "given", "const override := 7"), src, "y := users"))
		r.reads("lone", "None", r.child(r.root, "lone", "extern e: u64\nconst lone := e"))
	})
}

func TestL2fStrictModeNamesEachNoneConst(t *testing.T) {
	onEngines(t, func(r *rig) {
		top := r.top("input cycle: u64\nextern e: u64", kernel.WithStrict())
		const src = "input cycle: u64\nconst users := e\nconst other := e + 1"
		_, err := top.Child("in", src)
		require.ErrorIs(r, err, kernel.ErrStrictNone)
		assert.ErrorContains(r, err, "'users'")
		assert.ErrorContains(r, err, "'other'")
		r.set(top, "e", 7)
		r.reads("users", "7", r.nest(top, src))
	})
}
