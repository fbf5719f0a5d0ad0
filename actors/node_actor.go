package actors

import (
	"cmp"
	"context"
	"errors"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/pdrun/pdrun/actors/internal/contain"
	"github.com/pdrun/pdrun/actors/internal/scenario"
	"github.com/pdrun/pdrun/scopetree"
)

var (
	// errReplayed ends a scenario after the op that it was asked to repeat.
	errReplayed = errors.New("replayed")
	// errHalted and errSiblingsEnded say why a step is to end early.
	errHalted        = errors.New("the run was stopped")
	errSiblingsEnded = errors.New("the phases beside it ended")
)

// stepEnded tells a node that the step beneath it has ended, and has released its wires.
type stepEnded struct{ last, daemon bool }

// step is what the actors of a scenario's nodes and phases have in common.
type step struct {
	run   *Run
	scope *Scope
	level *scenario.Level
	// outer is the actor of the node around it, or nil.
	outer *actor.PID
	// ending is done when the step is to start nothing more, and to end. Its cause says why.
	ending context.Context
	// finished says that the step has ended itself, and last that no step is to follow.
	finished, last bool
}

// finish ends the step's scope, and with an error the run.
func (s *step) finish(ctx actor.Context, err error) {
	s.settle(err)
	s.scope.cancel(scopetree.ErrEnded)
	ctx.Stop(ctx.Self())
}

func (s *step) settle(err error) {
	if s.finished, s.last = true, s.last || err != nil; err != nil && !errors.Is(err, errReplayed) {
		s.run.stop(err)
	}
}

// released implements duty.
func (s *step) released(ctx actor.Context) {
	if !s.finished { // The host has ended this scope, or one around it.
		s.settle(scopetree.ErrEnded)
	}
	if s.outer != nil {
		ctx.Send(s.outer, stepEnded{s.last, s.level.Daemon})
	}
}

// nodeActor runs a node of a scenario. It starts the steps beneath it: all at once, or each when the last has ended. It does
// not wait for a daemon, and ends its daemons once the others have ended.
type nodeActor struct {
	step
	running, daemons int
	// exhausted says that no more steps will start.
	exhausted bool
	// daemonsEnding is the ending of the node's daemons.
	daemonsEnding context.Context
	endDaemons    context.CancelCauseFunc
}

func (a *nodeActor) Receive(ctx actor.Context) {
	switch msg := ctx.Message().(type) {
	case *actor.Started:
		a.daemonsEnding, a.endDaemons = context.WithCancelCause(a.ending)
		a.advance(ctx)
		a.run.started()
	case stepEnded:
		if a.last = a.last || msg.last; msg.daemon {
			a.daemons--
		} else {
			a.running--
		}
		a.advance(ctx)
	case *actor.Stopped:
		a.endDaemons(nil)
		if found := a.level.SearchResult(); found != nil {
			a.run.addSearch(*found)
		}
	}
}

func (a *nodeActor) advance(ctx actor.Context) {
	a.run.starting.Add(1) // Between two steps, the run is not at a standstill.
	defer a.run.started()
	for a.scope.life.Err() == nil && !a.exhausted && (a.running == 0 || a.level.Parallel) {
		a.exhausted = !a.startNext(ctx)
	}
	if a.scope.life.Err() == nil && a.exhausted && a.running == 0 {
		if a.endDaemons(errSiblingsEnded); a.daemons == 0 {
			a.finish(ctx, a.run.ctx.Err())
		}
	}
}

// startNext starts the next step, and reports whether there was one.
func (a *nodeActor) startNext(ctx actor.Context) bool {
	r := a.run
	if a.last || a.ending.Err() != nil || r.top != nil && r.isDraining() {
		return false
	}
	listing, cancel := a.scope.within(a.ending)
	defer cancel(nil)
	var next *scenario.Level
	err := contain.Call(func() (err error) {
		next, err = a.level.Next(listing)
		return err
	})
	if next == nil {
		if err != nil && a.ending.Err() == nil {
			r.stop(cmp.Or(context.Cause(listing), err))
		}
		return false
	}
	child := newScope(a.scope, a.scope.runtime, next.Scope)
	s := step{run: r, scope: child, level: next, outer: ctx.Self(), ending: a.ending}
	if next.Daemon {
		s.ending, a.daemons = a.daemonsEnding, a.daemons+1
	} else {
		a.running++
	}
	if child.duty = (&nodeActor{step: s}); next.Phase != nil {
		child.duty = &phaseActor{step: s, place: r.reserve()}
	}
	child.runtime.writes.follow(child, child.Program())
	if r.top == nil {
		r.top = child
	}
	r.starting.Add(1)
	child.spawn(ctx)
	return true
}
