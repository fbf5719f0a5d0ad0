package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
)

// closeTimeout is how long a connection gets to say goodbye, or to cancel its query.
const closeTimeout = 250 * time.Millisecond

// session is one fiber's connection.
type session struct {
	config  *pgconn.Config
	timeout time.Duration
	plans   []*plan

	conn *pgconn.PgConn
	// prepared has the connection's statements by a binding's key, and named counts the names given out.
	prepared map[string]*pgconn.StatementDescription
	named    int
	binding  binding
	result   result
}

func (s *session) connect(ctx context.Context, timeout time.Duration) (err error) {
	_ = s.Close() // The old connection is broken already.
	clear(s.prepared)
	s.named = 0
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	s.conn, err = pgconn.ConnectConfig(ctx, s.config)
	return err
}

func (s *session) Close() error {
	if s.conn == nil {
		return nil
	}
	conn := s.conn
	s.conn = nil
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	err := conn.Close(ctx)
	select {
	case <-conn.CleanupDone():
		return err
	case <-ctx.Done():
		return conn.Conn().Close()
	}
}

func (s *session) Do(ctx context.Context, op int, args []kernel.Value) (driver.Reply, error) {
	deadline := time.Now().Add(s.timeout)
	if s.conn == nil || s.conn.IsClosed() {
		if err := s.connect(ctx, s.timeout); err != nil {
			return driver.Reply{}, s.classify(err)
		}
	}
	// A deadline on the socket costs less than a context for each op. If it cannot be set, the next write fails too.
	_ = s.conn.Conn().SetDeadline(deadline)
	p := s.plans[op]
	s.result.reset(p.readsBody)
	if err := s.run(ctx, p, args); err != nil {
		if !s.conn.IsClosed() && s.conn.TxStatus() != 'I' && s.command(ctx, "ROLLBACK") != nil {
			_ = s.Close() // That rolls back as well.
		}
		return driver.Reply{}, s.classify(err)
	}
	return s.result.reply(), nil
}

func (s *session) run(ctx context.Context, p *plan, args []kernel.Value) error {
	if p.copy != nil {
		return s.copyRows(ctx, p.copy, args)
	}
	if !p.transaction {
		return s.execute(ctx, p.statements[0], args)
	}
	if err := s.command(ctx, "BEGIN"); err != nil {
		return err
	}
	for _, st := range p.statements {
		if err := s.execute(ctx, st, args); err != nil {
			return err
		}
	}
	return s.command(ctx, "COMMIT")
}

func (s *session) command(ctx context.Context, sql string) error {
	return s.conn.Exec(ctx, sql).Close()
}

func (s *session) execute(ctx context.Context, st *statement, args []kernel.Value) error {
	b := &s.binding
	if err := b.bind(st, args); err != nil {
		return err
	}
	if st.simple {
		results := s.conn.Exec(ctx, string(b.sql()))
		for results.NextResult() {
			_ = s.result.read(results.ResultReader()) // Close gives the same error.
		}
		return results.Close()
	}
	d, ok := s.prepared[string(b.key)]
	if !ok {
		var err error
		if d, err = s.prepare(ctx, st); err != nil {
			return err
		}
	}
	for i, k := range b.kinds {
		if k == kindVector {
			fitVector(b.values[i], d.ParamOIDs[i])
		}
	}
	err := s.result.read(s.conn.ExecPrepared(ctx, d.Name, b.values, nil, nil))
	if code := sqlState(err); code == changedResultType || code == unknownStatement {
		delete(s.prepared, string(b.key))
	}
	return err
}
