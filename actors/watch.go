package actors

import (
	"context"
	"iter"
	"slices"
	"sync/atomic"

	"github.com/pdrun/pdrun/actors/internal/contain"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree"
)

// watcher is one call of Watch. The scope's actor leaves the wire's last value in it before the wires are released.
type watcher struct {
	name string
	// ending is set before final is read. A later read may be newer than final, and so must not be given ahead of it.
	ending atomic.Bool
	final  kernel.Value
	err    error
}

// Watch gives the wire's value now, and again after it changes. A slow reader skips to the newest. It does not poll, and
// a cell that nobody watches pays nothing.
//
// It ends with the error of the context, or with the wire's last value and then [scopetree.ErrEnded]. If the wire cannot
// be computed from the values of the moment, it gives that error and goes on.
func (s *Scope) Watch(ctx context.Context, name string) iter.Seq2[kernel.Value, error] {
	return func(yield func(kernel.Value, error) bool) {
		w := &watcher{name: name, err: scopetree.ErrEnded}
		s.setWatcher(w, true)
		defer s.setWatcher(w, false)
		cells, err := s.tree.Sources(name)
		if err != nil {
			yield(kernel.Value{}, err)
			return
		}
		changed := make(chan struct{}, 1)
		changed <- struct{}{}
		for _, cell := range cells {
			defer cell.Notify(changed)()
		}
		var last *kernel.Value
		give := func(v kernel.Value, err error) bool {
			if err == nil && last != nil && *last == v {
				return true
			}
			if last = &v; err != nil {
				last = nil
			}
			return yield(v, err)
		}
		for ctx.Err() == nil {
			select {
			case <-ctx.Done():
			case <-changed:
				if v, err := s.Pull(name); !w.ending.Load() && (err == nil || s.life.Err() == nil) && !give(v, err) {
					return
				}
			case <-s.stopped:
				if w.err != nil || give(w.final, nil) {
					yield(kernel.Value{}, scopetree.ErrEnded)
				}
				return
			}
		}
		yield(kernel.Value{}, ctx.Err())
	}
}

func (s *Scope) setWatcher(w *watcher, watching bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if watching {
		s.watchers = append(s.watchers, w)
	} else {
		s.watchers = slices.DeleteFunc(s.watchers, func(other *watcher) bool { return other == w })
	}
}

// keepFinalValues reads the watched wires once more, so that no watcher misses a write that came just before the end.
func (s *Scope) keepFinalValues() {
	s.mu.Lock()
	watchers := slices.Clone(s.watchers)
	s.mu.Unlock()
	for _, w := range watchers {
		w.ending.Store(true)
		w.err = contain.Call(func() (err error) {
			w.final, err = s.Pull(w.name)
			return err
		})
	}
}
