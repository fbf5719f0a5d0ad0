package drivertest

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// errMisbehaved marks what a driver may never do, even in a call that may fail.
var errMisbehaved = errors.New("the driver misbehaved")

// trial is the check of one rule. It calls the driver as a run would, and outlives a call that hangs or panics.
type trial struct {
	Config
	ops subjectOps

	mu       sync.Mutex
	sessions []*session
	// sent has the tokens of the calls that succeeded.
	sent []string
}

type session struct {
	driver.Session
	ops []*workload.Op
	// spent says that the session is closed, or that a call of it has not returned.
	spent atomic.Bool
}

func contain(f func() error) (err error) {
	defer func() {
		if reason := recover(); reason != nil {
			err = fmt.Errorf("%w: it panicked: %v\n%s", errMisbehaved, reason, debug.Stack())
		}
	}()
	return f()
}

// soon gives the error of a call, or says that it did not return in time.
func (t *trial) soon(what string, f func() error) error {
	done := make(chan error, 1)
	go func() { done <- contain(f) }()
	select {
	case err := <-done:
		if err != nil {
			return fmt.Errorf("%s failed: %w", what, err)
		}
		return nil
	case <-time.After(t.Patience):
		return fmt.Errorf("%w: %s did not return within %s", errMisbehaved, what, t.Patience)
	}
}

// eventually waits for a check to pass, and gives its last error if it does not.
func (t *trial) eventually(ctx context.Context, check func() error) error {
	for deadline := time.Now().Add(t.Patience); ; time.Sleep(5 * time.Millisecond) {
		if err := check(); err == nil || ctx.Err() != nil || time.Now().After(deadline) {
			return err
		}
	}
}

func (t *trial) open(ctx context.Context, ops ...*workload.Op) (*session, error) {
	s := &session{ops: ops}
	return s, t.soon("Open", func() (err error) {
		for _, op := range ops {
			if err := driver.Check(t.Driver, op); err != nil {
				return err
			}
		}
		if s.Session, err = t.Driver.Open(ctx, ops); err != nil {
			return err
		}
		if s.Session == nil {
			return fmt.Errorf("%w: it gave neither a session nor an error", errMisbehaved)
		}
		t.mu.Lock()
		defer t.mu.Unlock()
		t.sessions = append(t.sessions, s)
		return nil
	})
}

func (t *trial) close(s *session) error {
	if s.spent.Swap(true) {
		return nil
	}
	return t.soon("Close", s.Close)
}

func (t *trial) closeAll() (err error) {
	t.mu.Lock()
	sessions := slices.Clone(t.sessions)
	t.mu.Unlock()
	for _, s := range sessions {
		err = errors.Join(err, t.close(s))
	}
	return err
}

// call performs an op with a new token, and then overwrites the arguments, as the fiber's next op would.
func call(ctx context.Context, s *session, op int) (token string, _ driver.Reply, _ error) {
	token = rand.Text()
	v, err := kernel.ValueOf(token)
	if err != nil {
		return token, driver.Reply{}, err
	}
	args := slices.Repeat([]kernel.Value{v}, len(s.ops[op].Holes))
	defer clear(args)
	s.spent.Store(true)
	defer s.spent.Store(false)
	reply, err := s.Do(ctx, op, args)
	return token, reply, err
}

// succeed performs the op that must succeed.
func (t *trial) succeed(ctx context.Context, s *session) error {
	return t.soon("Do of Op", func() error {
		token, reply, err := call(ctx, s, quickOp)
		if err != nil {
			return err
		}
		t.mu.Lock()
		t.sent = append(t.sent, token)
		t.mu.Unlock()
		if !t.Echoes {
			return nil
		}
		time.Sleep(100 * time.Microsecond) // The reply must last while other sessions work.
		body := reply.Body
		if reply.Rows != nil {
			body = reply.Rows.AppendJSON(nil)
		}
		if !bytes.Contains(body, []byte(token)) {
			return fmt.Errorf("it sent the token %s, but its reply is %.200q", token, body)
		}
		return nil
	})
}

// fail performs an op that must fail, and gives that failure.
func (t *trial) fail(ctx context.Context, s *session, op int, what string) (*driver.Error, error) {
	err := t.soon(what, func() error { _, _, err := call(ctx, s, op); return err })
	switch {
	case err == nil:
		return nil, fmt.Errorf("%s gave no error", what)
	case errors.Is(err, errMisbehaved):
		return nil, err
	default:
		return named(err), nil
	}
}

// delivered checks that the server got each op that succeeded exactly once.
func (t *trial) delivered() error {
	if t.Received == nil {
		return nil
	}
	tokens, err := t.Received()
	if err != nil {
		return fmt.Errorf("drivertest.Config: Received: %w", err)
	}
	counts := map[string]int{}
	for _, token := range tokens {
		counts[token]++
	}
	for _, token := range t.sent {
		if n := counts[token]; n != 1 {
			return fmt.Errorf("an op succeeded and its session closed, but the server got its token %s %d times", token, n)
		}
	}
	return nil
}
