package actors

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/pdrun/pdrun/fiber"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree"
)

// MaxFibers is the limit on the fibers of one run.
const MaxFibers = 100_000

// Job is a function to call for each of Cycles cycles from Start. Cycle numbers wrap at 2^64.
//
// For each cycle a fiber sets its own coordinates to the cycle (never the scope's), calls Each, then commits. An error
// from Each ends the run. A panic restarts the fiber at that cycle with a fresh state, so what Each did may repeat;
// write-throughs happen exactly once. The third panic at one cycle ends the run, naming it.
type Job struct {
	Start, Cycles uint64
	// Fibers is the number of workers; 0 means one per CPU.
	Fibers int
	Each   func(ctx context.Context, cycle uint64, st *kernel.PolydatState) error
}

// Rows describes a data set for [Scope.Write].
type Rows = fiber.Rows

// Shard is one of the contiguous parts of a data set, for [Rows], or one share of a [Load].
type Shard = fiber.Shard

// Report says how far a run got.
type Report struct {
	// Cycles counts the cycles that finished, and Restarts the times that a fiber was restarted.
	Cycles, Restarts uint64
}

// Run runs a job on new fibers, and returns when they have all stopped. If ctx ends first, the error is its error.
func (s *Scope) Run(ctx context.Context, job Job) (Report, error) {
	if err := s.admit(ctx, job.Fibers); err != nil {
		return Report{}, err
	}
	return s.run(ctx, fiber.Each(s.tree, job.Start, job.Cycles, job.Each), job.Fibers)
}

// Write writes a row for each cycle to w, in cycle order, and commits after each. Whatever ends it, w has had the
// first Report.Cycles rows, and unless w or Progress failed, nothing more. A call of w.Write is not
// interrupted. Rows are made ahead of the writer, so a run that is cut short may have committed for later cycles
// too.
func (s *Scope) Write(ctx context.Context, w io.Writer, rows Rows) (Report, error) {
	if err := s.admit(ctx, rows.Fibers); err != nil {
		return Report{}, err
	}
	if s.table != nil {
		return s.table.write(ctx, w, rows)
	}
	defer s.markTraversing()()
	job, err := fiber.Write(ctx, s.tree, w, rows)
	if err != nil {
		return Report{}, err
	}
	return s.run(ctx, job, rows.Fibers)
}

// Extent gives the first cycle that [Scope.Write] would write, and the number of rows, after ToEnd and Shard have had their
// say. Neither is known for a program with traversals. For a table with a parent they are not known either, and are
// those of its outermost ancestor.
func (s *Scope) Extent(rows Rows) (first, count uint64, known bool) {
	if s.table != nil {
		first, count, err := fiber.TableExtent(s.tree, rows)
		return first, count, err == nil && s.table.Parent == ""
	}
	return fiber.Extent(s.tree, rows)
}

// admit refuses a run that could not start.
func (s *Scope) admit(ctx context.Context, fibers int) error {
	switch {
	case s.life.Err() != nil:
		return scopetree.ErrEnded
	case fibers < 0 || fibers > MaxFibers:
		return fmt.Errorf("%d fibers: a run takes 0 to %d", fibers, MaxFibers)
	default:
		return ctx.Err()
	}
}

// run runs a job on new fibers, and closes it.
func (s *Scope) run(ctx context.Context, job fiber.Job, fibers int) (_ Report, err error) {
	defer func() {
		if closeErr := job.Close(); closeErr != nil && (err == nil || errors.Is(err, ctx.Err())) {
			err = closeErr
		}
	}()
	if fibers = job.Fibers(fibers); fibers == 0 {
		return Report{}, nil
	}
	group, done := newFiberGroup(ctx, s), make(chan struct{})
	s.ask(launch{group, job, fibers, done}, done)
	cycles, all := job.Done()
	report, err := Report{Cycles: cycles, Restarts: group.restarts.Load()}, group.end()
	if all {
		return report, nil
	}
	return report, cmp.Or(err, scopetree.ErrEnded) // Fibers stop early without a failure only when their scope stops them.
}
