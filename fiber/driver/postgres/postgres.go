// Package postgres is the driver of the adapter "postgres": it runs each op on a PostgreSQL server.
//
// The settings are dsn, a URL or keyword/value string; timeout, the limit of one attempt (30s; a bare number is
// milliseconds); and max_body, the largest reply that an op may read (16MiB). An op has one of the fields stmt, raw,
// transaction, and copy with columns. In stmt and transaction, a wire is a bound parameter. The reply's body is an array
// of row objects. docs/sql.md has the details.
//
// Each fiber has one connection for each dsn and session, and makes it again when an op finds it broken. An attempt runs its
// statements once. After a timeout the server is asked to cancel the statement. If it has committed by then, the op
// succeeds.
//
// An op fails with a [driver.Error] named SQLState<code>, Timeout, Cancelled, BodyTooLarge or BindError.
package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/internal/fail"
	"github.com/pdrun/pdrun/fiber/driver/internal/sqlop"
	"github.com/pdrun/pdrun/fiber/driver/postgres/internal/dsn"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree/workload"
)

var (
	errDSN     = fmt.Errorf("the setting 'dsn' %w", dsn.ErrInvalid)
	errStrayAt = fmt.Errorf("the setting 'dsn' %w", dsn.ErrStrayAt)
)

// New returns the driver, which is also a [driver.Declarer] and a [driver.Checker]. It holds nothing open, so runs may share it.
func New(opts ...Option) driver.Driver {
	var d postgres
	for _, opt := range opts {
		opt(&d)
	}
	return d
}

type postgres struct{ bundle *link.Bundle }

func (d postgres) Declare() workload.Declaration {
	declared := syntax().Declaration()
	declared.Secrets, declared.Files = d.secrets, dsnFiles
	return declared
}

func (d postgres) Settings() []string { return d.Declare().Settings }

// dsnFiles names the files that the op's dsn, or a PG variable, has the driver read.
func dsnFiles(op *workload.Op) []string {
	keys, _ := splitDSN(sqlop.DSN(op)) // Check refuses a bad one.
	var files []string
	for _, key := range []string{"sslrootcert", "sslcert", "sslkey", "passfile", "servicefile"} {
		if path := cmp.Or(keys[key], os.Getenv("PG"+strings.ToUpper(key))); path != "" {
			files = append(files, path)
		}
	}
	return files
}

// Check lets dsn be absent, so that a file can be checked and dry-run without naming a server.
func (d postgres) Check(op *workload.Op) error {
	if dsn := sqlop.DSN(op); dsn != "" {
		if _, err := d.config(dsn); err != nil {
			return err
		}
	}
	return syntax().Check(op)
}

func (postgres) Describe(op *workload.Op, args []kernel.Value) (string, error) {
	p, err := compile(op)
	if err != nil {
		return "", err
	}
	return p.describe(args)
}

func (d postgres) Open(ctx context.Context, ops []*workload.Op) (driver.Session, error) {
	// Ops whose 'session' differs share no connection, or one would run with the settings of the other.
	type purpose struct{ dsn, session string }
	s, connections := make(session, len(ops)), map[purpose]*connection{}
	for i, op := range ops {
		var err error
		if s[i].plan, err = compile(op); err != nil {
			return nil, err
		}
		dsn := sqlop.DSN(op)
		if dsn == "" {
			return nil, errors.New("the postgres adapter needs the setting 'dsn', such as dsn=postgres://user@host/database")
		}
		key := purpose{dsn, sqlop.SessionText(op)}
		if connections[key] == nil {
			config, err := d.config(dsn)
			if err != nil {
				return nil, err
			}
			config.RuntimeParams["client_encoding"] = "UTF8"
			dial := config.DialFunc
			config.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
				conn, err := dial(ctx, network, address)
				return sqlop.WrapSocket(conn), err
			}
			connections[key] = &connection{config: config, prepared: map[string]*pgconn.StatementDescription{}}
		}
		s[i].connection = connections[key]
	}
	for _, c := range connections {
		first := s[slices.IndexFunc(s, func(op readyOp) bool { return op.connection == c })]
		_ = c.connect(ctx, time.Now().Add(min(first.plan.Timeout, sqlop.OpenTimeout))) // Do tries again, and there the failure is counted.
	}
	return s, nil
}

func (d postgres) config(text string) (*pgconn.Config, error) {
	if dsn.HasStrayAt(text) {
		return nil, errStrayAt
	}
	if d.bundle != nil {
		return bundledConfig(d.bundle, text)
	}
	config, err := dsn.Parse(text)
	if err != nil {
		return nil, errDSN
	}
	return config, nil
}

// session is one fiber's ops.
type session []readyOp

type readyOp struct {
	plan       *plan
	connection *connection
}

func (s session) Do(ctx context.Context, i int, args []kernel.Value) (driver.Reply, error) {
	op := s[i]
	if err := op.connection.do(ctx, op.plan.Timeout, op.plan, args); err != nil {
		return driver.Reply{Body: detail(err)}, op.failure(ctx, err)
	}
	return op.connection.result.reply(), nil
}

func (op readyOp) failure(ctx context.Context, err error) error {
	if _, long := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err); long || errors.Is(err, fail.ErrTooLarge) {
		return fail.TooLarge(op.plan.MaxBody)
	}
	return classify(ctx, op.connection.deadline, op.connection.config.Password, err)
}

func (s session) Close() (err error) {
	for _, op := range s {
		err = errors.Join(err, op.connection.close())
	}
	return err
}
