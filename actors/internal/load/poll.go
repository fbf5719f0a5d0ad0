package load

import (
	"errors"
	"time"

	"github.com/pdrun/pdrun/actors/internal/meter"
	"github.com/pdrun/pdrun/fiber/driver"
)

// errPollDropped ends a poll that the phase no longer waits for.
var errPollDropped = errors.New("the phase ended before the poll's condition held")

// poll repeats an op until its condition holds. Each poll has the op's tries.
func (w *worker) poll(op *fiberOp, reply *driver.Reply) *driver.Error {
	j, t, poll := w.job, &w.turn, op.Plan.Poll
	for polls := uint64(1); ; polls++ {
		op.StartPoll(polls, j.began.Add(t.started))
		if failure := w.send(op, reply); failure != nil {
			return failure
		}
		now := time.Since(j.began)
		if ends, failure := op.EndsPolling(*reply); ends || failure != nil {
			return failure
		}
		left := poll.Timeout - (now - t.started)
		if left <= 0 {
			return op.PollTimeout(polls)
		}
		pause := min(poll.Interval, left)
		j.notePause(now + pause)
		if !w.rest(pause) {
			return &driver.Error{Name: meter.CancelledName, Err: errPollDropped}
		}
		t.extras.Polls++
	}
}
