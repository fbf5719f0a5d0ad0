package actors

import (
	"fmt"
	"io"
	"time"

	"github.com/pdrun/pdrun/actors/internal/delegation"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/scopetree"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// Load is a workload, and how to run it. The run waits for its functions and drivers, so they must not close the runtime.
// It calls the functions one at a time, and a panic in one ends the run with an error.
type Load struct {
	Workload *workload.Workload
	// Drivers has a driver for each adapter that the workload names. They stay the host's: a run closes only its sessions.
	Drivers map[string]driver.Driver
	// Phases, if set, names the only phases to run.
	Phases []string
	// OnlyCycle, if set, runs just that op in the last of Phases, after the ops of its stanza whose captures it reads. Of
	// an op that takes batches, it runs the batch that holds the cycle.
	OnlyCycle *uint64
	// DryRun, if set, gets the first ops of each phase in place of the drivers.
	DryRun io.Writer
	// Trace, if set, gets what each attempt sends and what comes back, in one Write. Many fibers call it at once. The
	// workload's secrets are hidden, but not those that come in replies.
	Trace io.Writer
	// Drain, once closed, does what [Run.Drain] does.
	Drain <-chan struct{}
	// Unsteered promises that the host writes no wire during the run. A phase that is paused with cycles left, and that
	// nothing in the workload can unpause, then fails instead of waiting for ever.
	Unsteered bool
	// Workers, if set, run the phases that need not run here.
	Workers Workers
	// Shard, if set, runs one share of the load, beside other processes that run the rest. The report is then a part, whose
	// thresholds are judged by [MergeReports].
	Shard Shard
	// StartAt is when all the shards begin, and PhaseGap the time that they leave between two phases.
	StartAt  time.Time
	PhaseGap time.Duration
	// PhaseLimit, if set, is the time that shards allow a phase whose end the workload leaves open. One that takes longer fails.
	PhaseLimit time.Duration
	// Note, if set, is told what the user may not expect, such as why a phase does not go to the workers.
	Note func(string)
	// Status, if set, is called each second while a phase runs.
	Status func(report.Status)
	// Warn, if set, is told of the first few errors of each kind whose policy says so.
	Warn func(*OpError)
	// Secret, if set, is told of each secret that the run comes by, so that the host can hide it in its own log. Unlike the
	// others, it may be called while one of them runs.
	Secret func(string)
}

// Workers are other processes that share the load. Package remote gives them.
type Workers delegation.Role

// OpError is an op's failure, and what it takes to replay it. It wraps the driver's error, unless a worker ran the op.
type OpError struct {
	Phase string
	// Coordinates are the values of the sweeps around the phase, outermost first.
	Coordinates []scopetree.Coordinate
	Op          string
	Cycle       uint64
	// Name is what the error counts under, and Message has no secrets in it.
	Name, Message string

	cause error
}

// Error names the phase, the op, the cycle and the cause.
func (e *OpError) Error() string {
	return fmt.Sprintf("phase '%s', op '%s', cycle %d: %s: %s", e.Phase, e.Op, e.Cycle, e.Name, e.Message)
}

// Unwrap gives the cause, whose text may hold secrets.
func (e *OpError) Unwrap() error { return e.cause }
