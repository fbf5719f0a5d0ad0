package drivertest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/scopetree/workload"
)

const (
	// inFlight is how long the slow op gets to reach the server before it is given up.
	inFlight = 50 * time.Millisecond
	// fibers and opsPerFiber size the check of many fibers.
	fibers, opsPerFiber = 8, 25
	// hastyTries is how often Op is tried with each short timeout.
	hastyTries = 2
)

// The places of the ops in a session.
const (
	quickOp = iota
	otherOp
)

type rule struct {
	name  string
	check func(context.Context, *trial) error
}

func rules() []rule {
	return []rule{
		{"ops", checkOps}, {"errors", checkErrors}, {"cancellation", checkCancellation}, {"timeouts", checkTimeouts},
		{"closing", checkClosing}, {"many fibers", checkFibers}, {"unreachable servers", checkUnreachable},
		// These come last, since they need sessions that work side by side and go on after a timeout.
		{"giving up", checkGivingUp}, {"late replies", checkLateReplies},
	}
}

func checkOps(ctx context.Context, t *trial) error {
	s, err := t.open(ctx, t.ops.quick)
	for i := 0; i < 3 && err == nil; i++ {
		opCtx, cancel := context.WithCancel(ctx) // A session outlives the context of an op.
		err = t.succeed(opCtx, s)
		cancel()
	}
	return err
}

func checkErrors(ctx context.Context, t *trial) error {
	if t.ops.failing == nil {
		return nil
	}
	return t.failAndGoOn(ctx, t.ops.failing, func(s *session) error {
		_, err := t.fail(ctx, s, otherOp, "Do of FailingOp")
		return err
	})
}

func checkCancellation(ctx context.Context, t *trial) error {
	ended, cancel := context.WithCancel(ctx)
	cancel()
	if _, err := t.open(ended, t.ops.quick); errors.Is(err, errMisbehaved) {
		return err
	}
	if t.ops.slow == nil {
		return nil
	}
	return t.failAndGoOn(ctx, t.ops.slow, func(s *session) error {
		if _, err := t.fail(ended, s, otherOp, "Do of SlowOp, whose context had ended,"); err != nil {
			return err
		}
		return t.cancelOnTheWay(ctx, s)
	})
}

func (t *trial) cancelOnTheWay(ctx context.Context, s *session) error {
	// The context has no deadline, as that of a run has none.
	ending, cancel := context.WithCancel(ctx)
	defer cancel()
	defer time.AfterFunc(inFlight, cancel).Stop()
	failure, err := t.fail(ending, s, otherOp, "Do of SlowOp, whose context ended on the way,")
	if err == nil && ending.Err() == nil {
		return fmt.Errorf("SlowOp must wait, but it failed at once: %w", failure)
	}
	return err
}

func checkTimeouts(ctx context.Context, t *trial) error {
	if t.ops.timed == nil {
		return nil
	}
	return t.failAndGoOn(ctx, t.ops.timed, func(s *session) error {
		began := time.Now()
		failure, err := t.fail(ctx, s, otherOp, fmt.Sprint("Do of SlowOp, with a timeout of ", inFlight, ","))
		if err != nil {
			return err
		}
		if failure.Name != "Timeout" {
			return fmt.Errorf("an op that times out must give a driver.Error named Timeout, not: %w", failure)
		}
		if took := time.Since(began); took < inFlight {
			return fmt.Errorf("an op with a timeout of %s timed out after %s", inFlight, took)
		}
		return nil
	})
}

// failAndGoOn has a session fail first thing, and after a success. It must still work, and be closed after a failure.
func (t *trial) failAndGoOn(ctx context.Context, other *workload.Op, fail func(*session) error) error {
	s, err := t.open(ctx, t.ops.quick, other)
	if err != nil {
		return err
	}
	if err := fail(s); err != nil {
		return err
	}
	if err := t.succeed(ctx, s); err != nil {
		return fmt.Errorf("the session must work after a failure: %w", err)
	}
	return fail(s)
}

// checkClosing closes an unused session and a used one, as a phase that shrinks does, while another goes on.
func checkClosing(ctx context.Context, t *trial) error {
	staying, err := t.open(ctx, t.ops.quick)
	if err != nil {
		return err
	}
	for _, used := range []bool{false, true} {
		leaving, err := t.open(ctx, t.ops.quick)
		if err == nil && used {
			err = t.succeed(ctx, leaving)
		}
		if err != nil {
			return err
		}
		if err := t.close(leaving); err != nil {
			return err
		}
		if err := t.succeed(ctx, staying); err != nil {
			return fmt.Errorf("a session must work after another has closed: %w", err)
		}
	}
	return nil
}

// startSlowOp has SlowOp wait in a session of its own. Over is closed when it has ended, and stop ends it.
func (t *trial) startSlowOp(ctx context.Context) (over <-chan struct{}, stop func(), err error) {
	s, err := t.open(ctx, t.ops.quick, t.ops.slow)
	if err != nil {
		return nil, nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		// How it ends is the matter of another rule.
		_ = contain(func() error { _, _, err := call(ctx, s, otherOp); return err })
	}()
	time.Sleep(inFlight)
	return ended, func() { cancel(); <-ended }, nil
}

// checkGivingUp finds a limit of the driver's own that is within Patience, and so passes for a context or a timeout that
// it ignores. Such a limit also ends an op that began earlier, and that nothing has given up.
func checkGivingUp(ctx context.Context, t *trial) error {
	if t.ops.slow == nil {
		return nil
	}
	over, stop, err := t.startSlowOp(ctx)
	if err != nil {
		return err
	}
	defer stop()
	s, err := t.open(ctx, t.ops.quick, t.ops.slow)
	if err != nil {
		return err
	}
	if err := cmp.Or(t.cancelOnTheWay(ctx, s), checkTimeouts(ctx, t)); err != nil {
		return err
	}
	select {
	case <-over:
		return errors.New("a SlowOp ended before its context or its timeout: the driver ignores one of them, or the server does not wait")
	default:
		return nil
	}
}

// checkLateReplies has ops time out that the server does answer. Such a reply must not be taken for the next op's.
func checkLateReplies(ctx context.Context, t *trial) error {
	for _, hasty := range t.ops.hasty {
		s, err := t.open(ctx, t.ops.quick, hasty)
		if err == nil {
			err = t.succeed(ctx, s) // The timeout is not to be spent on connecting.
		}
		for i := 0; i < hastyTries && err == nil; i++ {
			if _, err := t.fail(ctx, s, otherOp, "Do of Op, with a short timeout,"); errors.Is(err, errMisbehaved) {
				return err
			}
			err = t.succeed(ctx, s)
		}
		if err != nil {
			return fmt.Errorf("beside an op with a timeout of %s: %w", hasty.Settings["timeout"], err)
		}
		if err := t.close(s); err != nil {
			return err
		}
	}
	return nil
}

// checkFibers uses sessions side by side, while one more waits for its server and must hold up none of them.
func checkFibers(ctx context.Context, t *trial) error {
	if t.ops.slow != nil {
		_, stop, err := t.startSlowOp(ctx)
		if err != nil {
			return err
		}
		defer stop()
	}
	var working sync.WaitGroup
	errs := make([]error, fibers)
	for i := range errs {
		working.Go(func() {
			s, err := t.open(ctx, t.ops.quick)
			for n := 0; n < opsPerFiber && err == nil; n++ {
				err = t.succeed(ctx, s)
			}
			if errs[i] = err; err == nil {
				errs[i] = t.close(s)
			}
		})
	}
	working.Wait()
	return cmp.Or(errs...)
}

func checkUnreachable(ctx context.Context, t *trial) error {
	if t.ops.unreachable == nil {
		return nil
	}
	s, err := t.open(ctx, t.ops.unreachable)
	if err != nil {
		return fmt.Errorf("a server that is down must fail Do, where the policy applies, and not Open: %w", err)
	}
	_, err = t.fail(ctx, s, quickOp, "Do of Op, with a server that is down,")
	return err
}

// named gives an error of Do as a run counts it.
func named(err error) *driver.Error {
	if failure, ok := errors.AsType[*driver.Error](err); ok {
		return failure
	}
	return &driver.Error{Name: "DriverError", Err: err}
}
