package actors

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree"
)

// Scope is a running program. It is safe for concurrent use. After End its calls, and a run cut short, return
// [scopetree.ErrEnded].
type Scope struct {
	runtime *Runtime
	tree    *scopetree.Scope
	parent  *Scope
	pid     *actor.PID
	// duty, if set, is what the scope's actor does for a workload, besides supervising.
	duty duty
	// life ends when this scope or an ancestor starts to end. A running Receive cannot be interrupted otherwise.
	life   context.Context
	cancel context.CancelCauseFunc
	ending atomic.Bool
	// afterReplies says that the scope started when shared wires could hold text from a reply, so its consts may too.
	afterReplies bool
	// whole is the scope that this one runs a partition of, if any. Partitions is the other side of that.
	whole      *Scope
	partitions partitionSet
	// traversing counts the calls that are writing the rows of the scope's traversals.
	traversing atomic.Int32
	// table is set for the scope of a workload's table.
	table *Table
	// stopped is closed once all actors beneath have stopped and the wires are released.
	stopped chan struct{}

	mu       sync.Mutex
	children map[*Scope]bool
	watchers []*watcher
}

func newScope(parent *Scope, r *Runtime, tree *scopetree.Scope) *Scope {
	s, life := &Scope{runtime: r, tree: tree, parent: parent, stopped: make(chan struct{}), afterReplies: r.replies.shared.Load()}, context.Background()
	s.partitions.possible = len(link.Cursors(tree.Program())) > 0
	if parent != nil {
		life = parent.life
	}
	s.life, s.cancel = context.WithCancelCause(life)
	return s
}

// within gives a context that ends with ctx, or else with the scope and the cause [scopetree.ErrEnded].
func (s *Scope) within(ctx context.Context) (context.Context, context.CancelCauseFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(s.life, func() { cancel(scopetree.ErrEnded) })
	return ctx, func(cause error) {
		stop()
		cancel(cause)
	}
}

// Child compiles and starts an inner scope. No live child may have the same name. The options hold for all scopes
// beneath it too, but for those that concern one program alone: WithAssignment, WithConsts, WithOutputs, and the name
// that WithFile gives.
func (s *Scope) Child(name, src string, opts ...kernel.Option) (*Scope, error) {
	p, err := s.Prepare(src, opts...)
	if err != nil {
		return nil, err
	}
	return s.Spawn(name, p)
}

// Prepare compiles an inner scope, which Spawn can then start many times.
func (s *Scope) Prepare(src string, opts ...kernel.Option) (*scopetree.Prepared, error) {
	return s.tree.Prepare(src, opts...)
}

// Spawn starts a prepared inner scope.
func (s *Scope) Spawn(name string, p *scopetree.Prepared) (*Scope, error) {
	return s.spawnPartOf(name, p, nil)
}

func (s *Scope) spawnPartOf(name string, p *scopetree.Prepared, whole *Scope) (*Scope, error) {
	tree, err := s.tree.Spawn(name, p)
	if err != nil {
		return nil, err
	}
	child := newScope(s, s.runtime, tree)
	child.whole = whole
	s.runtime.writes.follow(child, child.Program())
	if err := s.adopt(child); err != nil {
		return nil, err
	}
	return child, nil
}

// adopt has the scope's actor start that of a child.
func (s *Scope) adopt(child *Scope) error {
	adopted := make(chan struct{})
	if s.ask(adopt{child, adopted}, adopted); child.pid == nil {
		return scopetree.ErrEnded // The tree ends the child with its parent.
	}
	return nil
}

func (s *Scope) send(message any) { s.runtime.system.Root.Send(s.pid, message) }

// ask sends a request and waits until it is answered or the scope has ended. A scope that is ending answers with a
// refusal, since the caller may be a fiber that it waits for. Futures are not used, since the library's race with their
// own timeouts.
func (s *Scope) ask(request any, answered <-chan struct{}) {
	if s.life.Err() != nil {
		return
	}
	s.send(request)
	select {
	case <-answered:
	case <-s.stopped:
	}
}

// End stops the scope's fibers, ends its children, innermost first, and then releases its wires. It waits for calls of
// a job's Each to return, so Each must not end its own scope or an ancestor.
func (s *Scope) End() error {
	first := s.life.Err() == nil && s.ending.CompareAndSwap(false, true)
	if first {
		s.cancel(scopetree.ErrEnded)
		s.runtime.system.Root.Stop(s.pid)
	}
	if <-s.stopped; !first {
		return scopetree.ErrEnded
	}
	return nil
}

// Path names the scope from the root, as in /load/insert.
func (s *Scope) Path() string { return s.tree.Path() }

// Coordinates is the scope's coordinate path: its own iteration values, and then those of its ancestors, outwards.
func (s *Scope) Coordinates() []scopetree.Coordinate { return s.tree.Coordinates() }

// Program is the scope's compiled program.
func (s *Scope) Program() *kernel.Program { return s.tree.Program() }

// NewState makes a state for one of the host's own goroutines. It has the scope's cells and consts, and coordinates of
// its own.
func (s *Scope) NewState() (*kernel.PolydatState, error) { return s.tree.NewState() }

// SetInputs sets the scope's own coordinates. Inner scopes see them through its computed wires; fibers have their own.
func (s *Scope) SetInputs(coords ...uint64) error { return s.tree.SetInputs(coords...) }

// Pull reads a wire of the scope or of an ancestor.
func (s *Scope) Pull(name string) (kernel.Value, error) { return s.tree.Pull(name) }

// SetWire writes an extern of the scope, or a visible shared cell. Fibers and children see it at their next read, and so
// do the partitions of [Scope.WritePartitions].
func (s *Scope) SetWire(name string, v any) error {
	if err := s.tree.SetWire(name, v); err != nil || !s.partitions.possible {
		return err
	}
	return s.passToPartitions(name)
}

// Commit performs the scope's write-throughs once, at its own coordinates.
func (s *Scope) Commit() error { return s.tree.Commit() }
