//go:build chaos

package chaos

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/kernel"
)

var errSink = errors.New("the sink is full")

// counting gives two write-throughs in either order, so that commits would deadlock if they locked in that order.
func (r *round) counting() string {
	const one, two = "commits := jolt_commit(commits) + 1\n", "doubles := doubles + 2\n"
	return pick(r.rng, []string{one + two, two + one})
}

// cancellable gives the context for a run, and may plan to cancel it.
func (r *round) cancellable() context.Context {
	if r.rng.IntN(6) > 0 {
		return context.Background()
	}
	ctx, cancel := context.WithCancel(context.Background())
	r.later(cancel)
	return ctx
}

// settle checks the way in which a run ended.
func (r *round) settle(ctx context.Context, n *node, report actors.Report, cycles uint64, err error) {
	switch {
	case err == nil && report.Cycles != cycles:
		r.broke(miscount, "%s reports %d of %d cycles, and no error", n.Path(), report.Cycles, cycles)
	case ctx.Err() != nil && errors.Is(err, ctx.Err()):
		r.inject.faults.add("runs cancelled", 1)
	case errors.Is(err, errSink):
		r.inject.faults.add("failing sinks", 1)
	case errors.Is(err, errInjected) && report.Restarts < 2: // Only the third panic at one cycle ends a run.
		r.broke(unexpected, "%s after %d restarts: %v", n.Path(), report.Restarts, err)
	default:
		r.excuse(n, err)
	}
}

// planRun plans fibers that read, write and commit.
func (r *round) planRun() error {
	n, err := r.branch(r.counting())
	if err != nil {
		return err
	}
	// One fiber at a time has a cycle, so each cycle can have a client.
	clients := make([]*client, 20+r.rng.IntN(40))
	finished := make([]bool, len(clients))
	for i := range clients {
		clients[i] = r.newClient(n)
	}
	job := actors.Job{Start: r.rng.Uint64N(1000), Cycles: uint64(len(clients)), Fibers: 1 + r.rng.IntN(5)}
	job.Each = func(_ context.Context, cycle uint64, st *kernel.PolydatState) error {
		for range 8 {
			if err := clients[cycle-job.Start].act(st); err != nil {
				return err
			}
		}
		r.inject.at("inside Each", true)
		finished[cycle-job.Start] = true
		return nil
	}
	ctx := r.cancellable()
	r.tasks = append(r.tasks, func() {
		report, err := n.Run(ctx, job)
		r.settle(ctx, n, report, job.Cycles, err)
		r.commits.Add(report.Cycles)
		for i := range clients {
			if err == nil && !finished[i] {
				r.broke(miscount, "%s skipped cycle %d", n.Path(), job.Start+uint64(i))
			}
		}
	})
	return nil
}

// planHost plans the host's own goroutines: one calls a scope, and one has a state that outlives panics.
func (r *round) planHost() error {
	n, err := r.branch(r.counting())
	if err != nil {
		return err
	}
	st, err := n.NewState()
	if err != nil {
		return err
	}
	for _, w := range []interface {
		wires
		Commit() error
	}{n.Scope, st} {
		c := r.newClient(n)
		r.tasks = append(r.tasks, func() {
			for range 12 {
				for range 8 {
					r.excuse(n, survive(func() error { return c.act(w) }))
				}
				err := survive(w.Commit)
				if r.excuse(n, err); err == nil {
					r.commits.Add(1)
				}
			}
		})
	}
	return nil
}

func (r *round) planBuilder() {
	c := r.newClient(pick(r.rng, r.nodes))
	r.tasks = append(r.tasks, func() {
		for i := range 3 {
			r.excuse(c.node, survive(func() error { return c.build(fmt.Sprint("late", i)) }))
		}
	})
}

// sink takes room bytes, and then fails.
type sink struct {
	data   []byte
	room   int
	slow   bool
	failed bool
	faults *tally
}

func (s *sink) Write(p []byte) (int, error) {
	if s.slow {
		s.faults.add("slow writes to a sink", 1)
		time.Sleep(100 * time.Microsecond)
	}
	n := min(len(p), s.room-len(s.data))
	if s.data = append(s.data, p[:n]...); n < len(p) {
		s.failed = true
		return n, errSink
	}
	return n, nil
}

// planWrite plans a data set. With a write-through it goes row by row, and without one in batches.
func (r *round) planWrite() error {
	src, commits := "n := cycle\nlabel := \"row {n}\"\n", r.rng.IntN(2) == 0
	src += pick(r.rng, []string{"triple := jolt(cycle) * 3\n", "triple := cycle * 3\n", "triple := cycle * 3 + zero\n"})
	if commits {
		src += "rows := jolt_commit(rows) + 1\n"
	}
	n, err := r.branch(src)
	if err != nil {
		return err
	}
	rows := actors.Rows{
		Start: r.rng.Uint64N(1000), Cycles: 1 + r.rng.Uint64N(150), Fibers: 1 + r.rng.IntN(4),
		Chunk: pick(r.rng, []int{0, 3, 16}), Columns: []string{"n", "triple", "label"},
	}
	want := []byte("n,triple,label\n")
	ends := []int{len(want)}
	for i := rows.Start; i < rows.Start+rows.Cycles; i++ {
		want = fmt.Appendf(want, "%d,%d,row %d\n", i, 3*i, i)
		ends = append(ends, len(want))
	}
	out := &sink{room: 2 * len(want), slow: r.rng.IntN(3) == 0, faults: r.inject.faults}
	if r.rng.IntN(5) == 0 {
		out.room = r.rng.IntN(len(want))
	}
	ctx := r.cancellable()
	r.tasks = append(r.tasks, func() {
		report, err := n.Write(ctx, out, rows)
		r.settle(ctx, n, report, rows.Cycles, err)
		if commits {
			r.minRows, r.maxRows = report.Cycles, rows.Cycles
		}
		// A run that never starts has no header, and a sink that fails may have taken part of a chunk.
		got, end := len(out.data), ends[min(report.Cycles, rows.Cycles)]
		fits := got == end || err != nil && out.failed && got > end || err != nil && report.Cycles == 0 && got < end
		if !fits || !bytes.HasPrefix(want, out.data) {
			r.broke(wrongRows, "%d of %d rows from %d reported (%v), and written:\n%s", report.Cycles, rows.Cycles, rows.Start, err, out.data)
		}
		r.checked.add("rows", report.Cycles)
	})
	return nil
}
