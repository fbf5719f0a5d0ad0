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

// StartPoll comes before each send of an op that polls. Polls counts them from 1, and began is the start of the first.
func (s *State) StartPoll(polls uint64, began time.Time) {
	s.fiber.polls, s.fiber.pollsBegan = polls, began
}

// EndsPolling reports whether a reply meets the condition of the op's poll. It writes no shared wire, and keeps no capture.
// Transact has found that out for a transaction, which commits only if so.
func (s *State) EndsPolling(reply driver.Reply) (bool, *driver.Error) {
	if s.steps != nil {
		return s.fiber.attempt.committed, nil
	}
	if failure := s.takeIn(reply); failure != nil {
		return false, failure
	}
	return s.untilHolds()
}

func (s *State) untilHolds() (bool, *driver.Error) {
	var err error
	polls, elapsed := s.fiber.polls, time.Since(s.fiber.pollsBegan)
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
	return &driver.Error{Name: plan.PollTimeoutName, Err: fmt.Errorf("'%s' did not hold in %v, at any of %d polls%s", p.Until.Value, p.Timeout, polls, seen)}
}
