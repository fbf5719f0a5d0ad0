package cql

import (
	"context"
	"errors"

	gocql "github.com/apache/cassandra-gocql-driver/v2"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
)

// session is one fiber's ops.
type session struct {
	clients  *clients
	ops      []readyOp
	values   boundValues
	result   result
	deadline deadline
}

type readyOp struct {
	*plan
	client *client
}

func (s *session) Do(ctx context.Context, i int, args []kernel.Value) (driver.Reply, error) {
	op := s.ops[i]
	if err := op.options.follow(args); err != nil {
		return driver.Reply{}, err
	}
	s.result.reset(op.plan)
	attempt := s.deadline.start(ctx, op.options.timeout)
	c, err := op.client.connection(attempt)
	if err == nil && op.batch != nil {
		err = s.sendBatches(attempt, c, op.plan, args)
	} else if err == nil {
		err = s.send(attempt, c, op.plan, args)
	}
	if c != nil && c.lacksKeyspace && (!op.statement.isDML() || isInvalid(err)) {
		err = op.client.lookForKeyspace(attempt, c, err)
	}
	if s.deadline.stop() && errors.Is(err, context.Canceled) {
		err = errors.Join(err, context.DeadlineExceeded)
	}
	if err != nil {
		return driver.Reply{}, op.failure(ctx, err)
	}
	return s.result.reply()
}

// send asks for each page itself. The library would fetch one ahead, even if the reply is then given up.
func (s *session) send(ctx context.Context, c *connection, p *plan, args []kernel.Value) error {
	text, err := p.statement.render(args)
	if err != nil {
		return err
	}
	var query *gocql.Query
	if s.values.used = 0; len(p.statement.params) > 0 {
		query = c.Query(text, s.values.bind(p.statement, args)...)
	} else { // To route a query that has no binding function, the library would prepare it, whatever it is.
		query = c.Bind(text, func(*gocql.QueryInfo) ([]any, error) { return nil, nil })
	}
	query.Consistency(p.options.consistency).SerialConsistency(p.options.serial).PageSize(p.options.pageSize)
	if p.readsBody { // Before version 5 of the protocol, the columns that were prepared may be out of date.
		query.NoSkipMetadata()
	}
	for state := []byte(nil); ; {
		page := query.PageState(state).IterContext(ctx)
		state = page.PageState()
		if err := s.result.add(page); err != nil || len(state) == 0 {
			return err
		}
	}
}

func (s *session) Close() error {
	s.release()
	return nil
}

func (s *session) release() {
	s.deadline.release()
	for i, op := range s.ops {
		if op.client != nil {
			s.clients.release(op.client)
			s.ops[i].client = nil
		}
	}
}
