package online

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/pdrun/pdrun/chaos/internal/round"
	"github.com/pdrun/pdrun/scopetree"
)

const watchFollows round.Guarantee = "a watcher gets each wire's newest value, and its last"

// Watches has watchers follow a rising cell by every path. The writer pauses until they have caught up, which shows a
// lost wake-up. Then they are cancelled, or a scope ends under them and the writer.
func Watches(r *round.Round) error {
	r.SetOdds(round.Pick(r.Rand, 0, 0.1, 0.4), round.Pick(r.Rand, 0, 0.01), 0)
	t, err := newTower(r, "")
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	i := r.Rand.IntN(len(t.gauges))
	g, dice := t.gauges[i], r.Dice()
	doomed, want := t.anyScope(r), scopetree.ErrEnded
	if r.Rand.IntN(4) == 0 {
		want = context.Canceled
	}
	var due atomic.Uint64
	var watchers []*watcher
	for _, v := range t.views[i*viewsPerGauge:][:viewsPerGauge] {
		w := &watcher{view: v, moved: make(chan struct{}, 1)}
		watchers = append(watchers, w)
		r.Go(func() { w.follow(ctx, r, t, want, &due) })
		// A watcher that leaves early must take only its own subscription with it.
		r.Go(func() {
			for _, err := range t.leaf.Watch(ctx, v.wire) {
				if r.Expect(err, want); g.floor.Load() > 3 {
					break
				}
			}
		})
	}
	r.Go(func() {
		for range 12 {
			for range 1 + dice.IntN(4) {
				r.Expect(g.raise())
			}
			for _, w := range watchers {
				w.await(r, g.ceiling.Load())
			}
		}
		r.Expect(g.raise())
		due.Store(g.ceiling.Load())
		r.Injected(1)
		if errors.Is(want, context.Canceled) {
			cancel()
			return
		}
		var wg sync.WaitGroup
		defer wg.Wait()
		if dice.IntN(2) == 0 {
			wg.Go(func() {
				for i := 0; i < 100 && r.Expect(g.raise(), scopetree.ErrEnded); i++ {
					runtime.Gosched()
				}
			})
		}
		r.Expect(doomed.End())
	})
	r.Storm()
	return nil
}

type watcher struct {
	view
	last  atomic.Uint64
	moved chan struct{}
}

// follow expects the watch to end with the error want. Due is the value that was written before the scope began to end.
func (w *watcher) follow(ctx context.Context, r *round.Round, t *tower, want error, due *atomic.Uint64) {
	var end error
	floor, first := w.gauge.floor.Load(), true
	for v, err := range t.leaf.Watch(ctx, w.wire) {
		if end != nil {
			r.Broke(watchFollows, "a watch of %s gave the error %v\nand then %v, %v", w.wire, end, v, err)
		}
		var got uint64
		if got, end = number(v, err); end != nil {
			continue
		}
		w.gauge.check(r, "a watch of "+w.wire, floor, got)
		r.Checked(1)
		if last := w.last.Load(); !first && got <= last {
			r.Broke(watchFollows, "cell %s only rises:\na watch of %s gave %d\nand then %d", w.gauge.name, w.wire, last, got)
		}
		first = false
		w.last.Store(got)
		select {
		case w.moved <- struct{}{}:
		default:
		}
		r.Disturb(false)
	}
	switch last := w.last.Load(); {
	case !errors.Is(end, want):
		r.Broke(watchFollows, "a watch of %s ended with %v, not %v", w.wire, end, want)
	case errors.Is(end, scopetree.ErrEnded) && last < due.Load():
		r.Broke(watchFollows, "a write of %d to %s returned\nthen the scope ended\na watch of %s ended at %d", due.Load(), w.gauge.name, w.wire, last)
	}
}

func (w *watcher) await(r *round.Round, x uint64) {
	for w.last.Load() < x && r.Context().Err() == nil {
		if !r.Await(w.moved) {
			r.Broke(watchFollows, "a write of %d to %s returned\na watch of %s stays at %d", x, w.gauge.name, w.wire, w.last.Load())
		}
	}
}
