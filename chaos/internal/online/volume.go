package online

import (
	"cmp"
	"context"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/chaos/internal/round"
	"github.com/pdrun/pdrun/kernel"
)

const (
	volumeCycles  = 1024
	readsPerCycle = 256
)

// Volume has fibers read rising cells by every path, as fast as they can, while they and the host raise them.
func Volume(r *round.Round) error {
	r.SetOdds(round.Pick(r.Rand, 0, 0.002, 0.02), 0, round.Pick(r.Rand, 0, 0.005))
	t, err := newTower(r, "commits := chaos_jolt(commits) + 1\n")
	if err != nil {
		return err
	}
	v := &volume{Round: r, tower: t, writing: make([]sync.Mutex, len(t.gauges)), seed: r.Rand.Uint64()}
	for _, view := range t.views {
		out, err := kernel.OutputOf[uint64](t.leaf.Program(), view.wire)
		if err != nil {
			return err
		}
		v.outputs = append(v.outputs, out)
	}
	var report actors.Report
	var over atomic.Bool
	job := actors.Job{Cycles: volumeCycles, Fibers: 2 + r.Rand.IntN(3), Each: v.each}
	r.Go(func() {
		defer over.Store(true)
		var err error
		report, err = t.leaf.Run(r.Context(), job)
		r.Expect(err, round.ErrInjected)
	})
	r.Go(func() { v.fillBatches(&over) })
	r.Storm()
	expectCount(r, t.top, "commits", report.Cycles)
	return nil
}

type volume struct {
	*round.Round
	*tower
	seed    uint64
	outputs []kernel.Output[uint64]
	// writing makes the fibers take turns as a gauge's one writer.
	writing []sync.Mutex
}

func (v *volume) each(_ context.Context, cycle uint64, st *kernel.PolydatState) error {
	dice := rand.New(rand.NewPCG(v.seed, cycle))
	for range readsPerCycle {
		roll := dice.Uint64()
		i := int(roll >> 32 % uint64(len(v.views)))
		if roll%16 == 0 {
			v.raise(i / viewsPerGauge)
		}
		view := v.views[i]
		floor := view.gauge.floor.Load()
		var got uint64
		var err error
		if roll>>8%8 == 0 {
			got, err = number(st.Pull(view.wire))
		} else {
			got, err = v.outputs[i].Pull(st)
		}
		if err != nil || !view.gauge.check(v.Round, view.wire, floor, got) {
			return cmp.Or(err, v.Context().Err())
		}
	}
	v.Checked(readsPerCycle)
	return nil
}

func (v *volume) raise(i int) {
	if v.writing[i].TryLock() {
		defer v.writing[i].Unlock()
		v.Expect(v.gauges[i].raise())
	}
}

// fillBatches checks that a Fill is one read: all its rows and columns have one value of each cell, by whatever path.
func (v *volume) fillBatches(over *atomic.Bool) {
	st, err := v.leaf.NewState()
	if !v.Expect(err) {
		return
	}
	var names []string
	for _, view := range v.views {
		names = append(names, view.wire)
	}
	batch, err := st.NewBatch(names...)
	if !v.Expect(err) {
		return
	}
	floors := make([]uint64, len(v.gauges))
	for n := 0; n < volumeCycles && !over.Load(); n++ {
		for i, g := range v.gauges {
			floors[i] = g.floor.Load()
		}
		rows, err := batch.Fill(uint64(n), 1+n%3)
		if !v.Expect(err) {
			return
		}
		for i, view := range v.views {
			first := batch.Uint64s(i - i%viewsPerGauge)[0]
			for row, got := range batch.Uint64s(i)[:rows] {
				if got != first {
					v.Broke(oneRead, "one Fill gave:\n%s = %d in row 0\n%s = %d in row %d", view.gauge.name, first, view.wire, got, row)
				}
			}
			view.gauge.check(v.Round, "a batch's "+view.wire, floors[i/viewsPerGauge], first)
		}
		v.Checked(1)
		runtime.Gosched()
	}
}

const oneRead round.Guarantee = "a batch is one read"
