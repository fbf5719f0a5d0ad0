package cql

import (
	"context"
	"net"
	"runtime"
	"sync"
)

// maxPending is how much may wait to be written before a fiber must.
const maxPending = 1 << 20

// socket writes the requests of all the fibers that are ready in one system call. The library does that only by waiting
// on a timer, and the wait would count as the server's latency.
type socket struct {
	net.Conn
	forget  func() bool
	mu      sync.Mutex
	changed sync.Cond
	pending []byte
	closed  bool
}

// newSocket makes one that closes when its lifetime ends, if it has not been closed before.
func newSocket(lifetime context.Context, conn net.Conn) *socket {
	s := &socket{Conn: conn}
	s.changed.L = &s.mu
	s.forget = context.AfterFunc(lifetime, func() { _ = s.shut() })
	go s.flush()
	return s
}

func (s *socket) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.pending) > maxPending && !s.closed {
		s.changed.Wait()
	}
	if s.closed {
		return 0, net.ErrClosed
	}
	s.pending = append(s.pending, p...)
	s.changed.Broadcast()
	return len(p), nil
}

// flush closes the socket if a write fails. The library's reader then fails every request that is on its way.
func (s *socket) flush() {
	for spare := []byte(nil); s.awaitPending(); {
		runtime.Gosched() // The other fibers that are ready add theirs.
		s.mu.Lock()
		spare, s.pending = s.pending, spare[:0]
		s.changed.Broadcast()
		s.mu.Unlock()
		if _, err := s.Conn.Write(spare); err != nil {
			_ = s.shut()
		}
	}
}

func (s *socket) awaitPending() (open bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.pending) == 0 && !s.closed {
		s.changed.Wait()
	}
	return !s.closed
}

func (s *socket) shut() error {
	s.mu.Lock()
	s.closed = true
	s.changed.Broadcast()
	s.mu.Unlock()
	return s.Conn.Close()
}

func (s *socket) Close() error {
	s.forget()
	return s.shut()
}
