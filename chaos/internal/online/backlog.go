package online

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/chaos/internal/round"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

const eachCycleOnce round.Guarantee = "each cycle of a phase runs exactly once"

const backlogCycles = 8192

const backlogSource = `
params: {adapter: tally}
phases:
  behind:
    cycles: %d
    concurrency: %d
    rate: 100000000
    ops: {count: "{cycle}"}
`

// Backlog runs a phase at a rate that it cannot keep, with a driver that takes no time. Every op is then overdue, so the
// fibers race for each one. At a rate that they can keep, they take turns.
func Backlog(r *round.Round) error {
	r.SetOdds(round.Pick(r.Rand, 0, 0.002), 0, 0)
	t := &tally{Round: r}
	drivers := map[string]driver.Driver{"tally": t}
	w, err := workload.Load("backlog.yaml", fmt.Appendf(nil, backlogSource, backlogCycles, 2+r.Rand.IntN(6)),
		workload.Options{Declarations: driver.Declarations(drivers)})
	if err != nil {
		return err
	}
	r.Go(func() { _, err = r.Runtime.RunWorkload(r.Context(), actors.Load{Workload: w, Drivers: drivers}) })
	if r.Storm(); err != nil {
		return err
	}
	for cycle := range t.sent {
		if n := t.sent[cycle].Load(); n != 1 {
			r.Broke(eachCycleOnce, "a phase of %d cycles was behind its rate\ncycle %d was sent %d times", backlogCycles, cycle, n)
		}
	}
	r.Checked(backlogCycles)
	return nil
}

// tally is a driver, and each of its sessions. It counts how often each cycle is sent.
type tally struct {
	*round.Round
	sent [backlogCycles]atomic.Int32
}

func (t *tally) Open(context.Context, []*workload.Op) (driver.Session, error) { return t, nil }

func (*tally) Close() error { return nil }

func (t *tally) Do(_ context.Context, _ int, args []kernel.Value) (driver.Reply, error) {
	cycle, err := number(args[0], nil)
	if cycle >= backlogCycles {
		t.Broke(eachCycleOnce, "a phase of %d cycles sent cycle %d", backlogCycles, cycle)
	} else {
		t.sent[cycle].Add(1)
	}
	t.Disturb(false)
	return driver.Reply{}, err
}
