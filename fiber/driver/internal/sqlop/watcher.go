package sqlop

import (
	"context"
	"net"
	"time"
)

const (
	// OpenTimeout keeps a silent server from holding up the start of a phase.
	OpenTimeout = 5 * time.Second
	// CloseTimeout is how long a connection gets to tell the server that it is closing, or to cancel its query.
	CloseTimeout = 250 * time.Millisecond
	// OvertimeLimit is how long the server gets, after a timeout, to say whether it cancelled or committed.
	OvertimeLimit = time.Second
)

// Ended reports whether a context is done.
func Ended(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}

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
