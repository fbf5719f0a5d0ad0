package ops

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pdrun/pdrun/fiber/driver"
)

// These bound the calls that wait to be sent, and their text, so that a long loop needs no more memory than a short one.
const (
	maxQueued     = 256
	maxQueuedText = 1 << 20
)

// queue is the calls of an attempt that have been bound and not yet sent. Their values are in the fiber's args and arena.
type queue struct {
	calls []driver.Call
	// steps has the statement of each call, or nil for a begin or a commit.
	steps []*step
	// answered counts the calls whose replies have been taken.
	answered int
	// captures says that some statement here has one.
	captures bool
	// take is the attempt's takeNext, which is made once.
	take func(driver.Reply) error
}

func (q *queue) emptied() queue { return queue{calls: q.calls[:0], steps: q.steps[:0], take: q.take} }

// enqueue adds a call, whose values are the fiber's args from some place on. It sends the queue unless the call can wait.
func (a *attempt) enqueue(ctx context.Context, call int, s *step, from int) error {
	q, f := &a.queue, a.fiber
	q.calls, q.steps = append(q.calls, driver.Call{Op: a.first + call, Args: f.args[from:]}), append(q.steps, s)
	q.captures = q.captures || s != nil && len(s.captures) > 0
	if a.pipeliner == nil || s != nil && s.holdsBack() || len(q.calls) >= maxQueued || len(f.arena) >= maxQueuedText {
		return a.flush(ctx)
	}
	return nil
}

// holdsBack reports whether nothing may follow a statement until its reply has come: it is judged, or sets a shared wire.
func (s *step) holdsBack() bool {
	for _, to := range s.captures {
		if to.skip != nil {
			return true
		}
	}
	return s.verdict != nil
}

// awaitCaptures sends the queue if a capture depends on it.
func (a *attempt) awaitCaptures(ctx context.Context) error {
	if !a.queue.captures {
		return nil
	}
	return a.flush(ctx)
}

// awaitNeeds sends the queue if a statement's holes read what one there captures.
func (a *attempt) awaitNeeds(ctx context.Context, s *step) error {
	if !a.queue.captures {
		return nil
	}
	for _, queued := range a.queue.steps {
		if queued != nil && s.reads(queued.captures) {
			return a.flush(ctx)
		}
	}
	return nil
}

func (s *step) reads(captures []target) bool {
	return slices.ContainsFunc(s.awaits, func(to target) bool { return slices.Contains(captures, to) })
}

// flush sends the queue, and takes its replies.
func (a *attempt) flush(ctx context.Context) (err error) {
	q, f := &a.queue, a.fiber
	switch {
	case len(q.calls) == 0:
		return nil
	case a.pipeliner != nil:
		err = a.pipeliner.DoAll(ctx, q.calls, q.take)
	default:
		var reply driver.Reply
		if reply, err = a.session.Do(ctx, q.calls[0].Op, q.calls[0].Args); err == nil {
			err = a.takeNext(reply)
		}
	}
	if f.args, f.arena = f.args[:0], f.arena[:0]; err != nil && q.answered < len(q.calls) {
		err = a.blame(err)
	}
	*q, a.bound = q.emptied(), 0
	return err
}

// takeNext takes the reply of the first call that has had none.
func (a *attempt) takeNext(reply driver.Reply) error {
	q := &a.queue
	if s := q.steps[q.answered]; s != nil {
		if err := a.accept(s, reply); err != nil {
			return err
		}
	}
	q.answered, a.begun = q.answered+1, true
	return nil
}

// blame names the statement that failed. A server sends a pipeline's replies together, so a timeout or a broken connection
// may be the doing of any that is unanswered.
func (a *attempt) blame(err error) error {
	q := &a.queue
	suspects := q.steps[q.answered:]
	if s := suspects[0]; s != nil {
		a.holes, a.fiber.args = s.holes, q.calls[q.answered].Args
	}
	if failure, ok := errors.AsType[*driver.Error](err); !ok || !failure.Retryable || failure.Conflict {
		suspects = suspects[:1]
	}
	first, last := 0, 0
	for _, s := range suspects {
		if s != nil && (first == 0 || s.number < first) {
			first = s.number
		}
		if s != nil {
			last = max(last, s.number)
		}
	}
	return a.numbered(err, first, last)
}

// numbered says which statements an error is of, if it is of any.
func (a *attempt) numbered(err error, first, last int) error {
	failure, ok := errors.AsType[*driver.Error](err)
	if !ok || failure.Err == nil || first == 0 || a.Plan.Transaction.Implied {
		return err
	}
	numbered := *failure
	if numbered.Err = fmt.Errorf("statement %d: %w", first, failure.Err); first != last {
		numbered.Err = fmt.Errorf("statements %d to %d: %w", first, last, failure.Err)
	}
	return &numbered
}
