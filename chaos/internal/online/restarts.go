package online

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/chaos/internal/round"
	"github.com/pdrun/pdrun/kernel"
)

const panicBudget round.Guarantee = "the third panic at one cycle ends a run, and no other does"

// Restarts has cycles panic as planned, each after it has spoilt its fiber's state by writing an extern there.
func Restarts(r *round.Round) error {
	r.SetOdds(0.1, 0.002, 0) // With no panics but those planned, the count of restarts is known.
	t, err := newTower(r, "extern spoilt: u64 = 0\nn := cycle\ncommits := commits + 1\n")
	if err != nil {
		return err
	}
	cycles := make([]plannedCycle, 1+r.Rand.IntN(300))
	var restarts uint64
	for i := range cycles {
		cycles[i].panics = round.Pick[int32](r.Rand, 0, 0, 0, 0, 0, 1, 1, 2)
		restarts += uint64(cycles[i].panics)
	}
	fatal := r.Rand.IntN(4) == 0
	if fatal {
		cycles[r.Rand.IntN(len(cycles))].panics = 3
	}
	job := actors.Job{Start: round.Pick(r.Rand, 0, 1000, ^uint64(0)-5), Cycles: uint64(len(cycles)), Fibers: 1 + r.Rand.IntN(4)}
	job.Each = func(_ context.Context, cycle uint64, st *kernel.PolydatState) error {
		if cycle-job.Start >= job.Cycles {
			r.Broke(round.CountsAddUp, "a job of %d cycles from %d ran cycle %d", job.Cycles, job.Start, cycle)
			return nil
		}
		return cycles[cycle-job.Start].run(r, cycle, st)
	}
	var report actors.Report
	r.Go(func() { report, err = t.leaf.Run(r.Context(), job) })
	r.Storm()

	switch {
	case fatal && !errors.Is(err, round.ErrInjected):
		r.Broke(panicBudget, "a cycle panicked three times\nthe run gave %+v and the error %v", report, err)
	case !fatal && (err != nil || report != actors.Report{Cycles: job.Cycles, Restarts: restarts}):
		r.Broke(panicBudget, "%d cycles had %d panics, at most two each\nthe run gave %+v and the error %v", job.Cycles, restarts, report, err)
	}
	var finished uint64
	for i := range cycles {
		calls, want := cycles[i].calls.Load(), cycles[i].panics+1
		if calls > want || calls < want && !fatal {
			r.Broke(round.CountsAddUp, "cycle %d panicked %d times, and ran %d", job.Start+uint64(i), cycles[i].panics, calls)
		}
		if calls == want {
			finished++
		}
	}
	if finished != report.Cycles {
		r.Broke(round.CountsAddUp, "%d cycles finished\nthe run gave %+v", finished, report)
	}
	expectCount(r, t.top, "commits", finished)
	return nil
}

type plannedCycle struct {
	panics int32
	calls  atomic.Int32
}

func (c *plannedCycle) run(r *round.Round, cycle uint64, st *kernel.PolydatState) error {
	if spoilt, err := number(st.Pull("spoilt")); r.Expect(err) && spoilt != 0 {
		r.Broke(round.FreshRestart, "a cycle set the extern spoilt to 1 in its state, and panicked\nthen cycle %d read %d", cycle, spoilt)
	}
	if n, err := number(st.Pull("n")); r.Expect(err) && n != cycle {
		r.Broke(round.FreshRestart, "cycle %d has a state at cycle %d", cycle, n)
	}
	r.Checked(2)
	if c.calls.Add(1) > c.panics {
		return nil
	}
	r.Expect(st.SetWire("spoilt", 1))
	r.Injected(1)
	panic(round.ErrInjected)
}
