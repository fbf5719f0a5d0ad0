// Package bulk fills existing PostgreSQL tables by COPY. It is public only because package actors/pgload, which is what
// a host calls, is built on it.
//
// A load is one transaction, unless it can be spread over several connections. A connection sees another's rows only once
// they are committed, so a spread load commits as it goes, and removes its rows if it fails. It is spread only where that
// undoes everything: see [load.canSpread].
package bulk

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pdrun/pdrun/fiber/driver/postgres/catalog"
	"github.com/pdrun/pdrun/fiber/driver/postgres/internal/dsn"
	"github.com/pdrun/pdrun/kernel"
)

// Source is the rows of one table.
type Source struct {
	// Path is the table's name, after that of its schema if it has one.
	Path    []string
	Columns []kernel.Wire
	// Write gives the rows as emit.TSV does, without a header.
	Write func(ctx context.Context, w io.Writer) error
}

// Existing says what becomes of a table that has rows.
type Existing int

// The ways to treat a table that has rows.
const (
	Refuse Existing = iota
	Append
	Truncate
)

// Options are the settings of a load.
type Options struct {
	Existing Existing
	// Connections is the most that are open at once.
	Connections int
	// Progress, if set, is told the number of rows sent so far, by one goroutine at a time.
	Progress func(rows uint64)
}

// Report says what was loaded.
type Report struct {
	// Rows counts the rows that were sent.
	Rows uint64
	// Connections is how many carried them.
	Connections int
	// Notes name the columns whose values were not stored as given.
	Notes []string
}

// ErrHasRows is the cause of a refusal to load tables that are not empty.
var ErrHasRows = errors.New("already has rows")

type load struct {
	Options
	config *pgconn.Config
	conn   *conn
	// database has all the tables, and groups those to fill: each group after those that it refers to.
	database []*catalog.Table
	targets  []*target
	groups   [][]*target
	sent     atomic.Uint64
}

// Load fills the tables of the database at address, which is a URL or a keyword/value string.
func Load(ctx context.Context, address string, sources []Source, opts Options) (Report, error) {
	config, err := dsn.Parse(address)
	if err != nil {
		return Report{}, fmt.Errorf("the database's address %w", err)
	}
	l := &load{Options: opts, config: config}
	if l.conn, err = connect(ctx, config); err != nil {
		return Report{}, orCancelled(ctx, err)
	}
	defer l.conn.close()
	spread, err := l.prepare(ctx, sources)
	if err != nil {
		return Report{}, orCancelled(ctx, err)
	}
	report := Report{Connections: 1}
	if spread {
		report.Connections, err = l.spread(ctx)
	} else {
		err = l.inOneTransaction(ctx)
	}
	if err != nil {
		return Report{}, err
	}
	report.Rows = l.sent.Load()
	for _, t := range l.targets {
		report.Notes = append(report.Notes, t.notes()...)
	}
	return report, nil
}

// prepare makes every check that needs no rows, and reports whether the load is to be spread.
func (l *load) prepare(ctx context.Context, sources []Source) (spread bool, err error) {
	if l.database, err = catalog.Read(ctx, l.conn.PgConn); err != nil {
		return false, err
	}
	if err := l.match(ctx, sources); err != nil {
		return false, err
	}
	l.groups = inKeyOrder(l.targets, anyKey)
	if err := l.checkSequences(ctx); err != nil {
		return false, err
	}
	filled, err := l.conn.withRows(ctx, l.tables())
	switch {
	case err != nil:
		return false, err
	case len(filled) == 0:
		return l.canSpread(ctx)
	case l.Existing == Refuse && len(filled) > 1:
		return false, fmt.Errorf("each of the tables %s %w", names(filled), ErrHasRows)
	case l.Existing == Refuse:
		return false, fmt.Errorf("table %s %w", names(filled), ErrHasRows)
	}
	return false, nil
}

func (l *load) tables() []*catalog.Table {
	tables := make([]*catalog.Table, len(l.targets))
	for i, t := range l.targets {
		tables[i] = t.Table
	}
	return tables
}
