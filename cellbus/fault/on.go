//go:build chaos

// Package fault is public only because the layers above cellbus use it, and may change freely. It marks the places where
// the chaos tests disturb pdrun. Under the build tag chaos each mark calls the installed hook.
package fault

import (
	"context"
	"sync/atomic"
)

// Hook is told of each mark that a goroutine passes. It may panic only if mayPanic is set.
type Hook func(point string, mayPanic bool)

var (
	installed atomic.Pointer[Hook]
	turn      = make(chan struct{}, 1)
)

// Install sets the hook for the whole process, until remove is called. It waits until no other hook is installed.
func Install(ctx context.Context, h Hook) (remove func(), err error) {
	select {
	case turn <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	installed.Store(&h)
	return func() {
		installed.Store(nil)
		<-turn
	}, nil
}

// Pause marks a place where the goroutine may be held up.
func Pause(point string) { pass(point, false) }

// Crash marks a place where a fiber may be held up or panic.
func Crash(point string) { pass(point, true) }

func pass(point string, mayPanic bool) {
	if h := installed.Load(); h != nil {
		(*h)(point, mayPanic)
	}
}
