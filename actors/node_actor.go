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

// errReplayed ends a scenario after the op that it was asked to repeat.
var errReplayed = errors.New("replayed")

// stepEnded tells a node that the step beneath it has ended, and has released its wires.
type stepEnded struct{ last bool }

// step is what the actors of a scenario's nodes and phases have in common.
type step struct {
	run   *Run
	scope *Scope
	level *scenario.Level
	// outer is the actor of the node around it, or nil.
	outer *actor.PID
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
		ctx.Send(s.outer, stepEnded{s.last})
	}
}

// nodeActor runs a node of a scenario: it starts the steps beneath it, each when the last has ended.
type nodeActor struct{ step }

func (a *nodeActor) Receive(ctx actor.Context) {
	switch msg := ctx.Message().(type) {
	case *actor.Started:
		a.advance(ctx)
	case stepEnded:
		a.last = msg.last
		a.advance(ctx)
	}
}

func (a *nodeActor) advance(ctx actor.Context) {
	r := a.run
	switch {
	case a.scope.life.Err() != nil:
		return
	case a.last || r.ctx.Err() != nil || r.top != nil && r.isDraining():
		a.finish(ctx, r.ctx.Err())
		return
	}
	search, cancel := a.scope.within(r.ctx)
	defer cancel(nil)
	var next *scenario.Level
	err := contain.Call(func() (err error) {
		next, err = a.level.Next(search)
		return err
	})
	if next == nil {
		if err != nil && r.ctx.Err() == nil {
			err = cmp.Or(context.Cause(search), err)
		}
		a.finish(ctx, err)
		return
	}
	child := newScope(a.scope, a.scope.runtime, next.Scope)
	s := step{run: r, scope: child, level: next, outer: ctx.Self()}
	if child.duty = (&nodeActor{s}); next.Phase != nil {
		child.duty = &phaseActor{step: s}
	}
	if r.top == nil {
		r.top = child
	}
	child.spawn(ctx)
}
