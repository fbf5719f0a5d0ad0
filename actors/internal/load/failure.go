package load

import (
	"fmt"
	"sync"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// maxWarnings is how many errors of one op and name are passed on in a phase. All are counted.
const maxWarnings = 5

// Failure is an op's last error. It is the error of a job that its policy has stopped.
type Failure struct {
	Op    string
	Cycle uint64
	// Name is what the error counts under, and Message has no secrets in it.
	Name, Message string
	// cause is lost on the way from a worker.
	cause error
}

// Error names the op, the cycle and the cause.
func (f Failure) Error() string {
	return fmt.Sprintf("op '%s', cycle %d: %s: %s", f.Op, f.Cycle, f.Name, f.Message)
}

func (j *Job) failure(op *workload.Op, cycle uint64, err *driver.Error) Failure {
	return Failure{op.Name, cycle, err.Name, j.phase.Workload.Redact(err.Err.Error()), err}
}

// Unwrap gives the driver's error.
func (f Failure) Unwrap() error { return f.cause }

// react follows the op's policy for an error.
func (j *Job) react(op *workload.Op, cycle uint64, err *driver.Error) error {
	stop, warn := op.Policy(err.Name)
	if stop {
		return j.stopFor(j.failure(op, cycle, err))
	}
	if warn {
		j.warn(op.Name, err.Name, func() Failure { return j.failure(op, cycle, err) })
	}
	return nil
}

// stopFor starts no more ops, and gives the error that ends the work of the fiber that failed. A fiber's Failure cancels the
// ops of all others, so in an ordered phase it only leaves, and they finish their stanzas.
func (j *Job) stopFor(f Failure) error {
	first := j.failed.CompareAndSwap(nil, &f)
	if j.drain(); first && j.phase.Fail != nil {
		j.phase.Fail(f)
	}
	if j.phase.Plan.Ordered {
		return errDismissed
	}
	return f
}

// Failed gives the first [Failure] of the job's fibers that stopped the run, or nil.
func (j *Job) Failed() error {
	if f := j.failed.Load(); f != nil {
		return *f
	}
	return nil
}

// Ordered reports whether a stanza that has started must be allowed to end.
func (j *Job) Ordered() bool { return j.phase.Plan.Ordered }

// Warn passes on a worker's warning, as if the op had failed here.
func (j *Job) Warn(f Failure) { j.warn(f.Op, f.Name, func() Failure { return f }) }

// warnings counts the failures of each op and name.
type warnings struct {
	sync.Mutex
	counts map[[2]string]int
}

func (j *Job) warn(op, name string, describe func() Failure) {
	w, key := &j.warnings, [2]string{op, name}
	w.Lock()
	defer w.Unlock()
	if w.counts == nil {
		w.counts = map[[2]string]int{}
	}
	if w.counts[key]++; w.counts[key] <= maxWarnings && j.phase.Warn != nil {
		j.phase.Warn(describe())
	}
}
