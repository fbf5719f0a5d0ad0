// Package delegation is what passes between a runtime and package remote when a phase runs in other processes. Only
// processes of one version meet, so none of it is kept from release to release.
package delegation

import (
	"context"

	"github.com/pdrun/pdrun/fiber/load"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// Crew runs phases in other processes.
type Crew interface {
	// Run has the workers run a phase, and merges what they measure into the job. The job itself is not run: it says what
	// the units are, and Run starts its clock. An op's failure that ends the run is a [load.Failure].
	Run(ctx context.Context, w *workload.Workload, a Assignment, job *load.Job, drain <-chan struct{}) error
}

// Assignment is what a worker needs, besides the workload, to build the scopes of one execution of a phase.
type Assignment struct {
	// Layers are the scopes beneath the params, down to the phase's.
	Layers   []Layer
	Schedule workload.Schedule
}

// Layer is one scope of an assignment.
type Layer struct {
	Name string
	// Node is the place of its node in a walk of the scenario, parents first. It is negative for a step of a sweep, whose
	// program is Source.
	Node   int
	Source string
	// Values has the scope's consts, externs and shared wires, as they were when the phase started.
	Values []byte
}

// Share is a worker's part in an assignment, whose schedule has the worker's own concurrency.
type Share struct {
	Assignment
	Lender load.Lender
	// Options hold for the scopes of this phase, after those of the runtime.
	Options []kernel.Option
	// Made is told of the job before its fibers start, so that the worker can take its figures.
	Made func(*load.Job)
	Warn func(load.Failure)
}
