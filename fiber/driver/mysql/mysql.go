// Package mysql is the driver of the adapter "mysql": it runs each op on a MySQL or MariaDB server.
//
// The settings are dsn, a mysql:// URL or user:password@tcp(host:port)/database; timeout, the limit of one attempt (30s;
// a bare number is milliseconds); and max_body, the largest reply that an op may read (16MiB). An op has one of the
// fields stmt, raw, transaction, and copy with columns. docs/sql.md has the details.
//
// Each fiber has one connection for each dsn, and makes it again when an op finds it broken. That is the library's own
// connection, since database/sql would pool it and send some statements again. After a timeout the server is told to end
// the statement. If it has committed by then, the op succeeds.
//
// An op fails with a [driver.Error] named SQLState<code>, MySQL<number>, Timeout, Cancelled, BodyTooLarge or BindError.
package mysql

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/internal/sqlop"
	"github.com/pdrun/pdrun/fiber/driver/mysql/internal/dsn"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// Option is an argument of [New].
type Option func(*adapter)

// WithBundle takes the files of ssl-ca, ssl-cert and ssl-key from b alone, and refuses a Unix socket.
func WithBundle(b *link.Bundle) Option { return func(a *adapter) { a.bundle = b } }

// New returns the driver, which is also a [driver.Declarer] and a [driver.Checker]. It holds nothing open, so runs may share it.
func New(opts ...Option) driver.Driver {
	var a adapter
	for _, opt := range opts {
		opt(&a)
	}
	return a
}

type adapter struct{ bundle *link.Bundle }

func (adapter) Declare() workload.Declaration {
	declared := syntax().Declaration()
	declared.Files = func(op *workload.Op) []string { return dsn.Files(sqlop.DSN(op)) }
	declared.Secrets = func(setting, text string) []string {
		if setting != "dsn" {
			return nil
		}
		return dsn.Secrets(text)
	}
	return declared
}

func (a adapter) Settings() []string { return a.Declare().Settings }

// Check lets dsn be absent, so that a file can be checked and dry-run without naming a server.
func (a adapter) Check(op *workload.Op) error {
	if text := sqlop.DSN(op); text != "" {
		if _, err := a.config(text); err != nil {
			return err
		}
	}
	return syntax().Check(op)
}

func (adapter) Describe(op *workload.Op, args []kernel.Value) (string, error) {
	p, err := compile(op)
	if err != nil {
		return "", err
	}
	return p.describe(args)
}

func (a adapter) Open(ctx context.Context, ops []*workload.Op) (driver.Session, error) {
	s, byDSN := make(session, len(ops)), map[string]*connection{}
	for i, op := range ops {
		p, err := compile(op)
		if err != nil {
			return nil, err
		}
		text := sqlop.DSN(op)
		if text == "" {
			return nil, errors.New("the mysql adapter needs the setting 'dsn', such as dsn=mysql://user@host/database")
		}
		if byDSN[text] == nil {
			config, err := a.config(text)
			if err != nil {
				return nil, err
			}
			byDSN[text] = &connection{config: config, prepared: map[string]prepared{}}
		}
		s[i] = readyOp{p, byDSN[text]}
	}
	for i, op := range s {
		if text := sqlop.DSN(ops[i]); byDSN[text] != nil {
			delete(byDSN, text)
			// Do tries again, and there the failure is counted.
			_ = op.connection.connect(ctx, time.Now().Add(min(op.plan.Timeout, sqlop.OpenTimeout)))
		}
	}
	return s, nil
}

func (a adapter) config(text string) (*mysql.Config, error) {
	readFile := os.ReadFile
	if a.bundle != nil {
		readFile = a.bundle.ReadFile
	}
	config, err := dsn.Parse(text, readFile)
	if err != nil {
		return nil, fmt.Errorf("the setting 'dsn' %w", err)
	}
	if a.bundle != nil && config.Net != "tcp" {
		return nil, errors.New("the setting 'dsn' cannot go to workers: name a host, not a Unix socket")
	}
	config.MultiStatements = true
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
	if err := op.connection.do(ctx, op.plan, args); err != nil {
		return driver.Reply{}, err
	}
	return op.connection.result.reply(), nil
}

func (s session) Close() error {
	for _, op := range s {
		op.connection.close()
	}
	return nil
}
