package meter

import "github.com/pdrun/pdrun/fiber/report"

const (
	// maxNames is how many names of errors an op keeps apart.
	maxNames = 32
	// other stands for the names past a limit.
	other      = "(other)"
	missedName = "Missed"
	// CancelledName is the error of an op that was still in flight when the grace ran out.
	CancelledName = "Cancelled"
)

// tally is what has been recorded of one op.
type tally struct {
	response, service                        histogram
	rows, skipped, missed, retries, restarts uint64
	// unstored counts the cycles of batches that gave no row, but for one of each batch that failed, which is in faults.
	unstored uint64
	faults   map[string]*fault
}

// fault counts the errors of one name.
type fault struct {
	Count uint64
	First report.Failure
}

// delta is a tally in compact form, as it moves from a shard to its meter, or between meters.
type delta struct {
	Response, Service                                  samples
	Rows, Skipped, Missed, Retries, Unstored, Restarts uint64
	Faults                                             []fault
}

func newTally() tally {
	return tally{response: newHistogram(), service: newHistogram(), faults: map[string]*fault{}}
}

func newTallies(n int) []tally {
	tallies := make([]tally, n)
	for i := range tallies {
		tallies[i] = newTally()
	}
	return tallies
}

// fault finds the count for a name, or starts one.
func (t *tally) fault(name string) *fault {
	f := t.faults[name]
	if f == nil && len(t.faults) >= maxNames {
		name, f = other, t.faults[other]
	}
	if f == nil {
		f = &fault{First: report.Failure{Name: name}}
		t.faults[name] = f
	}
	return f
}

func (t *tally) failed() (n uint64) {
	for _, f := range t.faults {
		n += f.Count
	}
	return n
}

// ran counts what rates are made of: rows, and ops that failed.
func (t *tally) ran() uint64 { return t.rows + t.failed() }

// cycles counts those that are over, whatever became of them.
func (t *tally) cycles() uint64 { return t.ran() + t.skipped + t.missed + t.unstored }

// counts gives all but the faults.
func (t *tally) counts() delta {
	return delta{
		Response: t.response.samples(), Service: t.service.samples(),
		Rows: t.rows, Skipped: t.skipped, Missed: t.missed, Retries: t.retries, Unstored: t.unstored, Restarts: t.restarts,
	}
}

// take empties the tally. The names stay, so that each goes on being counted under the same one.
func (t *tally) take() delta {
	d := t.counts()
	t.response.reset()
	t.service.reset()
	t.rows, t.skipped, t.missed, t.retries, t.unstored, t.restarts = 0, 0, 0, 0, 0, 0
	for _, f := range t.faults {
		if f.Count > 0 {
			d.Faults = append(d.Faults, *f)
			f.Count = 0
		}
	}
	return d
}

func (t *tally) add(d delta) {
	t.response.add(d.Response)
	t.service.add(d.Service)
	t.rows, t.skipped, t.missed = t.rows+d.Rows, t.skipped+d.Skipped, t.missed+d.Missed
	t.retries, t.unstored, t.restarts = t.retries+d.Retries, t.unstored+d.Unstored, t.restarts+d.Restarts
	for _, from := range d.Faults {
		f := t.fault(from.First.Name)
		if f.Count == 0 || from.First.Cycle < f.First.Cycle {
			f.First.Cycle, f.First.Message = from.First.Cycle, from.First.Message
		}
		f.Count += from.Count
	}
}

func (d delta) failed() (n uint64) {
	for _, f := range d.Faults {
		n += f.Count
	}
	return n
}
