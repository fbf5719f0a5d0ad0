package scopetree_test

import (
	"encoding/json"
	"fmt"
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree"
)

// eachCrossing calls check with a state whose wire of the given name comes from an outer scope and holds x.
func eachCrossing(t *testing.T, x any, check func(t *testing.T, p *kernel.Program, st *kernel.PolydatState, name string)) {
	t.Helper()
	v, err := kernel.ValueOf(x)
	require.NoError(t, err)
	root, err := scopetree.NewRoot(map[string]any{"initial": x})
	require.NoError(t, err)
	defer func() { assert.NoError(t, root.End()) }()
	owner, err := root.Child("owner", fmt.Sprintf("shared cell := initial\nextern knob: %s\nbroadcast := knob", v.Type()))
	require.NoError(t, err)
	child, err := owner.Child("child", "a := cell\nb := knob\nc := broadcast")
	require.NoError(t, err)
	st, err := child.NewState()
	require.NoError(t, err)
	require.NoError(t, owner.SetWire("cell", x))
	require.NoError(t, owner.SetWire("knob", x))
	for _, name := range []string{"cell", "knob", "broadcast"} {
		t.Run(v.Type().String()+"/"+name, func(t *testing.T) { check(t, child.Program(), st, name) })
	}
}

func assertFreeRead[T any](t *testing.T, want T, read func() (T, error)) {
	t.Helper()
	var got T
	var err error
	assert.Zero(t, testing.AllocsPerRun(100, func() { got, err = read() }))
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func assertFreeOutput[T any](t *testing.T, x any, want T) {
	t.Helper()
	eachCrossing(t, x, func(t *testing.T, p *kernel.Program, st *kernel.PolydatState, name string) {
		out, err := kernel.OutputOf[T](p, name)
		require.NoError(t, err)
		assertFreeRead(t, want, func() (T, error) { return out.Pull(st) })
	})
}

func TestUnchangedOuterValueAllocatesNothing(t *testing.T) {
	for _, x := range []any{
		uint64(1 << 40), int64(-7), 2.5, true, "some text", []byte{1, 2, 3}, json.RawMessage(`{"a":[1,2]}`),
		[]float32{1, 2}, []float64{1, 2}, []int8{1, 2}, []int16{1, 2}, []int32{1, 2}, []int64{1, 2},
		new(big.Int).Lsh(big.NewInt(1), 100), big.NewInt(-7), &struct{ id int }{7},
	} {
		want, err := kernel.ValueOf(x)
		require.NoError(t, err)
		assertFreeOutput(t, want, want)
		eachCrossing(t, want, func(t *testing.T, _ *kernel.Program, st *kernel.PolydatState, name string) {
			assertFreeRead(t, want, func() (kernel.Value, error) { return st.Pull(name) })
		})
	}
}

func TestUnchangedOuterScalarAllocatesNothing(t *testing.T) {
	assertFreeOutput(t, 1<<40, uint64(1<<40))
	assertFreeOutput(t, -7, int64(-7))
	assertFreeOutput(t, 2.5, 2.5)
	assertFreeOutput(t, true, true)
	assertFreeOutput(t, "some text", "some text")
}

// A slice has to be a copy: a view would let one reader change the value under all the others.
func TestOuterSliceIsTheCallersOwn(t *testing.T) {
	assertOwnSlice(t, []byte{1, 2, 3})
	assertOwnSlice(t, []float32{1, 2, 3})
}

func assertOwnSlice[E any](t *testing.T, want []E) {
	t.Helper()
	eachCrossing(t, want, func(t *testing.T, p *kernel.Program, st *kernel.PolydatState, name string) {
		out, err := kernel.OutputOf[[]E](p, name)
		require.NoError(t, err)
		for range 2 {
			got, err := out.Pull(st)
			require.NoError(t, err)
			assert.Equal(t, want, got)
			clear(got)
		}
	})
}
