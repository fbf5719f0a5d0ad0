// Package fiber is public only because package actors is built on it, and may change freely. It is the work of one fiber:
// claim cycles, evaluate them, and hand on the rows. A host uses [Rows] and [Shard] under the names that actors gives them.
//
// A [Job] is the work of a whole run, and makes a [Fiber] for each worker. [Each] makes the job that calls a function for
// each cycle, and [Write] the job that writes a data set. A fiber's progress lives in the Fiber, not in whatever runs it,
// so after a panic it goes on from the cycle in hand. The package starts no goroutine.
//
// The fibers of a data set take chunks of consecutive rows from a window, which writes the finished chunks in order. The
// rows of a program with traversals are cut into chunks by a planner.
package fiber

import (
	"context"
	"runtime"

	"github.com/pdrun/pdrun/cellbus/counters"
)

// Job is the work that the fibers of one run share.
type Job interface {
	// Fibers is the number of workers that the job can use, of the number asked for.
	Fibers(asked int) int
	// NewFiber makes one more worker.
	NewFiber(lane counters.Lane) Fiber
	// Done gives the number of cycles that are finished, and whether that is all of them.
	Done() (cycles uint64, all bool)
	// Close must follow the run, however it ends.
	Close() error
}

// Fiber is one worker's part of a job. It is for one goroutine at a time.
type Fiber interface {
	// Step works on one chunk of cycles, and reports whether there may be more. It returns soon after ctx ends.
	Step(ctx context.Context) (more bool, err error)
	// Restart drops the fiber's state after Step has panicked. It gives the cycle at which the next Step starts, and
	// whether the fiber's last panic came there too.
	Restart() (cycle uint64, again bool)
}

// span is a range of cycles, counted from a job's start.
type span struct{ next, end uint64 }

func (s span) len() uint64 { return s.end - s.next }

// claim takes up to n cycles from the front.
func (s *span) claim(n uint64) span {
	taken := span{s.next, s.next + min(n, s.len())}
	s.next = taken.end
	return taken
}

// planner cuts the span into the work of a window's chunks.
func (s span) planner() func(context.Context, *span, uint64) bool {
	return func(_ context.Context, work *span, size uint64) bool {
		*work = s.claim(size)
		return work.len() > 0
	}
}

// fiberCount is the number of fibers meant by n: one per CPU unless n is positive.
func fiberCount(n int) int {
	if n <= 0 {
		return runtime.GOMAXPROCS(0)
	}
	return n
}
