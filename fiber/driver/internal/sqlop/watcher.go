package sqlop

import (
	"context"
	"net"
	"time"
)

// Watcher interrupts a socket when a context ends. A fiber gives all its ops one context, so it is set up once.
type Watcher struct {
	done  <-chan struct{}
	stop  func() bool
	fired chan struct{}
}

// Watch replaces the context that was watched before.
func (w *Watcher) Watch(ctx context.Context, conn net.Conn) {
	if ctx.Done() == w.done {
		return
	}
	w.Release()
	fired := make(chan struct{})
	w.done, w.fired, w.stop = ctx.Done(), fired, context.AfterFunc(ctx, func() {
		_ = conn.SetDeadline(time.Now()) // It fails only if the socket is closed.
		close(fired)
	})
}

// Release ends the watch, and waits for an interruption that has begun.
func (w *Watcher) Release() {
	if w.stop != nil && !w.stop() {
		<-w.fired
	}
	*w = Watcher{}
}
