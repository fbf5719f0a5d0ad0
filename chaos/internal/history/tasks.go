package history

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/pdrun/pdrun/chaos/internal/round"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/kernel"
)

var errSink = errors.New("the sink is full")

// counting gives two write-throughs in either order, so that commits would deadlock if they locked in that order.
func (r *play) counting() string {
	const one, two = "commits := chaos_jolt(commits) + 1\n", "doubles := doubles + 2\n"
	return round.Pick(r.Rand, one+two, two+one)
}

// cancellable gives the context for a run, and may plan to cancel it.
func (r *play) cancellable() context.Context {
	if r.Rand.IntN(6) > 0 {
		return r.Context()
	}
	ctx, cancel := context.WithCancel(r.Context())
	r.Later(cancel)
	return ctx
}

// settle checks the way in which a run ended.
func (r *play) settle(ctx context.Context, n *node, report actors.Report, cycles uint64, err error) {
	switch {
	case err == nil && report.Cycles != cycles:
		r.Broke(round.CountsAddUp, "%s reports %d of %d cycles, and no error", n.Path(), report.Cycles, cycles)
	case ctx.Err() != nil && errors.Is(err, ctx.Err()):
		r.Injected(1)
	case errors.Is(err, errSink):
		r.Injected(1)
	case errors.Is(err, round.ErrInjected) && report.Restarts < 2: // Only the third panic at one cycle ends a run.
		r.Broke(round.NoOtherError, "%s after %d restarts: %v", n.Path(), report.Restarts, err)
	default:
		r.excuse(n, err)
	}
}

// planRun plans fibers that read, write and commit.
func (r *play) planRun() error {
	n, err := r.branch(r.counting())
	if err != nil {
		return err
	}
	// One fiber at a time has a cycle, so each cycle can have a client.
	clients := make([]*client, 20+r.Rand.IntN(40))
	finished := make([]bool, len(clients))
	for i := range clients {
		clients[i] = r.newClient(n)
	}
	job := actors.Job{Start: r.Rand.Uint64N(1000), Cycles: uint64(len(clients)), Fibers: 1 + r.Rand.IntN(5)}
	job.Each = func(_ context.Context, cycle uint64, st *kernel.PolydatState) error {
		for range 8 {
			if err := clients[cycle-job.Start].act(st); err != nil {
				return err
			}
		}
		r.Disturb(true)
		finished[cycle-job.Start] = true
		return nil
	}
	ctx := r.cancellable()
	r.Go(func() {
		report, err := n.Run(ctx, job)
		r.settle(ctx, n, report, job.Cycles, err)
		r.commits.Add(report.Cycles)
		for i := range clients {
			if err == nil && !finished[i] {
				r.Broke(round.CountsAddUp, "%s skipped cycle %d", n.Path(), job.Start+uint64(i))
			}
		}
	})
	return nil
}

// planHost plans the host's own goroutines: one calls a scope, and one has a state that outlives panics.
func (r *play) planHost() error {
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
		r.Go(func() {
			for range 12 {
				for range 8 {
					r.excuse(n, round.Survive(func() error { return c.act(w) }))
				}
				err := round.Survive(w.Commit)
				if r.excuse(n, err); err == nil {
					r.commits.Add(1)
				}
			}
		})
	}
	return nil
}

func (r *play) planBuilder() {
	c := r.newClient(round.Pick(r.Rand, r.nodes...))
	r.Go(func() {
		for i := range 3 {
			r.excuse(c.node, round.Survive(func() error { return c.build(fmt.Sprint("late", i)) }))
		}
	})
}

// sink takes room bytes, and then fails.
type sink struct {
	data   []byte
	room   int
	slow   bool
	failed bool
	round  *round.Round
}

func (s *sink) Write(p []byte) (int, error) {
	if s.slow {
		s.round.Injected(1)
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
func (r *play) planWrite() error {
	src, commits := "n := cycle\nlabel := \"row {n}\"\n", r.Rand.IntN(2) == 0
	src += round.Pick(r.Rand, "triple := chaos_jolt(cycle) * 3\n", "triple := cycle * 3\n", "triple := cycle * 3 + zero\n")
	if commits {
		src += "rows := chaos_jolt(rows) + 1\n"
	}
	n, err := r.branch(src)
	if err != nil {
		return err
	}
	rows := actors.Rows{
		Start: r.Rand.Uint64N(1000), Cycles: 1 + r.Rand.Uint64N(150), Fibers: 1 + r.Rand.IntN(4),
		Chunk: round.Pick(r.Rand, 0, 3, 16), Columns: []string{"n", "triple", "label"},
	}
	want := []byte("n,triple,label\n")
	ends := []int{len(want)}
	for i := rows.Start; i < rows.Start+rows.Cycles; i++ {
		want = fmt.Appendf(want, "%d,%d,row %d\n", i, 3*i, i)
		ends = append(ends, len(want))
	}
	out := &sink{room: 2 * len(want), slow: r.Rand.IntN(3) == 0, round: r.Round}
	if r.Rand.IntN(5) == 0 {
		out.room = r.Rand.IntN(len(want))
	}
	ctx := r.cancellable()
	r.Go(func() {
		report, err := n.Write(ctx, out, rows)
		r.settle(ctx, n, report, rows.Cycles, err)
		if commits {
			r.minRows, r.maxRows = report.Cycles, rows.Cycles
		}
		// A run that never starts has no header, and a sink that fails may have taken part of a chunk.
		got, end := len(out.data), ends[min(report.Cycles, rows.Cycles)]
		fits := got == end || err != nil && out.failed && got > end || err != nil && report.Cycles == 0 && got < end
		if !fits || !bytes.HasPrefix(want, out.data) {
			r.Broke(round.RowsInOrder, "%d of %d rows from %d reported (%v), and the sink ends with:\n%s",
				report.Cycles, rows.Cycles, rows.Start, err, out.data[max(got-200, 0):])
		}
		r.Checked(report.Cycles)
	})
	return nil
}
