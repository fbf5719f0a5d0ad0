package meter

import (
	"strings"
	"sync"
	"time"
)

// maxMessage is how many bytes of an error's text are kept.
const maxMessage = 1024

// Shard is where fibers record ops. It is safe for concurrent use.
type Shard struct {
	mu     sync.Mutex
	ops    []tally
	redact func(string) string
	_      [88]byte // keeps two shards' locks off one cache line
}

// Record counts an op that succeeded. Rows is 1, unless it is a batch.
func (s *Shard) Record(op int, response, service time.Duration, rows uint64) {
	t := &s.ops[op]
	s.mu.Lock()
	t.response.record(response)
	t.service.record(service)
	t.rows += rows
	s.mu.Unlock()
}

// Fail counts an op that failed, under the name of its error.
func (s *Shard) Fail(op int, response, service time.Duration, name string, cycle uint64, err error) {
	t := &s.ops[op]
	s.mu.Lock()
	defer s.mu.Unlock()
	f := t.fault(name)
	if f.Count == 0 || cycle < f.First.Cycle {
		f.First.Cycle, f.First.Message = cycle, s.message(err)
	}
	f.Count++
	t.response.record(response)
	t.service.record(service)
}

// message redacts before it cuts, or half of a secret could stay.
func (s *Shard) message(err error) string {
	if err == nil {
		return ""
	}
	text := s.redact(err.Error())
	if len(text) > maxMessage {
		text = strings.ToValidUTF8(text[:maxMessage], "") + "..."
	}
	return text
}

// Extras are the counts that most ops leave at 0.
type Extras struct {
	// Skipped is the cycles whose condition did not hold, and Retries the attempts after the first.
	Skipped, Retries uint64
	// Unstored is the other cycles of a batch that neither Record nor Fail counts.
	Unstored uint64
	// Restarts is the times that a fiber was restarted at this op.
	Restarts uint64
}

// Add counts the extras of an op.
func (s *Shard) Add(op int, x Extras) {
	t := &s.ops[op]
	s.mu.Lock()
	t.skipped, t.retries, t.unstored = t.skipped+x.Skipped, t.retries+x.Retries, t.unstored+x.Unstored
	t.restarts += x.Restarts
	s.mu.Unlock()
}

// take swaps an op's tally for an empty one, so that fibers do not wait while it is read.
func (s *Shard) take(op int, spare *tally) delta {
	t := &s.ops[op]
	s.mu.Lock()
	t.response, spare.response = spare.response, t.response
	t.service, spare.service = spare.service, t.service
	d := t.take()
	s.mu.Unlock()
	times := spare.take()
	d.Response, d.Service = times.Response, times.Service
	return d
}
