package stdout

import (
	"fmt"
	"io"
	"sync"
	"time"
)

const (
	flushSize  = 64 << 10
	flushDelay = 20 * time.Millisecond
)

// sink buffers the lines of all the fibers of one run. Each write that it makes holds whole lines, so other output cannot split one.
type sink struct {
	mu      sync.Mutex
	w       io.Writer
	pending []byte
	headers map[string]bool
	timer   *time.Timer
	err     error
}

func newSink(w io.Writer) *sink {
	s := &sink{w: w, headers: map[string]bool{}}
	s.timer = time.AfterFunc(flushDelay, func() { _ = s.flush() }) // The next call reports the error.
	s.timer.Stop()
	return s
}

// writeLine adds a line, after its header if that is new.
func (s *sink) writeLine(header string, line []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.pending) == 0 {
		s.timer.Reset(flushDelay)
	}
	if header != "" && !s.headers[header] {
		s.headers[header] = true
		s.pending = append(append(s.pending, header...), '\n')
	}
	if s.pending = append(append(s.pending, line...), '\n'); len(s.pending) >= flushSize {
		s.drain()
	}
	return s.err
}

func (s *sink) flush() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.drain()
	return s.err
}

func (s *sink) drain() {
	if len(s.pending) == 0 {
		return
	}
	s.timer.Stop()
	if s.err == nil {
		_, s.err = s.w.Write(s.pending)
	}
	s.pending = s.pending[:0]
}

// serialWriter lets the sinks of several runs share a writer.
type serialWriter struct {
	mu sync.Mutex
	w  io.Writer
}

// Write makes an error of a panic in the host's writer. On the goroutine of a sink's timer, that would end the process.
func (s *serialWriter) Write(p []byte) (_ int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer func() {
		if reason := recover(); reason != nil {
			err = fmt.Errorf("the writer panicked: %v", reason)
		}
	}()
	return s.w.Write(p)
}
