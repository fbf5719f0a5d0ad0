package actors

import (
	"errors"
	"slices"
	"time"

	"github.com/pdrun/pdrun/actors/internal/contain"
	"github.com/pdrun/pdrun/actors/internal/delegation"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// followEvery is the least time between two changes of a phase's rate or size, so that a cell that every op writes costs
// little. It is also the step of a ramp of fibers.
const followEvery = 10 * time.Millisecond

// follower has a phase's actor follow its wires and its stages of concurrency.
type follower struct {
	phase *phaseActor
	// schedule is the last one that was sound, and rates and fibers are what the actor was last told.
	schedule plan.Schedule
	rates    plan.Profile
	fibers   int
	asked    plan.Profiles
	// refused says that the wires hold a value that cannot be followed.
	refused bool
}

// startFollower subscribes to the cells beneath the rate and the concurrency, and follows them until the phase has ended.
func (a *phaseActor) startFollower() error {
	p, changed := &a.phase, make(chan struct{}, 1)
	cells, err := p.Workload.ControlSources(p.Plan, p.Scope)
	if err != nil {
		return err
	}
	changed <- struct{}{} // A cell may have been written since the schedule was read.
	var stops []func()
	for _, cell := range cells {
		stops = append(stops, cell.Notify(changed))
	}
	f := &follower{phase: a, schedule: p.Schedule, rates: p.Schedule.Rates(), fibers: a.job.Concurrency(), asked: p.Schedule.Asked}
	if p.OwnFibers(p.Schedule.Fibers(0)) == 0 {
		f.rates = plan.Paused()
	}
	a.run.helpers.Go(func() {
		f.follow(changed)
		for _, stop := range stops {
			stop()
		}
	})
	return nil
}

func (f *follower) follow(changed <-chan struct{}) {
	over := f.phase.scope.life.Done()
	for {
		if f.schedule.FiberProfile == nil || len(changed) > 0 {
			select {
			case <-changed:
				f.read()
			case <-over:
				return
			}
		}
		f.steer()
		select {
		case <-time.After(followEvery):
		case <-over:
			return
		}
	}
}

// read keeps the last sound schedule if the wires hold a bad value, since a slip must not end a long run.
func (f *follower) read() {
	a := f.phase
	err := contain.Call(func() error {
		s, err := a.phase.Workload.Controls(a.phase.Plan, a.phase.Scope, f.schedule)
		if err == nil && a.phase.Shard != nil && !sameControls(s, f.schedule) {
			return errors.New("they are totals over all shards, and the others would not follow")
		}
		if err == nil {
			f.schedule = s
		}
		return err
	})
	if err != nil && !f.refused && a.scope.life.Err() == nil {
		a.warn("it kept its rate and concurrency: " + err.Error())
	}
	f.refused = err != nil
}

func sameControls(a, b plan.Schedule) bool {
	return slices.Equal(a.Rates(), b.Rates()) && a.Concurrency == b.Concurrency && slices.Equal(a.FiberProfile, b.FiberProfile)
}

func (f *follower) steer() {
	a, rates, fibers := f.phase, f.schedule.Rates(), f.phase.phase.OwnFibers(f.schedule.Fibers(f.phase.job.Now()))
	asked := f.schedule.Asked
	if a.level.SearchRate > 0 { // The search's result would be wrong if a step did not run at its own rate.
		rates, asked.Rates = a.phase.Schedule.Rates(), a.phase.Schedule.Rates()
	}
	if !slices.Equal(asked.Rates, f.asked.Rates) || !slices.Equal(asked.Fibers, f.asked.Fibers) {
		a.level.Asked.Set(asked)
		a.crew.tell(delegation.Steering{Asked: &asked})
	}
	if fibers == 0 { // One fiber stays, to wait for the end of the phase.
		rates, fibers = plan.Paused(), 1
	}
	if !slices.Equal(rates, f.rates) {
		a.scope.send(setRate(rates))
	}
	if fibers != f.fibers {
		a.scope.send(resize(fibers))
	}
	f.rates, f.fibers, f.asked = rates, fibers, asked
}
