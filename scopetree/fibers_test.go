package scopetree_test

import (
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
)

func TestGuarantee1WritesAreAtomic(t *testing.T) {
	onEngines(t, func(r *rig) {
		s := r.nest(r.top(`shared word := "a"`), "x := word")
		words := []string{"a", strings.Repeat("b", 300)}
		states := []*kernel.PolydatState{r.state(s), r.state(s), r.state(s)}
		together(len(states), func(i int) {
			for turn := range 500 {
				assert.NoError(r, states[i].SetWire("word", words[(i+turn)%2]))
				v, err := states[i].Pull("x")
				assert.NoError(r, err)
				assert.Contains(r, words, v.String())
			}
		})
	})
}

// The cell alone orders the accesses to payload, so the race detector checks the guarantee.
func TestGuarantee2WriteHappensBeforeTheReadThatSeesIt(t *testing.T) {
	onEngines(t, func(r *rig) {
		s := r.nest(r.top("shared ready := 0"), "x := ready")
		writer, watcher, payload := r.state(s), r.state(s), ""
		together(2, func(i int) {
			if i == 0 {
				payload = "sent"
				assert.NoError(r, writer.SetWire("ready", 1))
				return
			}
			for r.number(watcher, "x") == 0 && !r.Failed() {
				runtime.Gosched()
			}
			assert.Equal(r, "sent", payload)
		})
	})
}

func TestGuarantee3FiberSeesItsWritesInOrder(t *testing.T) {
	onEngines(t, func(r *rig) {
		st := r.state(r.nest(r.top("shared n := 0"), "extern e: u64 = 0\nx := n * 100 + e"))
		for i := range uint64(20) {
			r.set(st, "n", 99)
			r.set(st, "e", 99)
			r.set(st, "n", i)
			r.set(st, "e", i)
			assert.Equal(r, i*101, r.number(st, "x"))
		}
	})
}

func TestGuarantee4WriteInvalidatesTheWritersCache(t *testing.T) {
	onEngines(t, func(r *rig) {
		p := r.top("shared n := 1\nextern e: u64 = 1\na := n + e\nb := a * 2")
		st := r.state(p)
		r.reads("b", "4", st)
		r.set(st, "n", 2)
		r.reads("b", "6", st)
		e, err := kernel.InputOf[uint64](p.Program(), "e")
		require.NoError(r, err)
		require.NoError(r, e.Set(st, 3))
		r.reads("b", "10", st)
	})
}

func TestGuarantee5EveryFiberSeesAFinishedWrite(t *testing.T) {
	onEngines(t, func(r *rig) {
		const last = 500
		s := r.nest(r.top("shared n := 0\nvia := n + 0"), "direct := n + 0\nbroadcast := via + 0")
		states := []*kernel.PolydatState{r.state(s), r.state(s), r.state(s)}
		var finished atomic.Uint64
		together(len(states), func(i int) {
			for floor := uint64(0); floor < last; runtime.Gosched() {
				if i == 0 {
					assert.NoError(r, states[i].SetWire("n", floor+1))
					finished.Add(1)
				}
				floor = finished.Load()
				assert.GreaterOrEqual(r, r.number(states[i], "direct"), floor)
				assert.GreaterOrEqual(r, r.number(states[i], "broadcast"), floor)
			}
		})
	})
}
