package actors

import (
	"fmt"
	"runtime/debug"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/pdrun/pdrun/actors/internal/contain"
	"github.com/pdrun/pdrun/cellbus/counters"
	"github.com/pdrun/pdrun/fiber"
)

// maxPanics is the number of panics at one cycle that ends a run.
const maxPanics = 3

// work tells a fiber to work on one more chunk. It carries nothing, since a panic loses the message in hand.
type work struct{}

// crash is the reason for which a fiber's actor fails.
type crash struct{ restart bool }

// fiberActor runs one fiber. Every incarnation is this same value, so that its progress survives a restart.
type fiberActor struct {
	group *fiberGroup
	fiber fiber.Fiber
	lane  counters.Lane
	// panics counts the panics in a row at one cycle.
	panics  int
	stopped func()
}

func (a *fiberActor) Receive(ctx actor.Context) {
	switch ctx.Message().(type) {
	case *actor.Started:
		ctx.Send(ctx.Self(), work{})
	case work:
		more, err := a.step()
		if err != nil {
			a.group.fail(err)
		}
		if more && err == nil {
			ctx.Send(ctx.Self(), work{})
		} else {
			ctx.Stop(ctx.Self())
		}
	case *actor.Stopped:
		// The library keeps stopped actors reachable from their parent, so the state and its values are let go here.
		scope, lane, stopped := a.group.scope, a.lane, a.stopped
		*a = fiberActor{}
		scope.tree.Bus().Counters().ReturnLane(lane)
		scope.runtime.fibers.Add(-1)
		stopped()
	}
}

// step turns a panic into a crash for the supervisor, which would otherwise get neither the cycle nor the stack.
func (a *fiberActor) step() (more bool, err error) {
	returned := false
	defer func() {
		if !returned {
			panic(a.crashed(recover()))
		}
	}()
	more, err = a.fiber.Step(a.group.ctx)
	returned = true
	return more, err
}

func (a *fiberActor) crashed(reason any) *crash {
	cycle, again := a.fiber.Restart()
	if a.panics++; !again {
		a.panics = 1
	}
	switch {
	case reason == nil:
		a.group.fail(fmt.Errorf("cycle %d: %w", cycle, contain.ErrGoexit))
	case a.panics == maxPanics:
		cause, ok := reason.(error)
		if !ok {
			cause = fmt.Errorf("%v", reason)
		}
		a.group.fail(fmt.Errorf("cycle %d: %d panics in a row, the last: %w\n%s", cycle, maxPanics, cause, debug.Stack()))
	default:
		a.group.restarts.Add(1)
		a.group.scope.tree.Bus().Counters().Restarts().In(a.lane).Add(1)
		return &crash{restart: true}
	}
	return &crash{}
}

// dispatcher is the library's default, but for one thing: if runtime.Goexit takes the goroutine, the mailbox goes on
// in another. Otherwise it would stay marked as running, and its scope would wait for it for ever.
type dispatcher struct{}

func (dispatcher) Throughput() int { return 300 }

func (d dispatcher) Schedule(process func()) {
	go func() {
		returned := false
		defer func() {
			if !returned {
				d.Schedule(process)
			}
		}()
		process()
		returned = true
	}()
}
