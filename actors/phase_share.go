package actors

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/pdrun/pdrun/actors/internal/contain"
	"github.com/pdrun/pdrun/actors/internal/delegation"
	"github.com/pdrun/pdrun/actors/internal/scenario"
	"github.com/pdrun/pdrun/scopetree"
)

// startShare runs a worker's part of one phase, beneath a scope that stands for the coordinator's host.
func (s *Scope) startShare(ctx context.Context, w *scenario.Walk, l Load, share *delegation.Share) (*Run, error) {
	p, err := s.Prepare(scenario.HostProgram(share.HostCells, share.HostWires), share.Options...)
	if err != nil {
		return nil, err
	}
	host, err := s.Spawn("share", p.Unnamed("host"))
	for n := 2; errors.Is(err, scopetree.ErrDuplicateChild); n++ {
		host, err = s.Spawn("share-"+strconv.Itoa(n), p.Unnamed("host"))
	}
	if err != nil {
		return nil, err
	}
	var r *Run
	if err = scenario.FillHost(host.tree, share.HostCells); err == nil {
		r, err = host.start(ctx, w, l)
	}
	go func() {
		if r != nil {
			<-r.done
		}
		_ = host.End() // It has ended already if the runtime has.
	}()
	return r, err
}

func errNotForWorkers(why string) error { return fmt.Errorf("it cannot run on a worker: %s", why) }

// startFibersOf starts a worker's fibers, and passes the coordinator's changes to the actor until the phase has ended.
func (a *phaseActor) startFibersOf(ctx actor.Context, share *delegation.Share) {
	if why := a.whyLocal(); why != "" {
		a.group.fail(errNotForWorkers(why))
		return
	}
	a.resize(ctx, share.Fibers)
	a.run.helpers.Go(func() {
		for {
			select {
			case s, open := <-share.Steering:
				if !open {
					return
				}
				a.scope.send(s)
			case <-a.scope.life.Done():
				return
			}
		}
	})
}

// obey makes a change that the coordinator has made in its own copy of the phase.
func (a *phaseActor) obey(ctx actor.Context, s delegation.Steering) {
	err := contain.Call(func() error {
		if s.Pace != nil {
			a.job.Repace(*s.Pace)
		}
		if s.Asked != nil {
			a.level.Asked.Set(*s.Asked)
		}
		if s.Writes == nil {
			return nil
		}
		return a.job.BetweenOps(func() error { return a.level.Apply(s.Writes) })
	})
	if err != nil {
		a.group.fail(err)
	}
	if s.Fibers != nil {
		a.resize(ctx, *s.Fibers)
	}
	if s.CatchUp {
		a.job.CatchUp()
	}
	if s.Stop {
		a.stop(stopPhase{why: "the coordinator stopped it"})
	}
}
