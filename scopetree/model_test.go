package scopetree_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree"
)

var modelSeeds = flag.Uint64("model.seeds", 60, "how many random trees to compare with the model")

func TestRandomTreesAgreeWithTheModel(t *testing.T) {
	for seed := range *modelSeeds {
		w := &modelWorld{t: t, seed: seed, rng: rand.New(rand.NewPCG(seed, 0))}
		w.run()
	}
}

// modelHandle is a live scope, or a state of it, beside its model.
type modelHandle struct {
	*modelReader
	label string
	live  *scopetree.Scope
	// state is nil for the scope itself.
	state   *kernel.PolydatState
	batch   *kernel.Batch
	columns []string
}

func (h *modelHandle) wires() interface {
	Pull(name string) (kernel.Value, error)
	SetWire(name string, v any) error
	Commit() error
} {
	if h.state != nil {
		return h.state
	}
	return h.live
}

type modelWorld struct {
	t       *testing.T
	seed    uint64
	rng     *rand.Rand
	steps   []string
	handles []*modelHandle
	weather uint64
}

func (w *modelWorld) log(format string, args ...any) {
	w.steps = append(w.steps, fmt.Sprintf(format, args...))
}

// String is the text of a failure.
func (w *modelWorld) String() string {
	return fmt.Sprintf("seed %d:\n%s", w.seed, strings.Join(w.steps, "\n"))
}

func (w *modelWorld) run() {
	m := &modelScope{wires: map[string]*modelWire{}, weather: &w.weather}
	m.own = m.newReader()
	params := map[string]any{}
	for range w.rng.IntN(3) {
		name, n := modelPick(w.rng, modelNames()), w.rng.Uint64N(1000)
		params[name], m.wires[name] = n, &modelWire{kind: modelConst, value: modelSome(n)}
	}
	w.log("parameters %v", params)
	root, err := scopetree.NewRoot(params, kernel.WithFunc("blend", modelBlend),
		kernel.WithFunc("weather", func() uint64 { return w.weather }, kernel.Volatile))
	require.NoError(w.t, err, w)
	w.handles = []*modelHandle{{modelReader: m.own, label: "/", live: root}}
	for range 3 {
		w.child(w.handles[len(w.handles)-1])
	}
	actions := slices.Concat(
		[]func(*modelHandle){w.child, w.child, w.end, w.changeWeather},
		slices.Repeat([]func(*modelHandle){w.newState, w.update, w.commit, w.advance, w.fill}, 3),
		slices.Repeat([]func(*modelHandle){w.write, w.pull, w.pull}, 8),
	)
	for range 200 {
		modelPick(w.rng, actions)(modelPick(w.rng, w.handles))
	}
	require.NoError(w.t, root.End(), w)
	require.Zero(w.t, root.Bus().Counters().LiveCells(), w)
}

func (w *modelWorld) child(h *modelHandle) {
	m, src := modelChild(w.rng, h.scope)
	name, engine := fmt.Sprint("s", len(w.steps)), modelPick(w.rng, []kernel.Engine{kernel.Interpreter, kernel.Closure, kernel.Native})
	w.log("%s: child %s on %s\n    %s", h.live.Path(), name, engine, strings.ReplaceAll(src, "\n", "\n    "))
	s, err := h.live.Child(name, src, kernel.WithEngine(engine))
	require.NoError(w.t, err, w)
	w.handles = append(w.handles, &modelHandle{modelReader: m.own, label: s.Path(), live: s})
}

func (w *modelWorld) newState(h *modelHandle) {
	s := &modelHandle{modelReader: h.scope.newReader(), label: fmt.Sprint(h.live.Path(), "#", len(w.steps)), live: h.live}
	for _, wire := range h.live.Program().Wires() {
		if w.rng.IntN(2) == 0 {
			s.columns = append(s.columns, wire.Name)
		}
	}
	w.log("%s: new state, with a batch of %v", s.label, s.columns)
	var err error
	s.state, err = h.live.NewState()
	require.NoError(w.t, err, w)
	s.batch, err = s.state.NewBatch(s.columns...)
	require.NoError(w.t, err, w)
	w.handles = append(w.handles, s)
}

func (w *modelWorld) end(h *modelHandle) {
	if h.state != nil || h.scope.parent == nil {
		return
	}
	w.log("%s: end", h.label)
	require.NoError(w.t, h.live.End(), w)
	w.handles = slices.DeleteFunc(w.handles, func(other *modelHandle) bool {
		if !strings.HasPrefix(other.live.Path()+"/", h.label+"/") {
			return false
		}
		_, err := other.live.Pull("cycle")
		require.ErrorIs(w.t, err, scopetree.ErrEnded, w)
		return true
	})
}

func (w *modelWorld) changeWeather(*modelHandle) {
	w.weather++
	w.log("weather = %d", w.weather)
}

func (w *modelWorld) advance(h *modelHandle) {
	var coords []uint64
	for _, name := range h.scope.inputs {
		h.coords[name] = w.rng.Uint64N(50)
		coords = append(coords, h.coords[name])
	}
	w.log("%s: inputs %v", h.label, coords)
	if h.state != nil {
		h.state.SetInputs(coords...)
	} else {
		require.NoError(w.t, h.live.SetInputs(coords...), w)
	}
}

func (w *modelWorld) commit(h *modelHandle) {
	w.log("%s: commit", h.label)
	require.ErrorIs(w.t, h.wires().Commit(), h.commit(), w)
}

func (w *modelWorld) write(h *modelHandle) {
	name, v := modelPick(w.rng, modelNames()), modelRandomValue(w.rng)
	w.log("%s: set %s = %s", h.label, name, v)
	require.ErrorIs(w.t, h.wires().SetWire(name, v.host()), w.store(h, name, v), w)
}

func (w *modelWorld) update(h *modelHandle) {
	if h.state == nil {
		return
	}
	name := modelPick(w.rng, modelNames())
	w.log("%s: update %s", h.label, name)
	old := h.read(name)
	err := h.state.Update(name, func(got kernel.Value) any {
		w.same(old, got)
		return old.n + 1
	})
	require.ErrorIs(w.t, err, w.store(h, name, modelSome(old.n+1)), w)
}

// store is a write in the model.
func (w *modelWorld) store(h *modelHandle, name string, v modelValue) error {
	switch local, cell := h.scope.wires[name], h.scope.cell(name); {
	case h.scope.closest(name) == nil:
		return kernel.ErrUnknownWire
	case cell != nil:
		cell.value = v
	case local == nil || local.kind != modelOwnExtern:
		return kernel.ErrReadOnly
	case h.state != nil:
		h.private[name] = v
	default:
		local.value = v
		for _, other := range w.handles {
			if other.scope == h.scope {
				delete(other.private, name)
			}
		}
	}
	return nil
}

func (w *modelWorld) same(want modelValue, got kernel.Value) {
	n, err := kernel.As[uint64](got)
	w.sameNumber(want, n, err)
}

func (w *modelWorld) sameNumber(want modelValue, n uint64, err error) {
	var got modelValue
	if !errors.Is(err, kernel.ErrNone) {
		require.NoError(w.t, err, w)
		got = modelSome(n)
	}
	require.Equal(w.t, want, got, w)
}

func (w *modelWorld) pull(h *modelHandle) {
	name := modelPick(w.rng, modelNames())
	if out, err := kernel.OutputOf[uint64](h.live.Program(), name); err == nil && h.state != nil && w.rng.IntN(2) == 0 {
		w.log("%s: pull the output %s", h.label, name)
		n, err := out.Pull(h.state)
		w.sameNumber(h.read(name), n, err)
		return
	}
	w.log("%s: pull %s", h.label, name)
	got, err := h.wires().Pull(name)
	if h.scope.closest(name) == nil {
		require.ErrorIs(w.t, err, kernel.ErrUnknownWire, w)
		return
	}
	require.NoError(w.t, err, w)
	w.same(h.read(name), got)
}

func (w *modelWorld) fill(h *modelHandle) {
	if h.state == nil {
		return
	}
	start, rows := w.rng.Uint64N(50), 1+w.rng.IntN(10)
	w.log("%s: fill %d rows from %d", h.label, rows, start)
	n, err := h.batch.Fill(start, rows)
	require.NoError(w.t, err, w)
	require.Equal(w.t, rows, n, w)
	for row := range rows {
		h.setCycle(start + uint64(row))
		for column, name := range h.columns {
			w.same(h.read(name), h.batch.Value(column, row))
		}
	}
}
