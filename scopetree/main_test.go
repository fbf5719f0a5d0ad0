package scopetree_test

import (
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// rig is one test's tree on one engine. Its root has the parameter users, and its programs may call
// spy(label, x), which returns x and counts its calls.
type rig struct {
	*testing.T
	root  *scopetree.Scope
	mu    sync.Mutex
	calls map[string]int
}

// reader is a scope or a state.
type reader interface {
	Pull(name string) (kernel.Value, error)
	SetWire(name string, v any) error
}

func onEngines(t *testing.T, test func(r *rig)) {
	t.Helper()
	for _, engine := range []kernel.Engine{kernel.Interpreter, kernel.Closure, kernel.Native} {
		t.Run(engine.String(), func(t *testing.T) {
			r := &rig{T: t, calls: map[string]int{}}
			var err error
			r.root, err = scopetree.NewRoot(map[string]any{"users": 100}, kernel.WithEngine(engine), kernel.WithFunc("spy", r.spy))
			require.NoError(t, err)
			t.Cleanup(func() {
				_ = r.root.End() // Some tests end it themselves.
				assert.Zero(t, r.cells(), "cells outlive the root")
			})
			test(r)
		})
	}
}

func (r *rig) spy(label string, x uint64) uint64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.calls[label]++
	return x
}

func (r *rig) cells() int { return r.root.Bus().Counters().LiveCells() }

func (r *rig) child(parent *scopetree.Scope, name, src string, opts ...kernel.Option) *scopetree.Scope {
	r.Helper()
	s, err := parent.Child(name, src, opts...)
	require.NoError(r, err)
	return s
}

// top starts the scope /top.
func (r *rig) top(src string, opts ...kernel.Option) *scopetree.Scope {
	r.Helper()
	return r.child(r.root, "top", src, opts...)
}

// nest starts each source inside the one before, and returns the innermost.
func (r *rig) nest(s *scopetree.Scope, sources ...string) *scopetree.Scope {
	r.Helper()
	for _, src := range sources {
		s = r.child(s, "in", src)
	}
	return s
}

func (r *rig) state(s *scopetree.Scope) *kernel.PolydatState {
	r.Helper()
	st, err := s.NewState()
	require.NoError(r, err)
	return st
}

// reads checks the display form of a wire for each reader.
func (r *rig) reads(name, want string, readers ...reader) {
	r.Helper()
	for i, from := range readers {
		v, err := from.Pull(name)
		require.NoError(r, err)
		got := v.String()
		if v.IsNone() {
			got = "None"
		}
		assert.Equal(r, want, got, "wire %s, reader %d", name, i)
	}
}

func (r *rig) set(to reader, name string, v any) {
	r.Helper()
	require.NoError(r, to.SetWire(name, v))
}

// number may be called from any goroutine.
func (r *rig) number(from reader, name string) uint64 {
	r.Helper()
	v, err := from.Pull(name)
	assert.NoError(r, err)
	n, err := kernel.As[uint64](v)
	assert.NoError(r, err)
	return n
}

// together runs f in n goroutines that are released at once.
func together(n int, f func(i int)) {
	var wg sync.WaitGroup
	start := make(chan struct{})
	for i := range n {
		wg.Go(func() { <-start; f(i) })
	}
	close(start)
	wg.Wait()
}

// ticking adds the volatile function tick(), which counts from 1.
func ticking() kernel.Option {
	var n atomic.Uint64
	return kernel.WithFunc("tick", func() uint64 { return n.Add(1) }, kernel.Volatile)
}

func errOf[T any](_ T, err error) error { return err }
