package fiber

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/pdrun/pdrun/cellbus/counters"
	"github.com/pdrun/pdrun/cellbus/fault"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree"
)

// maxEachChunk bounds the cycles that wait behind a slow one.
const maxEachChunk = 256

// Each makes the job that calls f for each of so many cycles from start, and then commits. A nil f commits alone.
func Each(scope *scopetree.Scope, start, cycles uint64, f func(ctx context.Context, cycle uint64, st *kernel.PolydatState) error) Job {
	return &eachJob{scope: scope, start: start, cycles: cycles, call: f}
}

type eachJob struct {
	scope         *scopetree.Scope
	start, cycles uint64
	call          func(ctx context.Context, cycle uint64, st *kernel.PolydatState) error

	mu                    sync.Mutex
	claimed, done, fibers uint64
}

func (*eachJob) Close() error { return nil }

func (e *eachJob) Fibers(asked int) int { return int(min(uint64(fiberCount(asked)), e.cycles)) }

func (e *eachJob) NewFiber(lane counters.Lane) Fiber {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.fibers++
	return &eachFiber{job: e, lane: lane, cycles: e.scope.Bus().Counters().Cycles().In(lane)}
}

func (e *eachJob) Done() (cycles uint64, all bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.done, e.done == e.cycles
}

// claim takes smaller chunks as the end nears, so that the fibers finish together.
func (e *eachJob) claim() span {
	e.mu.Lock()
	defer e.mu.Unlock()
	rest := span{e.claimed, e.cycles}
	chunk := rest.claim(min(max(rest.len()/(8*e.fibers), 1), maxEachChunk))
	e.claimed = rest.next
	return chunk
}

func (e *eachJob) finish(cycles uint64) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.done += cycles
}

type eachFiber struct {
	job    *eachJob
	lane   counters.Lane
	cycles *counters.Count
	chunk  span
	// crashed is the cycle of the last panic, counted from the start of the job and from 1. It is 0 before any.
	crashed uint64
	state   *kernel.PolydatState
}

func (f *eachFiber) Restart() (cycle uint64, again bool) {
	again, f.crashed, f.state = f.crashed == f.chunk.next+1, f.chunk.next+1, nil
	return f.job.start + f.chunk.next, again
}

func (f *eachFiber) Step(ctx context.Context) (more bool, err error) {
	if f.chunk.len() == 0 {
		if f.chunk = f.job.claim(); f.chunk.len() == 0 {
			return false, nil
		}
	}
	if f.state == nil {
		if f.state, err = f.job.scope.NewLaneState(f.lane); err != nil {
			return false, err
		}
	}
	fault.Crash("each: chunk claimed")
	from := f.chunk.next
	defer func() { f.job.finish(f.chunk.next - from) }()
	for stop := ctx.Done(); f.chunk.len() > 0; f.chunk.next++ {
		select {
		case <-stop:
			return false, ctx.Err()
		default:
		}
		if err := f.cycle(ctx, f.job.start+f.chunk.next); err != nil {
			return false, err
		}
		f.cycles.Add(1)
	}
	return true, nil
}

// cycle ends with the commit. Nothing that can panic stands between that and the move to the next cycle, so a restart
// never repeats it.
func (f *eachFiber) cycle(ctx context.Context, cycle uint64) error {
	f.state.SetCycle(cycle)
	fault.Crash("each: before the call")
	if f.job.call != nil {
		if err := f.job.call(ctx, cycle, f.state); err != nil {
			if place := fmt.Sprintf("cycle %d: ", cycle); !strings.HasPrefix(err.Error(), place) {
				err = fmt.Errorf("%s%w", place, err)
			}
			return err
		}
	}
	fault.Crash("each: before the commit")
	return f.state.Commit()
}
