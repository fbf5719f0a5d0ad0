// Package delegation is what passes between a runtime and package remote when a phase runs in other processes. Only
// processes of one version meet, so none of it is kept from release to release.
package delegation

import (
	"context"

	"github.com/pdrun/pdrun/actors/internal/load"
	"github.com/pdrun/pdrun/actors/internal/scenario"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// Role is a run's part in a workload that is spread over processes. The zero Role runs every phase here.
type Role struct {
	delegate Delegate
	share    *Share
}

// Delegate has workers run a phase, and merges what they measure into the job. The job itself is not run: it says what
// the units are, and the delegate starts its clock. An op's failure that ends the run is a [load.Failure].
//
// Several calls may run at once. Each keeps receiving from steer until it returns, and passes all of it to every live
// worker, in order. Once the clock runs, it tells [load.Job.NoteLeases] how far the units have gone.
type Delegate func(ctx context.Context, w *plan.Plan, a Assignment, job *load.Job, steer <-chan Steering) error

// Steering is a change to a running phase. What is nil stays as it was.
type Steering struct {
	// Pace has been applied to the coordinator's job already, so its Extent and Due may have changed.
	Pace *load.Pace
	// Fibers is the total when a Delegate gets it, and the worker's own part when a Share does. That part may be 0.
	Fibers *int
	// Asked is what the phase's bindings read by 'control'.
	Asked *plan.Profiles
	// Writes take effect together.
	Writes []scenario.Write
	// Stop starts no more ops, and cancels those that are still in flight after the grace.
	Stop bool
	// CatchUp comes only to a Share, for [load.Job.CatchUp].
	CatchUp bool
	// Recalled and Resume come alone, and only to a Delegate. It takes back all that has not been claimed, tells
	// [load.Job.NoteRecall], closes Recalled, and leases nothing until Resume.
	Recalled chan<- struct{}
	Resume   bool
}

// Coordinator is the role of a run that hands its phases to workers.
func Coordinator(d Delegate) Role { return Role{delegate: d} }

// Worker is the role of a run that does one share of one phase.
func Worker(s Share) Role { return Role{share: &s} }

// Delegate is nil unless the run is a coordinator.
func (r Role) Delegate() Delegate { return r.delegate }

// Share is nil unless the run is a worker.
func (r Role) Share() *Share { return r.share }

// Assignment is what a worker needs, besides the workload, to build the scopes of one execution of a phase.
type Assignment struct {
	// Name is that of the coordinator's run.
	Name     string
	Layers   []scenario.Layer
	Schedule plan.Schedule
	// HostWires are those of the coordinator's host that the workload uses.
	HostWires map[string]plan.HostWire
	// HostCells are those among them that may change.
	HostCells []scenario.HostCell
}

// Share is a worker's part in an assignment. Several may run at once on one runtime, under one name.
type Share struct {
	Assignment
	// Fibers is the worker's first part of [load.Job.Concurrency]. With 0 it is a spare, whose one fiber waits for a lease.
	Fibers int
	// Steering has every change since the assignment was made, in order. It is received from until the run ends.
	Steering <-chan Steering
	Units    load.UnitSource
	// Options hold for the scopes of this phase, after those of the runtime.
	Options []kernel.Option
	// Made is told of the job before its fibers start, so that the worker can take its figures.
	Made func(*load.Job)
	Warn func(load.Failure)
	// Fail gets the failure that stops the run, before its unit is finished.
	Fail func(load.Failure)
}
