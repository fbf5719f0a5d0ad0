// Package actors runs scopes and fibers as a tree of supervised actors. It is the front door for a host.
//
// [Start] makes a [Runtime], whose root is the parameter scope. [Scope.Child] adds a scope, [Scope.Run] calls a
// function for each cycle on many fibers, and [Scope.Write] writes a data set. [Scope.StartWorkload] sends load.
//
// A child reads every wire of its ancestors, and may write those that are shared. Here each cycle of a run of the second
// scope adds 1 to the first scope's counter:
//
//	shop, err := rt.Root().Child("shop", "shared sold := 0")
//	sale, err := shop.Child("sale", "sold := sold + 1")
//
// Actors carry only control: wires and cells are read directly. The package prints nothing and has no global state, so
// runtimes can share a process.
package actors

import (
	"sync"
	"sync/atomic"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/pdrun/pdrun/actors/internal/load"
	"github.com/pdrun/pdrun/actors/internal/quiet"
	"github.com/pdrun/pdrun/cellbus/counters"
	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree"
)

// Runtime is a tree of scopes and their fibers. It is safe for concurrent use.
type Runtime struct {
	system *actor.ActorSystem
	root   *Scope
	ops    load.Totals
	// replies says where text from a reply may be, which the runtime does not show.
	replies replyTrail
	writes  writeTrail
	// steering is held through a call of Steer.
	steering sync.Mutex
	// scopes and fibers count the live actors.
	scopes, fibers atomic.Int64
}

// Start makes a runtime whose root scope has a const for each parameter. The options hold for all scopes, but for
// those that concern one program alone, which [Scope.Child] lists. The caller must Close it.
func Start(params map[string]any, opts ...kernel.Option) (*Runtime, error) {
	tree, err := scopetree.NewRoot(params, opts...)
	if err != nil {
		return nil, err
	}
	r := &Runtime{system: quiet.NewSystem()}
	r.root = newScope(nil, r, tree)
	r.root.spawn(r.system.Root)
	return r, nil
}

// Root is the parameter scope.
func (r *Runtime) Root() *Scope { return r.root }

// Live counts what a runtime holds. All is zero after Close.
type Live struct {
	// Scopes, the root among them, and Fibers count actors.
	Scopes, Fibers, Cells int
}

// Live counts the runtime's actors and cells.
func (r *Runtime) Live() Live {
	return Live{Scopes: int(r.scopes.Load()), Fibers: int(r.fibers.Load()), Cells: r.root.tree.Bus().Counters().LiveCells()}
}

// Counters lists the running totals of every scope path and cell that the runtime has had. Reading them blocks no fiber.
func (r *Runtime) Counters() ([]counters.ScopeTotal, []counters.CellTotal) {
	return r.root.tree.Bus().Counters().Totals()
}

// Ops lists the running totals of the ops of all the workloads that the runtime has run.
func (r *Runtime) Ops() []report.Total { return r.ops.Read() }

// Running gives the phases that are running, each as of its latest second.
func (r *Runtime) Running() []report.Status { return r.ops.Running() }

// Close ends every scope, and returns when all fibers have stopped. It may be called again.
func (r *Runtime) Close() error {
	_ = r.root.End() // Its only error says that it has ended already.
	return nil
}
