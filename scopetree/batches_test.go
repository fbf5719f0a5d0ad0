package scopetree_test

import (
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
)

func (r *rig) batch(st *kernel.PolydatState, names ...string) *kernel.Batch {
	r.Helper()
	b, err := st.NewBatch(names...)
	require.NoError(r, err)
	return b
}

func TestABatchIsOneRead(t *testing.T) {
	for _, cell := range []string{"extern e: u64 = 0", "shared e := 0"} {
		onEngines(t, func(r *rig) {
			top, writes := r.top(cell+"\nsame := e + 0"), 0
			write := kernel.WithFunc("write", func(uint64) uint64 { writes++; r.set(top, "e", writes); return 0 }, kernel.SideEffect)
			s := r.child(top, "rows", "pure := e + cycle * 0\nimpure := write(cycle) + e", write)
			b := r.batch(r.state(s), "pure", "impure", "same")
			for _, rows := range []int{8, 1, 8} {
				want := uint64(writes)
				require.NoError(r, errOf(b.Fill(0, rows)))
				require.Equal(r, rows, b.Len())
				for column := range 3 {
					for _, got := range b.Uint64s(column) {
						assert.Equal(r, want, got, "%s, column %d", cell, column)
					}
				}
			}
		})
	}
}

// The cell reaches each row directly, and through outer wires that are evaluated while it is being written.
func TestARowAgreesWithTheOuterWiresThatItReads(t *testing.T) {
	for _, outer := range []string{"same := spy('', e)", "volatile same := spy('', e)"} {
		onEngines(t, func(r *rig) {
			top := r.top("extern e: u64 = 0\n" + outer)
			s := r.nest(top, "again := same + 0", "direct := e + cycle * 0\nrelayed := again + cycle * 0")
			b := r.batch(r.state(s), "direct", "relayed", "same")
			var stop atomic.Bool
			var wg sync.WaitGroup
			defer func() { stop.Store(true); wg.Wait() }()
			wg.Go(func() {
				for i := 0; !stop.Load(); i++ {
					assert.NoError(r, top.SetWire("e", i))
				}
			})
			for range 500 {
				require.NoError(r, errOf(b.Fill(0, 3)))
				require.Equal(r, b.Uint64s(0), b.Uint64s(1))
				require.Equal(r, b.Uint64s(0), b.Uint64s(2))
			}
		})
	}
}

func TestAWriteBetweenTwoLoadsRepeatsTheRead(t *testing.T) {
	onEngines(t, func(r *rig) {
		top, written := r.top("extern e: u64 = 0"), false
		write := kernel.WithFunc("write", func(e uint64) uint64 {
			if !written {
				written = true
				r.set(top, "e", 7)
			}
			return e
		}, kernel.SideEffect)
		s := r.nest(r.child(top, "between", "same := write(e)", write), "before := e + 0\nrelayed := same + 0")
		b := r.batch(r.state(s), "before", "relayed")
		require.NoError(r, errOf(b.Fill(0, 2)))
		assert.Equal(r, []uint64{7, 7}, b.Uint64s(0))
		assert.Equal(r, []uint64{7, 7}, b.Uint64s(1))
	})
}

func TestHandlesAndBatchesReadAnyOuterWire(t *testing.T) {
	onEngines(t, func(r *rig) {
		top := r.top("shared n := 1\nextern e: u64 = 2\nsum := n + e\nnow := tick()", ticking())
		s := r.nest(top, "id := cycle")
		st, names := r.state(s), []string{"users", "n", "e", "sum"}
		b := r.batch(st, append(names, "id", "now")...)
		n, err := kernel.InputOf[uint64](s.Program(), "n")
		require.NoError(r, err)
		for _, written := range []uint64{10, 20} {
			require.NoError(r, n.Set(st, written))
			require.NoError(r, errOf(b.Fill(5, 2)))
			for i, want := range []uint64{100, written, 2, written + 2} {
				out, err := kernel.OutputOf[uint64](s.Program(), names[i])
				require.NoError(r, err)
				got, err := out.Pull(st)
				require.NoError(r, err)
				assert.Equal(r, want, got)
				assert.Equal(r, []uint64{want, want}, b.Uint64s(i))
				assert.Error(r, errOf(out.Pull(r.state(top))), "a state of another program")
			}
			assert.Equal(r, []uint64{5, 6}, b.Uint64s(4))
			assert.Equal(r, b.Uint64s(5)[0]+1, b.Uint64s(5)[1])
		}
		assert.ErrorContains(r, errOf(st.NewBatch("user")), "did you mean 'users'")
		assert.ErrorIs(r, errOf(kernel.OutputOf[uint64](s.Program(), "user")), kernel.ErrUnknownWire)
	})
}
