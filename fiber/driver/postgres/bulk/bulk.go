// Package bulk fills existing PostgreSQL tables by COPY. It is public only because package actors/dbload, which is what
// a host calls, is built on it.
//
// A load is one transaction, unless it can be spread over several connections. A connection sees another's rows only once
// they are committed, so a spread load commits as it goes, and removes its rows if it fails. It is spread only where that
// undoes everything: see [load.canSpread].
package bulk

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pdrun/pdrun/fiber/driver/postgres/catalog"
	"github.com/pdrun/pdrun/fiber/driver/postgres/internal/dsn"
	"github.com/pdrun/pdrun/fiber/driver/tableload"
)

type load struct {
	tableload.Options
	config *pgconn.Config
	conn   *conn
	// database has all the tables, and groups those to fill: each group after those that it refers to.
	database []*catalog.Table
	targets  []*target
	groups   [][]*target
	sent     atomic.Uint64
}

// Load fills the tables of the database at address, which is a URL or a keyword/value string.
func Load(ctx context.Context, address string, sources []tableload.Source, opts tableload.Options) (tableload.Report, error) {
	config, err := dsn.Parse(address)
	if err != nil {
		return tableload.Report{}, fmt.Errorf("the database's address %w", err)
	}
	l := &load{Options: opts, config: config}
	if l.conn, err = connect(ctx, config); err != nil {
		return tableload.Report{}, tableload.OrCancelled(ctx, err)
	}
	defer l.conn.close()
	spread, err := l.prepare(ctx, sources)
	if err != nil {
		return tableload.Report{}, tableload.OrCancelled(ctx, err)
	}
	report := tableload.Report{Connections: 1}
	if spread {
		report.Connections, err = l.spread(ctx)
	} else {
		err = l.inOneTransaction(ctx)
	}
	if err != nil {
		return tableload.Report{}, err
	}
	report.Rows = l.sent.Load()
	for _, t := range l.targets {
		report.Notes = append(report.Notes, tableload.Notes(t.SQL, t.columns)...)
	}
	return report, nil
}

// prepare makes every check that needs no rows, and reports whether the load is to be spread.
func (l *load) prepare(ctx context.Context, sources []tableload.Source) (spread bool, err error) {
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
	case l.Existing == tableload.Refuse:
		var tables []string
		for _, t := range filled {
			tables = append(tables, t.SQL)
		}
		return false, tableload.HasRows(tables)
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
