package actors

import (
	"sync/atomic"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/pdrun/pdrun/fiber"
)

// adopt asks a scope's actor to spawn the actor of a child. It closes done once it has, or has refused.
type adopt struct {
	child *Scope
	done  chan<- struct{}
}

// launch asks a scope's actor to spawn the fibers of a job. It closes done once they have all stopped, or it has refused.
type launch struct {
	group  *fiberGroup
	job    fiber.Job
	fibers int
	done   chan<- struct{}
}

// duty is a scope's part in a workload. It gets every message of the scope's actor.
type duty interface {
	actor.Actor
	// released is called last, once the scope's wires are gone and its name is free.
	released(ctx actor.Context)
}

// scopeActor is the parent and supervisor of a scope's fibers and children. What it runs of the host's code is
// contained, so it has nothing to crash on.
type scopeActor struct {
	scope *Scope
	// known is closed once the scope has its actor's address, which a duty needs from its first message on.
	known chan struct{}
	// stopping is needed because the library goes on delivering messages and failures to an actor that waits for its
	// children to stop. A child spawned or restarted then would never be stopped.
	stopping bool
}

// spawn starts the scope's actor, as a child of its parent's.
func (s *Scope) spawn(parent actor.SpawnerContext) {
	s.runtime.scopes.Add(1)
	var known chan struct{}
	if s.duty != nil {
		known = make(chan struct{})
		defer close(known)
	}
	s.pid = parent.Spawn(actor.PropsFromProducer(func() actor.Actor { return &scopeActor{scope: s, known: known} }))
	s.list(true)
}

// list enters the scope among its parent's children, or takes it out.
func (s *Scope) list(live bool) {
	p := s.parent
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case !live:
		delete(p.children, s)
	case p.children == nil: // Most scopes have none, so they are spared the map.
		p.children = map[*Scope]bool{s: true}
	default:
		p.children[s] = true
	}
}

func (a *scopeActor) Receive(ctx actor.Context) {
	s := a.scope
	if s.duty != nil {
		<-a.known
		s.duty.Receive(ctx)
	}
	switch msg := ctx.Message().(type) {
	case adopt:
		if !a.stopping {
			msg.child.spawn(ctx)
		}
		close(msg.done)
	case launch:
		if a.stopping {
			close(msg.done)
			return
		}
		var live atomic.Int64
		live.Store(int64(msg.fibers))
		for range msg.fibers {
			msg.group.spawn(ctx, msg.job.NewFiber, func() {
				if live.Add(-1) == 0 {
					close(msg.done)
				}
			})
		}
	case *actor.Stopping:
		a.stopping = true
	case *actor.Stopped: // This comes innermost first.
		s.keepFinalValues()
		_ = s.tree.End() // Only this actor ends the scope, and only once.
		s.list(false)
		s.runtime.scopes.Add(-1)
		if s.duty != nil {
			s.duty.released(ctx)
		}
		close(s.stopped)
	}
}

// HandleFailure restarts a fiber that has panicked. The fiber counts its own panics: the library's budget would stop it
// after ten in all, and make that look like a normal end.
func (a *scopeActor) HandleFailure(_ *actor.ActorSystem, supervisor actor.Supervisor, child *actor.PID,
	_ *actor.RestartStatistics, reason, _ any,
) {
	if c, ok := reason.(*crash); ok && c.restart && !a.stopping {
		supervisor.RestartChildren(child)
	} else {
		supervisor.StopChildren(child)
	}
}
