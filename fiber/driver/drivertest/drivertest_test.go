package drivertest_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/drivertest"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// flawed is a driver and its server in one. It keeps every rule, but for its flaw.
type flawed struct {
	flaw string
	over chan struct{}
	// line is taken by each op if the sessions share one connection.
	line chan struct{}

	mu       sync.Mutex
	received []string
	open     int
	closed   bool
}

type flawedSession struct {
	*flawed
	ops      []*workload.Op
	buffered [][]kernel.Value
	last     string
	failed   bool
	// unread is a reply that came after its op had timed out.
	unread string
}

func (*flawed) Declare() workload.Declaration {
	return workload.Declaration{Settings: []string{"timeout", "server"}}
}

func (d *flawed) Open(_ context.Context, ops []*workload.Op) (driver.Session, error) {
	switch {
	case d.flaw == "opens nothing":
		return nil, nil //nolint:nilnil // This is the flaw.
	case d.flaw == "fails to open" && ops[0].Settings["server"] == "down":
		return nil, errors.New("refused")
	case d.flaw == "leaks a goroutine":
		go func() { <-d.over }()
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.open, d.closed = d.open+1, false
	return &flawedSession{flawed: d, ops: ops}, nil
}

func (s *flawedSession) Do(ctx context.Context, i int, args []kernel.Value) (driver.Reply, error) {
	if s.flaw == "shares a connection" {
		s.line <- struct{}{}
		defer func() { <-s.line }()
	}
	op := s.ops[i]
	s.mu.Lock()
	closed := s.closed
	s.mu.Unlock()
	switch kind := op.Fields[0].Name; {
	case s.flaw == "panics":
		panic("bang")
	case kind == "wait":
		s.failed = true
		return driver.Reply{}, s.wait(ctx, op)
	case kind == "refuse" && s.flaw == "hides errors":
		return driver.Reply{}, nil
	case kind == "refuse", op.Settings["server"] == "down", s.failed && s.flaw == "stays broken", closed && s.flaw == "closes all":
		return driver.Reply{}, errors.New("refused")
	}
	reply := args[0].String()
	if timeout, _ := driver.Timeout(op); timeout < time.Millisecond {
		s.unread = reply
		return driver.Reply{}, &driver.Error{Name: "Timeout", Err: errors.New("no reply yet")}
	}
	if s.unread != "" && s.flaw == "stays on its connection" {
		reply = s.unread
	}
	if s.failed && s.flaw == "gives a late reply" {
		reply = s.last
	}
	if s.last = args[0].String(); s.flaw != "keeps args" {
		args = slices.Clone(args)
	}
	if s.buffered = append(s.buffered, args); s.flaw == "sends twice" {
		s.buffered = append(s.buffered, args)
	}
	return driver.Reply{Body: []byte(reply)}, nil
}

func (s *flawedSession) wait(ctx context.Context, op *workload.Op) error {
	timeout, err := driver.Timeout(op)
	if err != nil {
		return err
	}
	name := "Timeout"
	switch s.flaw {
	case "ignores its context":
		ctx = context.WithoutCancel(ctx)
	case "looks at its context once":
		if ctx.Err() == nil {
			ctx = context.WithoutCancel(ctx)
		}
	case "ignores its timeout":
		timeout = time.Hour
	case "has a fixed timeout":
		timeout = 5 * time.Second
	case "has a limit in place of its context":
		ctx, timeout = context.WithoutCancel(ctx), min(timeout, 5*time.Second)
	case "times out early":
		timeout /= 2
	case "misnames its timeout":
		name = "Slow"
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-s.over:
		return nil
	case <-time.After(timeout):
		return &driver.Error{Name: name, Err: errors.New("no reply")}
	}
}

func (s *flawedSession) Close() error {
	switch s.flaw {
	case "hangs in Close":
		<-s.over
	case "fails in Close":
		return errors.New("broken")
	case "drops its buffer":
		s.buffered = nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, args := range s.buffered {
		s.received = append(s.received, args[0].String())
	}
	if s.closed = true; s.flaw != "leaks a connection" {
		s.open--
	}
	return nil
}

func (d *flawed) config() drivertest.Config {
	return drivertest.Config{
		Driver: d, Op: `{echo: "{token}"}`, Echoes: true, SlowOp: "{wait: x}", FailingOp: "{refuse: x}",
		Unreachable: map[string]string{"server": "down"},
		Received: func() ([]string, error) {
			d.mu.Lock()
			defer d.mu.Unlock()
			return slices.Clone(d.received), nil
		},
		Connections: func() (int, error) {
			d.mu.Lock()
			defer d.mu.Unlock()
			return d.open, nil
		},
	}
}

func TestEachFlawBreaksItsRule(t *testing.T) {
	for flaw, want := range map[string]string{
		"none":                                "",
		"opens nothing":                       "^ops: .*neither a session nor an error",
		"panics":                              "^ops: .*panicked: bang",
		"hides errors":                        "^errors: .*gave no error",
		"ignores its context":                 "^cancellation: .*had ended, did not return",
		"looks at its context once":           "^cancellation: .*on the way, did not return",
		"stays broken":                        "^cancellation: the session must work after a failure",
		"gives a late reply":                  "^cancellation: .*but its reply is",
		"ignores its timeout":                 "^timeouts: .*did not return",
		"times out early":                     "^timeouts: .*timed out after 25ms",
		"misnames its timeout":                "^timeouts: .*named Timeout",
		"hangs in Close":                      "^closing, .*Close did not return",
		"fails in Close":                      "^closing, .*Close failed",
		"closes all":                          "^closing: .*after another has closed",
		"drops its buffer":                    "^delivery, .* 0 times",
		"keeps args":                          "^delivery, .* 0 times",
		"sends twice":                         "^delivery, .* 2 times",
		"leaks a goroutine":                   "^leaks, .*unexpected goroutines",
		"leaks a connection":                  "^leaks, .*from 0 to 1",
		"shares a connection":                 "^many fibers: .*did not return",
		"stays on its connection":             "^late replies: .*but its reply is",
		"has a fixed timeout":                 "^giving up: ",
		"has a limit in place of its context": "^giving up: ",
		"fails to open":                       "^unreachable servers: ",
	} {
		t.Run(flaw, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				d := &flawed{flaw: flaw, over: make(chan struct{}), line: make(chan struct{}, 1)}
				defer time.Sleep(time.Minute) // The calls that were left behind finish on the fake clock.
				defer close(d.over)
				err := drivertest.Check(t.Context(), d.config())
				if want == "" {
					require.NoError(t, err)
					return
				}
				require.Error(t, err)
				require.Regexp(t, want, err.Error())
			})
		})
	}
}

func TestABadConfigIsNamed(t *testing.T) {
	require.ErrorContains(t, drivertest.Check(t.Context(), drivertest.Config{}), "needs a Driver and an Op")
	require.ErrorContains(t, drivertest.Check(t.Context(), drivertest.Config{Driver: &flawed{}, Op: "x", SlowOp: "{a: ["}), "SlowOp")
}
