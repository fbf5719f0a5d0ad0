package kernel_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
)

func TestPullComputesOnlyWhatIsStaleAndNeeded(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine kernel.Option) {
		calls := map[string]int{}
		_, st := started(t, `
			extern x: u64 = 1
			extern y: u64 = 2
			a := note("a", hash(x)) + 1
			b := note("b", hash(y)) + 1
			c := note("c", a + cycle)`,
			engine, kernel.WithFunc("note", func(name string, v uint64) uint64 { calls[name]++; return v }))
		shown(t, st, "c")
		shown(t, st, "c")
		assert.Equal(t, map[string]int{"a": 1, "c": 1}, calls)

		shown(t, st, "b")
		st.SetInputs(7)
		require.NoError(t, st.SetWire("y", 5))
		shown(t, st, "c")
		shown(t, st, "b")
		assert.Equal(t, map[string]int{"a": 1, "b": 2, "c": 2}, calls)
	})
}

func TestNoneComesAndGoes(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine kernel.Option) {
		p, st := started(t, "extern x: u64\na := x + 1\nb := cycle + 1\nc := 'n{a}'\nd := this_or(a, 9)", engine)
		for _, step := range []struct {
			x    any
			want []string
		}{{nil, []string{"None", "1", "None", "9"}}, {4, []string{"5", "1", "n5", "5"}}, {nil, []string{"None", "1", "None", "9"}}} {
			require.NoError(t, st.SetWire("x", step.x))
			assert.Equal(t, step.want, []string{shown(t, st, "a"), shown(t, st, "b"), shown(t, st, "c"), shown(t, st, "d")})
		}
		a, err := kernel.OutputOf[uint64](p, "a")
		require.NoError(t, err)
		_, err = a.Pull(st)
		require.ErrorIs(t, err, kernel.ErrNone)
	})
}

func TestFailureNamesWireAndCycleAndSparesOtherWires(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine kernel.Option) {
		_, st := started(t, "bad := div_wire(10, 5 - cycle) + 1\ngood := cycle + 1", engine)
		st.SetInputs(5)
		_, err := st.Pull("bad")
		require.ErrorContains(t, err, "cycle 5: wire 'bad': div_wire:")
		assert.Equal(t, "6", shown(t, st, "good"))
		st.SetInputs(0)
		assert.Equal(t, "3", shown(t, st, "bad"))
	})
}

func TestReturnedTextStaysValid(t *testing.T) {
	p, st := started(t, `s := "row {cycle}"`)
	out, err := kernel.OutputOf[string](p, "s")
	require.NoError(t, err)
	var kept []string
	for cycle := range uint64(3) {
		st.SetInputs(cycle)
		s, err := out.Pull(st)
		require.NoError(t, err)
		kept = append(kept, s)
	}
	assert.Equal(t, []string{"row 0", "row 1", "row 2"}, kept)
	assert.Zero(t, testing.AllocsPerRun(10, func() { _, _ = out.Pull(st) }))
}

func TestResolvedWires(t *testing.T) {
	p, st := started(t, "extern r: f64 = 0\na := r * 2\nv := hash_vec(cycle, 2)")
	in, err := kernel.InputOf[uint64](p, "r")
	require.NoError(t, err)
	out, err := kernel.OutputOf[int](p, "a")
	require.NoError(t, err)
	require.NoError(t, in.Set(st, 21))
	n, err := out.Pull(st)
	require.NoError(t, err)
	assert.Equal(t, 42, n)

	_, err = kernel.InputOf[uint64](p, "a")
	require.ErrorIs(t, err, kernel.ErrReadOnly)
	_, err = kernel.OutputOf[uint64](p, "v")
	require.ErrorIs(t, err, kernel.ErrTypeMismatch)
	_, other := started(t, "a := 1")
	_, err = out.Pull(other)
	require.ErrorContains(t, err, "another program")
}

func TestBatchEqualsPulls(t *testing.T) {
	const src = `
		extern seed: u64 = 7
		extern unset: u64
		shared n := 3
		pure := hash(cycle + seed) % 1000
		fixed := "x{seed}"
		absent := unset
		live := n + cycle
		tainted := unset + cycle`
	for _, names := range [][]string{{"pure", "fixed", "absent", "cycle"}, {"pure", "live"}, {"tainted", "pure"}} {
		eachEngine(t, func(t *testing.T, engine kernel.Option) {
			_, st := started(t, src, engine)
			_, reference := started(t, src, kernel.WithEngine(kernel.Interpreter))
			b, err := st.NewBatch(names...)
			require.NoError(t, err)
			for i, rows := range []int{100, 1, 37} {
				require.NoError(t, errors.Join(st.SetWire("seed", i), reference.SetWire("seed", i)))
				start := ^uint64(0) - 20
				n, err := b.Fill(start, rows)
				require.NoError(t, err)
				require.Equal(t, rows, n)
				for row := range n {
					reference.SetInputs(start + uint64(row))
					for column, name := range names {
						want, err := reference.Pull(name)
						require.NoError(t, err)
						require.Equal(t, want, b.Value(column, row), name)
					}
				}
			}
		})
	}
}

func TestBatchKeepsTheRowsBeforeAFailure(t *testing.T) {
	_, st := started(t, "a := cycle * 2\nb := in_range(cycle, 0, 2)")
	b, err := st.NewBatch("a", "b")
	require.NoError(t, err)
	_, err = b.Fill(0, 100)
	require.ErrorContains(t, err, "cycle 3: wire 'b'")
	assert.Equal(t, []uint64{0, 2, 4}, b.Uint64s(0))
	assert.Equal(t, "0,0\n2,1\n4,2\n", string(b.NewEncoder(kernel.CSVForm, []string{"", ","}, "\n").Append(nil)))
}

func TestBatchOfLargeValuesTakesFewerRows(t *testing.T) {
	for _, src := range []string{
		"a := bytes_from_hash(cycle, 100K)",
		"a := bytes_from_hash(1, 100K)",
		"a := one_of(cycle, char_buf(1, 'a-z', 100K), char_buf(2, 'a-z', 100K))",
	} {
		_, st := started(t, src)
		b, err := st.NewBatch("a")
		require.NoError(t, err)
		n, err := b.Fill(0, 512)
		require.NoError(t, err)
		assert.Less(t, n, 8, src)
		assert.Len(t, b.Bytes(0, n-1), 100_000)
	}
}

func TestBatchAllocatesNothing(t *testing.T) {
	_, st := started(t, "h := hash(cycle)\nid := hashed_uuid(h)\ns := 'u{h % 100}'\nx := unit_interval(h)")
	b, err := st.NewBatch("h", "id", "s", "x")
	require.NoError(t, err)
	for _, form := range []kernel.Form{kernel.DisplayForm, kernel.CSVForm, kernel.JSONForm} {
		encoder, text := b.NewEncoder(form, []string{"", ",", ",", ","}, "\n"), []byte(nil)
		assert.Zero(t, testing.AllocsPerRun(5, func() {
			_, _ = b.Fill(0, 512)
			text = encoder.Append(text[:0])
		}), fmt.Sprint(form))
	}
}
