package actors

import (
	"github.com/asynkron/protoactor-go/actor"
)

// adopt asks a scope's actor to spawn the actor of a child. It closes done once it has, or has refused.
type adopt struct {
	child *Scope
	done  chan<- struct{}
}

// launch asks a scope's actor to spawn the fibers of a run.
type launch struct{ run *run }

// scopeActor is the parent and supervisor of a scope's fibers and children. It runs none of the host's code, so it has
// nothing to crash on.
type scopeActor struct {
	scope *Scope
	// stopping is needed because the library goes on delivering messages and failures to an actor that waits for its
	// children to stop. A child spawned or restarted then would never be stopped.
	stopping bool
}

func (s *Scope) props() *actor.Props {
	return actor.PropsFromProducer(func() actor.Actor { return &scopeActor{scope: s} })
}

func (a *scopeActor) Receive(ctx actor.Context) {
	switch msg := ctx.Message().(type) {
	case adopt:
		if !a.stopping {
			a.scope.runtime.scopes.Add(1)
			msg.child.pid = ctx.Spawn(msg.child.props())
		}
		close(msg.done)
	case launch:
		if a.stopping {
			close(msg.run.stopped)
			return
		}
		for _, f := range msg.run.fibers {
			a.scope.runtime.fibers.Add(1)
			ctx.Spawn(f.props())
		}
	case *actor.Stopping:
		a.stopping = true
	case *actor.Stopped: // This comes innermost first.
		_ = a.scope.tree.End() // Only this actor ends the scope, and only once.
		a.scope.runtime.scopes.Add(-1)
		close(a.scope.stopped)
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
