package actors

import (
	"slices"
	"time"

	"github.com/pdrun/pdrun/actors/internal/contain"
	"github.com/pdrun/pdrun/actors/internal/delegation"
	"github.com/pdrun/pdrun/actors/internal/ops"
	"github.com/pdrun/pdrun/actors/internal/scenario"
	"github.com/pdrun/pdrun/fiber/driver"
)

const (
	// notice is how far ahead a coordinator sets a change of rate, so that its workers have the leases before they are due.
	notice = 50 * time.Millisecond
	// mirrorEvery is the least time between two sendings of a phase's wires, so that a cell that every op writes costs little.
	mirrorEvery = 25 * time.Millisecond
)

// crew is the workers that run a phase in place of its own fibers.
type crew struct {
	steer chan delegation.Steering
	// stopped is closed when they have all stopped.
	stopped chan struct{}
}

func newCrew() *crew { return &crew{make(chan delegation.Steering), make(chan struct{})} }

// tell passes a change to the workers. A phase that runs here has a nil crew, and nobody to tell.
func (c *crew) tell(s delegation.Steering) {
	if c == nil {
		return
	}
	select {
	case c.steer <- s:
	case <-c.stopped:
	}
}

// recall has the workers give back the units that they have not claimed, so that a rate can count from just where they are.
func (c *crew) recall() {
	recalled := make(chan struct{})
	c.tell(delegation.Steering{Recalled: recalled})
	select {
	case <-recalled:
	case <-c.stopped:
	}
}

// whyLocal says why the phase cannot go to workers, or is empty if it can.
func (a *phaseActor) whyLocal() string {
	p := &a.phase
	switch {
	case p.OnlyCycle != nil || p.DryRun != nil || p.Trace != nil:
		return "it is being shown, traced or replayed"
	case slices.ContainsFunc(p.Ops, (*ops.Program).SetsControl):
		return "it sets its own rate or concurrency"
	case slices.ContainsFunc(p.Ops, (*ops.Program).WritesShared):
		return "it writes a shared wire"
	}
	for _, op := range p.Ops {
		if why := a.level.WhyOneProcess(op); why != "" {
			return why
		}
	}
	if name := a.level.UnsendableHostWire(p.Ops); name != "" {
		return "it uses the host's wire '" + name + "', which cannot be copied"
	}
	return a.whyDriversAreLocal()
}

func (a *phaseActor) whyDriversAreLocal() string {
	for _, op := range a.level.Phase.Ops {
		d := driver.DeclarationOf(a.run.walk.Drivers[op.Adapter])
		if d.WhyLocal == "" && d.WhyOpIsLocal != nil {
			d.WhyLocal = d.WhyOpIsLocal(op)
		}
		if d.WhyLocal != "" {
			return d.WhyLocal
		}
	}
	return ""
}

// delegate has workers run the phase. That takes as long as the phase, so it has a goroutine of its own.
func (a *phaseActor) delegate(run delegation.Delegate) {
	a.live = 1
	a.job.Resize(a.job.Concurrency())
	p := &a.phase
	a.run.helpers.Go(func() {
		defer a.scope.send(workDone{})
		defer close(a.crew.stopped)
		var mirror *scenario.Mirror
		err := contain.Call(func() (err error) {
			mirror, err = a.level.NewMirror(p.Ops)
			return err
		})
		if err == nil {
			a.run.helpers.Go(func() { a.sendWrites(mirror) })
			err = run(a.group.ctx, p.Workload, delegation.Assignment{
				Name: p.Name, Layers: mirror.Layers, Schedule: p.Schedule, HostWires: p.Workload.HostWires, HostCells: mirror.HostCells,
			}, a.job, a.crew.steer)
		}
		if err != nil {
			a.group.fail(err)
		}
	})
}

// sendWrites passes on what is written to the wires that the phase sees, until its workers have stopped.
func (a *phaseActor) sendWrites(mirror *scenario.Mirror) {
	changed := make(chan struct{}, 1)
	for _, cell := range mirror.Sources {
		defer cell.Notify(changed)()
	}
	for {
		var writes []scenario.Write
		err := contain.Call(func() (err error) {
			writes, err = mirror.Changes()
			return err
		})
		if err != nil {
			if a.scope.life.Err() == nil {
				a.group.fail(err)
			}
			return
		}
		if len(writes) > 0 {
			a.crew.tell(delegation.Steering{Writes: writes})
		}
		select {
		case <-time.After(mirrorEvery):
		case <-a.crew.stopped:
		}
		select {
		case <-changed:
		case <-a.crew.stopped:
			return
		}
	}
}
