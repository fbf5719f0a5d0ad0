package meter

import (
	"time"

	"github.com/pdrun/pdrun/fiber/report"
)

const (
	// maxNames is how many names of errors an op keeps apart.
	maxNames = 32
	// other stands for the names past a limit.
	other      = "(other)"
	missedName = "Missed"
	// CancelledName is the error of an op that was still in flight when the grace ran out.
	CancelledName = "Cancelled"
)

// Counts are the plain numbers that are kept of an op.
type Counts struct {
	Rows, Missed uint64
	Extras
	Traffic report.Traffic
	// LastStart is the latest time given to NoteStart, or 0.
	LastStart time.Duration
}

func (c *Counts) add(more Counts) {
	c.Rows += more.Rows
	c.Missed += more.Missed
	c.Skipped += more.Skipped
	c.Retries += more.Retries
	c.Unstored += more.Unstored
	c.Restarts += more.Restarts
	c.Polls += more.Polls
	c.LastStart = max(c.LastStart, more.LastStart)
	addTraffic(&c.Traffic, more.Traffic)
}

// errorCount counts the errors of one name.
type errorCount struct {
	Count uint64
	First report.Failure
}

// errorCounts are an op's errors, by name.
type errorCounts map[string]*errorCount

// find gives the count for a name, or starts one.
func (e *errorCounts) find(name string) *errorCount {
	if *e == nil {
		*e = errorCounts{}
	}
	found := (*e)[name]
	if found == nil && len(*e) >= maxNames {
		name, found = other, (*e)[other]
	}
	if found == nil {
		found = &errorCount{First: report.Failure{Name: name}}
		(*e)[name] = found
	}
	return found
}

// appendTo adds the counts that are not 0 to a list.
func (e errorCounts) appendTo(list []errorCount) []errorCount {
	for _, c := range e {
		if c.Count > 0 {
			list = append(list, *c)
		}
	}
	return list
}

// reset keeps the names, so that each error goes on being counted under the same one.
func (e errorCounts) reset() {
	for _, c := range e {
		c.Count = 0
	}
}

// delta is some of an op's figures on their way: from the shards to their meter, between meters, or to the report.
type delta struct {
	Response, Service samples
	Counts
	Errors []errorCount
	Gauges gauges
}

func (d delta) failed() (n uint64) {
	for _, e := range d.Errors {
		n += e.Count
	}
	return n
}

// sum adds up deltas without their times and the names of their errors.
type sum struct {
	Counts
	// count is the ops that ran, and failed those among them that failed.
	count, failed uint64
}

func (s *sum) add(d delta) {
	s.Counts.add(d.Counts)
	s.count += d.Response.count()
	s.failed += d.failed()
}

// ran counts what rates are made of: rows, and ops that failed.
func (s *sum) ran() uint64 { return s.Rows + s.failed }

// cycles counts those that are over, whatever became of them.
func (s *sum) cycles() uint64 { return s.ran() + s.Skipped + s.Missed + s.Unstored }

// histograms are an op's two kinds of time, while they are added up or read.
type histograms struct{ response, service histogram }

// tally is what a meter keeps of one op. The zero value is empty.
type tally struct {
	response, service packedTimes
	Counts
	errors errorCounts
	gauges gauges
}

func (t *tally) add(d delta, scratch *histograms) {
	t.response.add(d.Response, &scratch.response)
	t.service.add(d.Service, &scratch.service)
	t.Counts.add(d.Counts)
	t.gauges.add(d.Gauges)
	for _, from := range d.Errors {
		e := t.errors.find(from.First.Name)
		if e.Count == 0 || from.First.Cycle < e.First.Cycle {
			e.First.Cycle, e.First.Message = from.First.Cycle, from.First.Message
		}
		e.Count += from.Count
	}
}

// read gives the contents. Their times are valid until scratch is used again.
func (t *tally) read(scratch *histograms) delta {
	return delta{t.response.samples(&scratch.response), t.service.samples(&scratch.service), t.Counts, t.errors.appendTo(nil), t.gauges}
}

func (t *tally) reset() {
	t.response.reset()
	t.service.reset()
	t.errors.reset()
	t.Counts, t.gauges = Counts{}, nil
}
