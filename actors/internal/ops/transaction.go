package ops

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
)

// These are the places of a transaction's calls, as Op.Calls lists them.
const (
	beginCall = iota
	commitCall
	rollbackCall
)

// attempt is one try of a transaction. A fiber uses the same memory for all.
type attempt struct {
	*State
	session driver.Session
	// pipeliner is the session, or nil if it takes one call at a time.
	pipeliner driver.Pipeliner
	queue     queue
	// first is the place of the op's first call among those of the session.
	first                     int
	pretend, begun, committed bool
	// captured has an entry for each of the program's Taken.
	captured []captured
	// last is a copy of the reply that is the op's own.
	last driver.Reply
	// rows are those of last, if they are typed.
	rows driver.Rows
	// holes are those of the statement in hand, whose values are the fiber's args from bound on.
	holes []*link.Handle
	bound int
}

// Transact makes one attempt at a transaction that has been bound, whose calls begin at first in the session. It does the
// work of Accept too, since the verdict comes before the commit, and the writes after it. If pretend is set, there are no
// replies to read.
func (s *State) Transact(ctx context.Context, session driver.Session, first int, pretend bool) (driver.Reply, error) {
	a, n := &s.fiber.attempt, len(s.handles.Taken)
	*a = attempt{
		State: s, session: session, first: first, pretend: pretend, queue: a.queue.emptied(),
		captured: append(a.captured[:0], make([]captured, n)...),
		last:     driver.Reply{Body: a.last.Body[:0], Columns: a.last.Columns[:0], Counted: true},
		rows:     driver.Rows{Values: a.rows.Values[:0]},
	}
	if a.pipeliner, _ = session.(driver.Pipeliner); a.queue.take == nil {
		a.queue.take = a.takeNext
	}
	s.fiber.args, s.fiber.arena, s.fiber.readings = s.fiber.args[:0], s.fiber.arena[:0], s.fiber.readings[:0]
	err := s.recallAll()
	for _, h := range s.handles.Taken {
		err = cmp.Or(err, s.parts.Set(h, kernel.Value{}))
	}
	for _, h := range s.skips {
		err = cmp.Or(err, a.set(h, link.U64(1)))
	}
	if err != nil {
		return driver.Reply{}, &driver.Error{Name: "BindError", Err: err}
	}
	if err := a.enqueue(ctx, beginCall, nil, 0); err != nil {
		return driver.Reply{}, err
	}
	if err = a.run(ctx, s.steps); err == nil {
		err = a.finish(ctx)
	} else if len(a.queue.calls) > 0 {
		err = a.firstFailure(ctx, err)
	}
	if a.begun && !a.committed {
		_, _ = session.Do(ctx, first+rollbackCall, nil) // A driver that cannot roll back drops the connection, which does the same.
	}
	return a.last, err
}

// firstFailure is for a step that could not be bound. The statements before it come first, and so does a failure of theirs.
func (a *attempt) firstFailure(ctx context.Context, unbound error) error {
	holes, args := a.holes, a.fiber.args[a.bound:]
	if err := a.flush(ctx); err != nil {
		return err
	}
	a.holes, a.fiber.args = holes, args
	return unbound
}

func (a *attempt) commit(ctx context.Context) error {
	err := a.enqueue(ctx, commitCall, nil, len(a.fiber.args))
	if err == nil {
		err = a.flush(ctx)
	}
	a.committed = err == nil
	return err
}

func (a *attempt) run(ctx context.Context, steps []*step) (err error) {
	for i := 0; i < len(steps) && err == nil; i++ {
		if s := steps[i]; s.loop != nil {
			err = a.repeat(ctx, s)
		} else {
			err = a.once(ctx, s)
		}
	}
	return err
}

func (a *attempt) repeat(ctx context.Context, s *step) error {
	if err := a.awaitCaptures(ctx); err != nil {
		return err
	}
	sweep, err := a.parts.OpenLoop(ctx, *s.loop)
	var tuple []kernel.Value
	var room [8]turnCapture
	fresh := a.unset(s.taken, room[:0])
	for err == nil {
		var more bool
		if tuple, more, err = sweep.Next(ctx, tuple[:0]); !more {
			break
		}
		for i, h := range s.variables {
			err = cmp.Or(err, a.set(h, a.fiber.byteLists.item(s.lists[i], tuple[i])))
		}
		if err = cmp.Or(err, ctx.Err()); err != nil { // A loop whose 'if' never holds makes no call that would notice the end.
			break
		}
		if failure := a.once(ctx, s); failure != nil {
			return failure
		}
		if failure := a.awaitCaptures(ctx); failure != nil {
			return failure
		}
		err = a.endTurn(fresh)
	}
	if err = cmp.Or(err, a.endLoop(fresh)); err != nil {
		return &driver.Error{Name: "BindError", Err: err}
	}
	return nil
}

// set passes over a wire that nothing reads.
func (a *attempt) set(h *link.Handle, v kernel.Value) error {
	if h == nil {
		return nil
	}
	return a.parts.Set(h, v)
}

func (a *attempt) once(ctx context.Context, s *step) error {
	if s.condition != nil {
		if err := a.awaitCaptures(ctx); err != nil {
			return err
		}
	}
	switch holds, err := a.parts.StepHolds(s.condition); {
	case err != nil:
		return &driver.Error{Name: "BindError", Err: err}
	case !holds:
		return nil
	case s.Statement == nil:
		return a.run(ctx, s.members)
	}
	return a.statement(ctx, s)
}

func (a *attempt) statement(ctx context.Context, s *step) error {
	if err := a.awaitNeeds(ctx, s); err != nil {
		return err
	}
	f := a.fiber
	a.holes, a.bound = s.holes, len(f.args)
	for i, h := range s.holes {
		v, err := a.parts.ReadStep(h, a.arena)
		if err == nil && !a.pretend {
			err = a.refuseMissing(h, v, s.needs[i])
		}
		if err != nil {
			return a.numbered(&driver.Error{Name: "BindError", Err: err}, s.number, s.number)
		}
		f.args = append(f.args, v)
	}
	return a.enqueue(ctx, rollbackCall+s.number, s, a.bound)
}

// accept takes a statement's reply, and judges it.
func (a *attempt) accept(s *step, reply driver.Reply) error {
	f := a.fiber
	if err := a.take(s, reply); err != nil {
		return &driver.Error{Name: "CaptureError", Err: err}
	}
	if a.pretend {
		return nil
	}
	if holds, err := a.parts.StepHolds(s.verdict); !holds {
		f.taken = append(f.taken[:0], a.captured...)
		return verifyFailed(s.Statement.Verify.Value+a.seen(func(h *link.Handle) bool {
			return slices.ContainsFunc(a.handles.CapturesUnder(s.verdict), named(h.Name)) && a.captured[slices.Index(a.handles.Taken, h)].taken
		}), err)
	}
	a.remember(reply)
	return nil
}

// take gives the program a statement's captures, and the parts of its reply that its verdict may read.
func (a *attempt) take(s *step, reply driver.Reply) error {
	got := answer{Reply: reply}
	if err := checkColumns(reply, s.Statement.Captures); err != nil {
		return err
	}
	for i, c := range s.Statement.Captures {
		entry, err := captured{value: link.U64(0), taken: true}, error(nil)
		if !a.pretend {
			entry, err = got.take(c)
			a.fiber.byteLists.note(c, reply.Rows)
		}
		if err = cmp.Or(err, a.store(s.captures[i], entry)); err != nil {
			return fmt.Errorf("capture '%s': %w", c.Wire, err)
		}
	}
	if s.verdict == nil || a.pretend {
		return nil
	}
	return a.show(&got)
}

// remember copies a reply if it is the op's own so far: that of the last statement that returns rows or, while there is
// none, of the last statement.
func (a *attempt) remember(reply driver.Reply) {
	if a.ignoresReply || len(reply.Columns) == 0 && len(a.last.Columns) > 0 {
		return
	}
	a.last.Count, a.last.Body = reply.Count, append(a.last.Body[:0], reply.Body...)
	if a.last.Columns, a.last.Rows = append(a.last.Columns[:0], reply.Columns...), nil; reply.Rows != nil {
		a.last.Rows, a.rows = &a.rows, driver.Rows{Columns: slices.Clone(reply.Rows.Columns), Values: a.rows.Values[:0]}
		for _, v := range reply.Rows.Values {
			a.rows.Values = append(a.rows.Values, link.Detach(v))
		}
		a.last.Body = reply.Rows.AppendJSON(a.last.Body[:0])
	}
	if reply.Columns == nil {
		a.last.Columns = nil
	} else if a.last.Columns == nil {
		a.last.Columns = []string{}
	}
}

// finish judges the op, commits, and only then writes shared wires and keeps captures.
func (a *attempt) finish(ctx context.Context) error {
	if a.pretend || a.ignoresReply {
		return a.commit(ctx)
	}
	if err := a.flush(ctx); err != nil {
		return err
	}
	if failure := a.takeIn(a.last); failure != nil {
		return failure
	}
	a.fiber.taken = append(a.fiber.taken, a.captured[len(a.Plan.Captures):]...)
	if a.Polls() {
		if ends, failure := a.untilHolds(); failure != nil {
			return failure
		} else if !ends {
			return nil
		}
	}
	if a.judgesWrites {
		a.judging.Lock()
		defer a.judging.Unlock()
	}
	if failure := a.judge(); failure != nil {
		return failure
	}
	if err := a.parts.TryCommit(); err != nil {
		return a.writeFailed(err)
	}
	if err := a.commit(ctx); err != nil {
		return err
	}
	for i := len(a.Plan.Captures); i < len(a.captured); i++ {
		if !a.captured[i].taken { // A statement that was skipped leaves what an earlier op captured.
			k := a.fiber.captures[a.handles.Taken[i].Name]
			a.fiber.taken[i] = captured{value: k.value, missing: k.by == nil}
		}
	}
	if failure := a.publish(); failure != nil {
		return failure
	}
	return nil
}
