package stdout

import (
	"io"
	"sync"
	"time"
)

const (
	flushSize  = 64 << 10
	flushDelay = 20 * time.Millisecond
)

// sink buffers the lines of all fibers. Each write that it makes holds whole lines, so other output cannot split one.
type sink struct {
	mu      sync.Mutex
	w       io.Writer
	pending []byte
	headers map[string]bool
	timer   *time.Timer
	err     error
}

func newSink(w io.Writer) *sink { return &sink{w: w, headers: map[string]bool{}} }

// writeLine adds a line, after its header if that is new.
func (s *sink) writeLine(header string, line []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.pending) == 0 {
		s.timer = time.AfterFunc(flushDelay, func() { _ = s.flush() }) // The next call reports the error.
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

// finish flushes, and readies the sink for another run.
func (s *sink) finish() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.drain()
	clear(s.headers)
	err, s.err = s.err, nil
	return err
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
