package postgres

import (
	"context"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// DoAll sends together each run of calls that needs no preparing, and the others one by one.
func (s session) DoAll(ctx context.Context, calls []driver.Call, take func(driver.Reply) error) error {
	for len(calls) > 0 {
		n, err := s.pipeline(ctx, calls, take)
		if n == 0 && err == nil {
			var reply driver.Reply
			if reply, err = s.Do(ctx, calls[0].Op, calls[0].Args); err == nil {
				n, err = 1, take(reply)
			}
		}
		if err != nil {
			return err
		}
		calls = calls[n:]
	}
	return nil
}

// pipeline makes as many of the calls as can share a request, if that is more than one, and says how many it made. The
// request has one Sync, at its end, so after an error the server skips the rest, and any COMMIT with it.
func (s session) pipeline(ctx context.Context, calls []driver.Call, take func(driver.Reply) error) (int, error) {
	if len(calls) == 1 {
		return 0, nil
	}
	first := s[calls[0].Op]
	c := first.connection
	if err := c.start(ctx, first.plan.Timeout, first.plan.Role); err != nil {
		return 0, first.failure(ctx, err)
	}
	n := s.gather(c, calls)
	if n == 0 {
		return 0, nil
	}
	if s[calls[n-1].Op].plan.Role == workload.Commit {
		c.overtime.allow(ctx, c.deadline)
	}
	if err := c.send(ctx); err != nil {
		c.rollback(ctx, first.plan.Timeout)
		return 0, first.failure(ctx, err)
	}
	for i, call := range calls[:n] {
		op, last := s[call.Op], i == n-1
		c.expect(op.plan)
		err := c.receive(ctx, last)
		if err != nil && stale(err) {
			if err = c.refresh(ctx, err); err == nil {
				return i, nil
			}
		}
		if c.noteBegin(op.plan, err); err != nil {
			c.rollback(ctx, op.plan.Timeout)
			return i, op.failure(ctx, err)
		}
		if err := take(c.result.reply()); err != nil {
			if !last {
				c.result.wantsBody = false
				_ = c.receive(ctx, true) // The first failure is the op's.
			}
			return i, err
		}
	}
	return n, nil
}

// gather makes the request of the first calls, and says how many it took.
func (s session) gather(c *connection, calls []driver.Call) (n int) {
	r, b, readsBody := &c.request, &c.binding, false
	r.reset()
	for _, call := range calls {
		p := s[call.Op].plan
		if p.Statement == nil {
			if p.Role == workload.Commit && readsBody { // Rows that pass max_body must still be able to roll back.
				break
			}
			r.add((&pgproto3.Parse{Query: p.control}).Encode(r.bytes))
			r.execute("", nil)
		} else {
			// Pasted SQL may end the transaction, which has to be seen before the next statement runs.
			if p.Statement.Simple || b.bind(p.Statement, call.Args) != nil {
				break
			}
			d, ok := c.prepared[string(b.key)]
			if !ok {
				break
			}
			b.fit(d.ParamOIDs)
			r.execute(d.Name, b.values)
		}
		n, readsBody = n+1, readsBody || p.ReadsBody
	}
	r.sync()
	return n
}
