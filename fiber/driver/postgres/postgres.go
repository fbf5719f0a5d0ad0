// Package postgres is the driver of the adapter "postgres".
//
// It takes the settings dsn, a URL or keyword/value string, and timeout, the limit of one attempt (30s; a bare number
// is milliseconds). An op has one of the fields stmt, transaction and copy. The reply's body is an array of row objects,
// and errors are named SQLState<code> or Timeout.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

const (
	defaultTimeout = 30 * time.Second
	// openTimeout keeps a silent server from holding up the start of a phase.
	openTimeout = 5 * time.Second
)

// errDSN stands for the parser's own message, which quotes the text, and cannot always find the password in it to mask.
var errDSN = errors.New("the setting 'dsn' is not valid: write postgres://user:password@host:port/database, " +
	"percent-encoded, or host=... user=... dbname=...; check its options and the files that they name too")

// New returns the driver, which is also a [driver.Checker].
func New(opts ...Option) driver.Driver {
	var d postgres
	for _, opt := range opts {
		opt(&d)
	}
	return d
}

type postgres struct{ bundle *kernel.Bundle }

func (postgres) Settings() []string { return []string{"dsn", "timeout"} }

// Check lets dsn be absent, so that a file can be checked and dry-run without naming a server.
func (d postgres) Check(op *workload.Op) error {
	if _, _, err := d.readSettings(op.Settings); err != nil {
		return err
	}
	_, err := compile(op)
	return err
}

func (postgres) Describe(op *workload.Op, args []kernel.Value) (string, error) {
	p, err := compile(op)
	if err != nil {
		return "", err
	}
	return p.describe(args)
}

func (d postgres) Open(ctx context.Context, ops []*workload.Op) (driver.Session, error) {
	s := &session{prepared: map[string]*pgconn.StatementDescription{}}
	for _, op := range ops {
		p, err := compile(op)
		if err != nil {
			return nil, err
		}
		s.plans = append(s.plans, p)
	}
	var err error
	if len(ops) > 0 {
		s.config, s.timeout, err = d.readSettings(ops[0].Settings)
	}
	if err != nil {
		return nil, err
	}
	if s.config == nil {
		return nil, errors.New("the postgres adapter needs the setting 'dsn', such as dsn=postgres://user@host/database")
	}
	_ = s.connect(ctx, min(s.timeout, openTimeout)) // Do tries again, and there the failure is counted.
	return s, nil
}

// readSettings gives a nil config if there is no dsn.
func (d postgres) readSettings(settings map[string]string) (*pgconn.Config, time.Duration, error) {
	timeout := defaultTimeout
	if given, ok := settings["timeout"]; ok {
		text := given
		if _, err := strconv.ParseFloat(text, 64); err == nil {
			text += "ms"
		}
		var err error
		if timeout, err = time.ParseDuration(text); err != nil || timeout <= 0 {
			return nil, 0, fmt.Errorf("the setting 'timeout' must be a time above zero, such as 500ms or 5s, not %q", given)
		}
	}
	dsn := strings.TrimSpace(settings["dsn"])
	if dsn == "" {
		return nil, timeout, nil
	}
	config, err := d.config(dsn)
	if err != nil {
		return nil, 0, err
	}
	config.RuntimeParams["client_encoding"] = "UTF8"
	return config, timeout, nil
}

func (d postgres) config(dsn string) (*pgconn.Config, error) {
	if d.bundle != nil {
		return bundledConfig(d.bundle, dsn)
	}
	config, err := pgconn.ParseConfig(dsn)
	if err != nil {
		return nil, errDSN
	}
	return config, nil
}
