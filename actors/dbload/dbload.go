// Package dbload fills existing tables in PostgreSQL, MySQL or MariaDB with the tables of a workload, as docs/databases.md
// describes.
package dbload

import (
	"cmp"
	"context"
	"errors"
	"io"
	"regexp"
	"runtime"

	"github.com/pdrun/pdrun/actors"
	mysql "github.com/pdrun/pdrun/fiber/driver/mysql/bulk"
	postgres "github.com/pdrun/pdrun/fiber/driver/postgres/bulk"
	"github.com/pdrun/pdrun/fiber/driver/tableload"
	"github.com/pdrun/pdrun/fiber/emit"
)

// maxConnections leaves the server's other connections to its applications.
const maxConnections = 8

// Options are the settings of a [Load]. The zero value loads whole tables, which must be empty.
type Options struct {
	// Append adds to the rows that a table has, and Truncate replaces them.
	Append, Truncate bool
	// Shard is the part of each table to load.
	Shard actors.Shard
	// Fibers make the rows; 0 means one per CPU. Up to as many connections carry them to PostgreSQL, and no more than 8.
	Fibers int
	// Chunk is as in [actors.Rows].
	Chunk int
	// Progress, if set, is told the number of rows sent so far, by one goroutine at a time.
	Progress func(rows uint64)
}

// Report has the number of Rows and Connections, and Notes on the columns whose values were not stored as given.
type Report = tableload.Report

// Error is a failure in one Table, with the Row, Column, Constraint and SQLState if they are known.
type Error = tableload.Error

// ErrHasRows is the cause of a refusal to load tables that are not empty.
var ErrHasRows = tableload.ErrHasRows

var mysqlAddress = regexp.MustCompile(`(?is)^\s*(mysql|mariadb)://|^(.*@)?(tcp|unix)\(.*\)/`)

// IsMySQL reports whether an address is a mysql:// or mariadb:// URL, or has the form user:password@tcp(host)/database.
func IsMySQL(dsn string) bool { return mysqlAddress.MatchString(dsn) }

// Load fills the tables in the database at dsn, which is PostgreSQL's unless [IsMySQL] holds. If it fails or ctx ends, it
// returns once the database's tables are as they were, or else says which are not.
func Load(ctx context.Context, dsn string, tables []*actors.Table, opts Options) (Report, error) {
	load := tableload.Options{Connections: min(cmp.Or(opts.Fibers, runtime.GOMAXPROCS(0)), maxConnections), Progress: opts.Progress}
	switch {
	case opts.Append && opts.Truncate:
		return Report{}, errors.New("a load cannot both append and truncate")
	case opts.Truncate && opts.Shard.Count > 1:
		return Report{}, errors.New("a shard cannot truncate, since that would remove the rows of the others")
	case opts.Append:
		load.Existing = tableload.Append
	case opts.Truncate:
		load.Existing = tableload.Truncate
	}
	rows := actors.Rows{Format: emit.TSV(), Headless: true, Shard: opts.Shard, Fibers: opts.Fibers, Chunk: opts.Chunk}
	var sources []tableload.Source
	for _, table := range tables {
		if table.DeclaredEmpty { // It is left alone, whatever the database has in it.
			continue
		}
		sources = append(sources, tableload.Source{Path: table.SQLPath, Columns: table.Columns, Write: func(ctx context.Context, w io.Writer) error {
			_, err := table.Write(ctx, w, rows)
			return err
		}})
	}
	if IsMySQL(dsn) {
		return mysql.Load(ctx, dsn, sources, load)
	}
	return postgres.Load(ctx, dsn, sources, load)
}
