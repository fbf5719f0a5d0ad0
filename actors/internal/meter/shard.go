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
	ops    []recorded
	redact func(string) string
	_      [88]byte // keeps two shards' locks off one cache line
}

// recorded is what a shard has of one op since it was last collected.
type recorded struct {
	response, service recorder
	Counts
	errors errorCounts
	gauges gauges
}

// Record counts an op that succeeded. Rows is 1, unless it is a batch.
func (s *Shard) Record(op int, response, service time.Duration, rows uint64) {
	t := &s.ops[op]
	s.mu.Lock()
	t.response.record(response)
	t.service.record(service)
	t.Rows += rows
	s.mu.Unlock()
}

// Fail counts an op that failed, under the name of its error.
func (s *Shard) Fail(op int, response, service time.Duration, name string, cycle uint64, err error) {
	t := &s.ops[op]
	s.mu.Lock()
	defer s.mu.Unlock()
	f := t.errors.find(name)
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
	// Polls is the times that an op was repeated because its condition did not hold yet.
	Polls uint64
	// Unstored is the other cycles of a batch that neither Record nor Fail counts, and those that were stopped in their delay.
	Unstored uint64
	// Restarts is the times that a fiber was restarted at this op.
	Restarts uint64
}

// Add counts the extras of an op.
func (s *Shard) Add(op int, x Extras) {
	t := &s.ops[op]
	s.mu.Lock()
	t.add(Counts{Extras: x})
	s.mu.Unlock()
}

// move takes an op's figures out of the shard. It adds the times to the histograms, and the rest to d.
func (s *Shard) move(op int, times *histograms, d *delta) {
	t := &s.ops[op]
	s.mu.Lock()
	defer s.mu.Unlock()
	t.response.moveTo(&times.response)
	t.service.moveTo(&times.service)
	d.add(t.Counts)
	d.Errors, t.Counts = t.errors.appendTo(d.Errors), Counts{}
	t.errors.reset()
	d.Gauges.add(t.gauges)
	clear(t.gauges)
}
