package chaos

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// injectedName is what an injected error counts under.
const injectedName = "Chaos"

// Faults says what [Driver] does to ops. The zero value does nothing.
type Faults struct {
	Seed uint64
	// Errors, Panics and Stalls are shares of the ops, from 0 to 1. An attempt gets one fault at most, so they add up to
	// no more than 1.
	Errors, Panics, Stalls float64
	// Stall is how long a stalled op waits before it is sent.
	Stall time.Duration
}

func (f Faults) validate() error {
	names := []string{"Errors", "Panics", "Stalls"}
	for i, share := range []float64{f.Errors, f.Panics, f.Stalls} {
		if valid := share >= 0 && share <= 1; !valid {
			return fmt.Errorf("chaos.Faults: %s must be a share from 0 to 1, not %v", names[i], share)
		}
	}
	const rounding = 1e-9
	switch sum := f.Errors + f.Panics + f.Stalls; {
	case sum > 1+rounding:
		return fmt.Errorf("chaos.Faults: Errors, Panics and Stalls add up to %.6g, which is more than all the ops", sum)
	case f.Stall < 0 || f.Stall == 0 && f.Stalls > 0:
		return fmt.Errorf("chaos.Faults: Stall must be a time above 0, not %s", f.Stall)
	}
	return nil
}

// Driver wraps a driver in seeded faults, so that a host can test its workload and its error policy. An op that fails or
// panics does not reach d. The error is a retryable [driver.Error] named Chaos. A stalled op is sent late, unless its
// context ends first.
//
// A fault depends on the seed, the op's name, its arguments, and how often the run has tried just that before. So the
// same ops meet the same faults in every run, on any number of fibers, and a retry draws afresh. Among ops that are
// alike, the number of faults is the same, but which fiber meets one is not.
//
// The result declares, checks, describes, starts runs and stanzas, and closes as d does. If f is not valid, it refuses to open.
func Driver(d driver.Driver, f Faults) driver.Driver {
	w := &faultyDriver{inner: d, draws: newDraws(f), invalid: f.validate()}
	if d == nil {
		w.invalid = errors.New("chaos.Driver: there is no driver to wrap")
	}
	// A run treats a driver that lacks these two differently, so the wrapper has them only if d does.
	declarer, declares := d.(driver.Declarer)
	checker, checks := d.(driver.Checker)
	switch {
	case declares && checks:
		return struct {
			checkingDriver
			driver.Declarer
		}{checkingDriver{w, checker}, declarer}
	case declares:
		return struct {
			*faultyDriver
			driver.Declarer
		}{w, declarer}
	case checks:
		return checkingDriver{w, checker}
	default:
		return w
	}
}

type faultyDriver struct {
	inner   driver.Driver
	draws   *draws
	invalid error
}

// StartRun gives each run draws of its own, so that runs which share the driver do not change each other's faults.
func (d *faultyDriver) StartRun() (driver.Driver, func(completed bool) error) {
	inner, end := d.inner, func(bool) error { return nil }
	if starter, ok := inner.(driver.RunStarter); ok {
		inner, end = starter.StartRun()
	}
	return Driver(inner, d.draws.faults), end
}

func (d *faultyDriver) Close() error {
	if closer, ok := d.inner.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}

func (d *faultyDriver) Open(ctx context.Context, ops []*workload.Op) (driver.Session, error) {
	if d.invalid != nil {
		return nil, d.invalid
	}
	s, err := d.inner.Open(ctx, ops)
	if s == nil || err != nil {
		return nil, err
	}
	return &faultySession{Session: s, draws: d.draws, ops: ops}, nil
}

type checkingDriver struct {
	*faultyDriver
	driver.Checker
}

func (d checkingDriver) Check(op *workload.Op) error {
	if d.invalid != nil {
		return d.invalid
	}
	return d.Checker.Check(op)
}

type faultySession struct {
	driver.Session
	draws *draws
	ops   []*workload.Op
	// identity is the buffer in which an op's name and arguments are written out.
	identity []byte
}

func (s *faultySession) StartStanza() {
	if starter, ok := s.Session.(driver.StanzaStarter); ok {
		starter.StartStanza()
	}
}

func (s *faultySession) Do(ctx context.Context, op int, args []kernel.Value) (driver.Reply, error) {
	s.identity = append(s.identity[:0], s.ops[op].Name...)
	for _, v := range args {
		s.identity = kernel.JSONForm.Append(append(s.identity, 0), v)
	}
	switch f, draw := s.draws.faults, s.draws.next(s.identity); {
	case draw < f.Errors:
		return driver.Reply{}, &driver.Error{Name: injectedName, Retryable: true, Err: fmt.Errorf("an injected error (seed %d)", f.Seed)}
	case draw < f.Errors+f.Panics:
		panic(fmt.Sprintf("an injected panic (seed %d)", f.Seed))
	case draw < f.Errors+f.Panics+f.Stalls:
		timer := time.NewTimer(f.Stall)
		defer timer.Stop()
		select {
		case <-ctx.Done():
			return driver.Reply{}, ctx.Err()
		case <-timer.C:
		}
	}
	return s.Session.Do(ctx, op, args)
}
