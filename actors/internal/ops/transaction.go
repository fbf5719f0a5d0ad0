package ops

import (
	"cmp"
	"context"
	"errors"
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
	// first is the place of the op's first call among those of the session.
	first              int
	pretend, committed bool
	// captured has an entry for each of the program's Taken.
	captured []captured
	// last is a copy of the reply that is the op's own.
	last driver.Reply
	// holes are those of the statement in hand.
	holes []*link.Handle
}

// Transact makes one attempt at a transaction that has been bound, whose calls begin at first in the session. It does the
// work of Accept too, since the verdict comes before the commit, and the writes after it. If pretend is set, there are no
// replies to read.
func (s *State) Transact(ctx context.Context, session driver.Session, first int, pretend bool) (driver.Reply, error) {
	a, n := &s.fiber.attempt, len(s.handles.Taken)
	*a = attempt{
		State: s, session: session, first: first, pretend: pretend,
		captured: append(a.captured[:0], make([]captured, n)...),
		last:     driver.Reply{Body: a.last.Body[:0], Columns: a.last.Columns[:0], Counted: true},
	}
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
	if _, err := a.call(ctx, beginCall, nil); err != nil {
		return driver.Reply{}, err
	}
	if err = a.run(ctx, s.steps); err == nil {
		err = a.finish(ctx)
	}
	if !a.committed {
		_, _ = a.call(ctx, rollbackCall, nil) // A driver that cannot roll back drops the connection, which does the same.
	}
	return a.last, err
}

func (a *attempt) commit(ctx context.Context) error {
	_, err := a.call(ctx, commitCall, nil)
	a.committed = err == nil
	return err
}

func (a *attempt) call(ctx context.Context, call int, args []kernel.Value) (driver.Reply, error) {
	return a.session.Do(ctx, a.first+call, args)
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
			err = cmp.Or(err, a.set(h, tuple[i]))
		}
		if err = cmp.Or(err, ctx.Err()); err != nil { // A loop whose 'if' never holds makes no call that would notice the end.
			break
		}
		if failure := a.once(ctx, s); failure != nil {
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
	switch holds, err := a.parts.StepHolds(s.condition); {
	case err != nil:
		return &driver.Error{Name: "BindError", Err: err}
	case !holds:
		return nil
	case s.Statement == nil:
		return a.run(ctx, s.members)
	}
	err := a.statement(ctx, s)
	if failure, ok := errors.AsType[*driver.Error](err); ok && failure.Err != nil && !a.Plan.Transaction.Implied {
		numbered := *failure
		numbered.Err = fmt.Errorf("statement %d: %w", s.number, failure.Err)
		return &numbered
	}
	return err
}

func (a *attempt) statement(ctx context.Context, s *step) error {
	f := a.fiber
	f.args, f.arena, a.holes = f.args[:0], f.arena[:0], s.holes
	for i, h := range s.holes {
		v, err := a.parts.ReadStep(h, a.arena)
		if err == nil && v.IsNone() && !a.pretend && !a.Plan.Transaction.Implied {
			err = a.refuseMissing(h, s.needs[i])
		}
		if err != nil {
			return &driver.Error{Name: "BindError", Err: err}
		}
		f.args = append(f.args, v)
	}
	reply, err := a.call(ctx, rollbackCall+s.number, f.args)
	if err != nil {
		return err
	}
	if err := a.take(s, reply); err != nil {
		return &driver.Error{Name: "CaptureError", Err: err}
	}
	if a.pretend {
		return nil
	}
	if holds, err := a.parts.StepHolds(s.verdict); !holds {
		f.taken = appendValues(f.taken[:0], a.captured)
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
		v, err := link.U64(0), error(nil)
		if !a.pretend {
			v, err = got.capture(c)
		}
		entry := captured{value: v, taken: true, noRow: v.IsNone() && lacksRow(c, got.count())}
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
	if a.last.Columns = append(a.last.Columns[:0], reply.Columns...); reply.Rows != nil {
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
	if failure := a.takeIn(a.last); failure != nil {
		return failure
	}
	a.fiber.taken = appendValues(a.fiber.taken, a.captured[len(a.Plan.Captures):])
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
			a.fiber.taken[i] = a.fiber.captures[a.handles.Taken[i].Name]
		}
	}
	if failure := a.publish(); failure != nil {
		return failure
	}
	return nil
}
