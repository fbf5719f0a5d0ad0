package ops

import (
	"cmp"
	"fmt"
	"time"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// Polls reports whether the op is repeated until a condition holds.
func (op *Program) Polls() bool { return op.handles.Until != nil }

// EndsPolling reports whether a reply meets the condition of the op's poll. It writes no shared wire, and keeps no capture.
// Polls counts the replies so far, this one included.
func (s *State) EndsPolling(reply driver.Reply, polls uint64, elapsed time.Duration) (bool, *driver.Error) {
	err := s.read(reply)
	if h := s.handles.Reply(plan.PollCount); h != nil {
		err = cmp.Or(err, s.parts.Set(h, link.U64(polls)))
	}
	if h := s.handles.Reply(plan.PollElapsedMillis); h != nil {
		err = cmp.Or(err, s.parts.Set(h, link.U64(uint64(max(elapsed.Milliseconds(), 0)))))
	}
	holds := false
	if err == nil {
		holds, err = s.parts.Holds(s.handles.Until)
	}
	if err != nil {
		return false, &driver.Error{Name: "CaptureError", Err: err}
	}
	return holds, nil
}

// PollTimeout is the failure of an op whose last reply did not end its polling.
func (s *State) PollTimeout(polls uint64) *driver.Error {
	p, seen := s.Plan.Poll, s.seen(func(h *link.Handle) bool { return h.Awaited })
	return &driver.Error{Name: "PollTimeout", Err: fmt.Errorf("'%s' did not hold in %v, at any of %d polls%s", p.Until.Value, p.Timeout, polls, seen)}
}
