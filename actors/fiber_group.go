package actors

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/pdrun/pdrun/cellbus/counters"
	"github.com/pdrun/pdrun/fiber"
	"github.com/pdrun/pdrun/scopetree"
)

// fiberGroup is what the fibers of one job share. It outlives their restarts.
type fiberGroup struct {
	scope    *Scope
	ctx      context.Context
	cancel   context.CancelCauseFunc
	restarts atomic.Uint64

	once sync.Once
	err  error
}

// newFiberGroup makes a group whose context ends with ctx or with the scope. End must follow its run.
func newFiberGroup(ctx context.Context, s *Scope) *fiberGroup {
	g := &fiberGroup{scope: s}
	g.ctx, g.cancel = s.within(ctx)
	return g
}

// fail ends the group's work, with the first failure as its error.
func (g *fiberGroup) fail(err error) {
	g.once.Do(func() {
		if g.err = err; g.ctx.Err() != nil && g.scope.life.Err() != nil {
			g.err = scopetree.ErrEnded
		}
	})
	g.cancel(err)
}

// end gives the first failure, once the fibers have stopped.
func (g *fiberGroup) end() error {
	g.once.Do(func() {})
	g.cancel(nil)
	return g.err
}

// spawn starts a fiber as a child of the scope's actor, and calls stopped when it has stopped.
func (g *fiberGroup) spawn(ctx actor.Context, newFiber func(counters.Lane) fiber.Fiber, stopped func()) {
	lane := g.scope.tree.Bus().Counters().TakeLane()
	a := &fiberActor{group: g, fiber: newFiber(lane), lane: lane, stopped: stopped}
	g.scope.runtime.fibers.Add(1)
	ctx.Spawn(actor.PropsFromProducer(func() actor.Actor { return a }, actor.WithDispatcher(dispatcher{})))
}
