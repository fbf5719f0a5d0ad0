package main

import (
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/asynkron/protoactor-go/actor" //nolint:depguard // A bare actor is the peer of a scope.

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree"
)

const (
	ownerSource = "input cycle: u64\nshared budget := 0\nepoch := cycle + 1\n"
	childSource = "input cycle: u64\nconst limit := 10 * 10\nid := mod(hash(cycle), limit) + budget + epoch\n"
	// answer is what each timed wire holds.
	answer = 42
)

// scopeRows measure, in process, what scopes and fibers cost.
func scopeRows() group {
	local := wireAt{"cycle + 42", 0}
	near, same := target{moreBy: 3}, target{atMost: 1.1}
	return group{"scopes", []row{
		reads("read-shared", "unchanged shared cell / cached local wire", near, wireAt{"budget", 1}, local),
		reads("read-broadcast", "unchanged broadcast / cached local wire", near, wireAt{"epoch", 1}, local),
		reads("depth-shared", "unchanged shared cell, depth 100 / 1", same, wireAt{"budget", 100}, wireAt{"budget", 1}),
		reads("depth-broadcast", "unchanged broadcast, depth 100 / 1", same, wireAt{"epoch", 100}, wireAt{"epoch", 1}),
		{
			name: "spawn", work: "spawn and end a prepared child / a bare actor", unit: "ns",
			target: target{atMost: 10}, runs: 11, prepare: sides(spawnScopes, spawnActors),
		}, {
			// This precedes the idle rows, since Go keeps their goroutine records, which would hide a small leak.
			name: "lifetimes", work: "live heap after 1M scope lifetimes / after 100k", unit: "kB",
			target: target{atMost: 1.1}, runs: 1, prepare: lifetimes,
		}, {
			name: "idle-scopes", work: "heap and stacks of 10,000 idle scopes / bare actors", unit: "MB",
			target: target{bothUnder: 100}, runs: 1, prepare: sides(idleScopes, idleActors),
		}, {
			name: "idle-fibers", work: "heap and stacks of 10,000 blocked fibers / bare actors", unit: "MB",
			target: target{bothUnder: 100}, runs: 1, prepare: sides(idleFibers, idleActors),
		},
	}}
}

func sides(ours, peer sample) func(*builder) (sample, sample, error) {
	return func(*builder) (sample, sample, error) { return ours, peer, nil }
}

// family is a scope whose cell has been written and whose broadcast has moved, and a small child that reads both.
type family struct {
	owner *actors.Scope
	child *scopetree.Prepared
}

func withFamily(measure func(family) (float64, error)) (float64, error) {
	r, err := actors.Start(nil)
	if err != nil {
		return 0, err
	}
	defer r.Close()
	owner, err := r.Root().Child("owner", ownerSource)
	if err != nil {
		return 0, err
	}
	child, err := owner.Prepare(childSource)
	if err := errors.Join(err, owner.SetWire("budget", answer), owner.SetInputs(answer-1)); err != nil {
		return 0, err
	}
	return measure(family{owner, child})
}

// wireAt is an expression in a scope that many levels beneath the owner. At depth 0 it is in a program by itself,
// which has no cell to poll.
type wireAt struct {
	expr  string
	depth int
}

func reads(name, work string, t target, ours, peer wireAt) row {
	return row{name: name, work: work, unit: "ns/read", target: t, runs: 21, prepare: sides(ours.timed, peer.timed)}
}

func (w wireAt) start(scope *actors.Scope) (*kernel.Program, *kernel.PolydatState, error) {
	source := "input cycle: u64\nx := " + w.expr
	if w.depth == 0 {
		p, err := kernel.Compile(source)
		if err != nil {
			return nil, nil, err
		}
		state, err := p.NewState()
		return p, state, err
	}
	for level := 1; level <= w.depth; level++ {
		text := "input cycle: u64"
		if level == w.depth {
			text = source
		}
		var err error
		if scope, err = scope.Child("inner", text); err != nil {
			return nil, nil, err
		}
	}
	state, err := scope.NewState()
	return scope.Program(), state, err
}

// timed gives the best of many bursts, since a busy neighbour costs more than the difference that is looked for.
func (w wireAt) timed() (float64, error) {
	const bursts, count = 200, 5000
	return withFamily(func(f family) (float64, error) {
		program, state, err := w.start(f.owner)
		if err != nil {
			return 0, err
		}
		out, err := kernel.OutputOf[uint64](program, "x")
		if err != nil {
			return 0, err
		}
		// A broadcast's cell is made with its first reader, so it is moved again after a read.
		_, err = out.Pull(state)
		err = errors.Join(err, f.owner.SetInputs(0), f.owner.SetInputs(answer-1), f.owner.SetWire("budget", answer))
		if err != nil {
			return 0, err
		}
		best := time.Hour
		for range bursts {
			began := time.Now()
			for range count {
				if x, err := out.Pull(state); err != nil || x != answer {
					return 0, errors.Join(err, fmt.Errorf("%s is %d, not %d", w.expr, x, answer))
				}
			}
			best = min(best, time.Since(began))
		}
		return float64(best) / count, nil
	})
}

const spawns = 2000

func (f family) spawnAndEnd(name string, count int) error {
	for range count {
		child, err := f.owner.Spawn(name, f.child)
		if err != nil {
			return err
		}
		if err := child.End(); err != nil {
			return err
		}
	}
	return nil
}

func spawnScopes() (float64, error) {
	return withFamily(func(f family) (float64, error) {
		began := time.Now()
		err := f.spawnAndEnd("child", spawns)
		return float64(time.Since(began)) / spawns, err
	})
}

// bareActors spawns actors that do nothing but say that they have stopped, which is cheaper than a future.
type bareActors struct {
	root    *actor.RootContext
	props   *actor.Props
	stopped chan struct{}
}

func newBareActors() bareActors {
	system := actor.NewActorSystem(
		actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger { return slog.New(slog.DiscardHandler) }))
	stopped := make(chan struct{}, 1)
	return bareActors{system.Root, actor.PropsFromFunc(func(ctx actor.Context) {
		if _, ok := ctx.Message().(*actor.Stopped); ok {
			stopped <- struct{}{}
		}
	}), stopped}
}

func (b bareActors) spawn() *actor.PID { return b.root.Spawn(b.props) }

func (b bareActors) stop(pid *actor.PID) {
	b.root.Stop(pid)
	<-b.stopped
}

func spawnActors() (float64, error) {
	bare, began := newBareActors(), time.Now()
	for range spawns {
		bare.stop(bare.spawn())
	}
	return float64(time.Since(began)) / spawns, nil
}
