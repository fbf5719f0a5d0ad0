// Package bulk fills existing MySQL and MariaDB tables, by LOAD DATA LOCAL where the server allows it and otherwise by
// INSERT. It is public only because package actors/dbload, which is what a host calls, is built on it.
//
// LOAD DATA LOCAL skips or mends a bad row and only warns, so every warning is an error here. A load is one transaction,
// and sends no DDL, which would commit it.
package bulk

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/pdrun/pdrun/fiber/driver/internal/fail"
	"github.com/pdrun/pdrun/fiber/driver/mysql/internal/dsn"
	"github.com/pdrun/pdrun/fiber/driver/tableload"
)

const (
	connectTimeout = 10 * time.Second
	// stopTimeout is how long a statement may go on after an interrupt. Then its connection is closed.
	stopTimeout = 2 * time.Second
	// settings undo those of the server or the address that would change a value, skip a check or end a long load. Only
	// MariaDB reads the first comment, and only MySQL the second.
	settings = `SET sql_mode = 'STRICT_ALL_TABLES,NO_ZERO_DATE,NO_ZERO_IN_DATE,ERROR_FOR_DIVISION_BY_ZERO,NO_AUTO_VALUE_ON_ZERO',
foreign_key_checks = 1, unique_checks = 1, sql_safe_updates = 0, sql_select_limit = 18446744073709551615, wait_timeout = 28800
/*M! , max_statement_time = 0, check_constraint_checks = 1 */ /*!50708 , max_execution_time = 0 */`
)

type load struct {
	tableload.Options
	server
	*catalog
	targets []*target
	sent    uint64
}

// target is a source with the table that it fills.
type target struct {
	*table
	sender *sender
	source tableload.Source
	// engine is named if it has no transactions.
	engine           string
	triggers, filled bool
	// begun says that rows may have gone to the table.
	begun bool
}

// Load fills the tables of the database at address.
func Load(ctx context.Context, address string, sources []tableload.Source, opts tableload.Options) (tableload.Report, error) {
	config, err := dsn.Parse(address, os.ReadFile)
	if err != nil {
		return tableload.Report{}, fmt.Errorf("the database's address %w", err)
	}
	c, err := connect(ctx, config)
	if err != nil {
		return tableload.Report{}, tableload.OrCancelled(ctx, fail.Masked(err, config.Passwd))
	}
	defer c.Close()
	l := &load{Options: opts}
	if err := l.prepare(ctx, c, sources); err != nil {
		return tableload.Report{}, tableload.OrCancelled(ctx, err)
	}
	if err := l.inOneTransaction(ctx); err != nil {
		return tableload.Report{}, err
	}
	report := tableload.Report{Rows: l.sent, Connections: 1}
	for _, t := range l.targets {
		report.Notes = append(report.Notes, tableload.Notes(t.short, t.sender.columns)...)
	}
	return report, nil
}

func connect(ctx context.Context, config *mysql.Config) (conn, error) {
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return conn{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, max(config.Timeout, connectTimeout))
	defer cancel()
	c, err := connector.Connect(ctx)
	if err != nil {
		return conn{}, fmt.Errorf("connecting to %s: %w", config.Addr, err)
	}
	return conn{c}, nil
}

// prepare makes every check that needs no rows.
func (l *load) prepare(ctx context.Context, c conn, sources []tableload.Source) (err error) {
	if err := c.run(ctx, settings); err != nil {
		return err
	}
	if l.server, err = newServer(ctx, c); err != nil {
		return err
	}
	schema, err := c.query(ctx, "SELECT DATABASE()")
	if err == nil {
		l.catalog, err = readCatalog(ctx, c, schema[0][0])
	}
	if err != nil {
		return fmt.Errorf("reading the catalog: %w", err)
	}
	var filled []string
	for _, source := range sources {
		table, err := l.find(source.Path)
		if err != nil {
			return err
		}
		if l.targetOf(table) != nil {
			return fmt.Errorf("table %s is named twice", table.short)
		}
		t := &target{table: table, source: source}
		if err := l.inspect(ctx, t); err != nil {
			return failure(t.short, 0, err)
		}
		if l.targets = append(l.targets, t); t.filled {
			filled = append(filled, t.short)
		}
	}
	if len(filled) > 0 && l.Existing == tableload.Refuse {
		return tableload.HasRows(filled)
	}
	return nil
}

func (l *load) inspect(ctx context.Context, t *target) (err error) {
	if t.sender, err = newSender(ctx, l.server, t.sql(), t.short, t.source.Names()); err != nil {
		return err
	}
	for i, f := range t.sender.given {
		f.Fit = f.fitterFor(t.source.Columns[i].Type)
	}
	rows, err := l.query(ctx, "SELECT EXISTS (SELECT 1 FROM "+t.sql()+"), EXISTS (SELECT 1 FROM information_schema.triggers WHERE "+
		t.where("event_object_schema", "event_object_table")+"), (SELECT max(engine) FROM information_schema.tables WHERE "+
		t.where("table_schema", "table_name")+" AND engine NOT IN (SELECT engine FROM information_schema.engines WHERE transactions = 'YES' AND engine <> 'Aria'))")
	if err != nil {
		return err
	}
	if t.filled, t.triggers = rows[0][0] == "1", rows[0][1] == "1"; rows[0][2] != null {
		t.engine = rows[0][2]
	}
	if t.filled && t.engine != "" {
		return fmt.Errorf("it has rows, and its engine %s could not take back a load that fails: empty it, or change it to InnoDB", t.engine)
	}
	return nil
}

func (l *load) targetOf(of *table) *target {
	if i := slices.IndexFunc(l.targets, func(t *target) bool { return t.table == of }); i >= 0 {
		return l.targets[i]
	}
	return nil
}

func (l *load) inOneTransaction(ctx context.Context) error {
	// A statement that ends by itself leaves a connection on which to roll back, and says how many rows it stored.
	statements, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(stopTimeout, abandon) })()
	// An interrupt of the rollback or the commit would leave the outcome unknown.
	ending := context.WithoutCancel(ctx)
	if err := l.fillAll(ctx, statements); err != nil || ctx.Err() != nil {
		return fmt.Errorf("%w; %s", tableload.OrCancelled(ctx, err), l.undo(ending))
	}
	err := l.run(ending, "COMMIT")
	if _, refused := errors.AsType[*mysql.MySQLError](err); refused {
		return fmt.Errorf("%w; %s", err, l.undo(ending))
	} else if err != nil {
		return fmt.Errorf("the connection broke during the commit, so either all rows were loaded or none: %w", err)
	}
	return nil
}

// fillAll makes rows until ctx ends, and sends its statements with the other context.
func (l *load) fillAll(ctx, statements context.Context) error {
	// At this level no gaps are locked, so shards do not wait for one another.
	for _, statement := range []string{"SET TRANSACTION ISOLATION LEVEL READ COMMITTED", "START TRANSACTION"} {
		if err := l.run(statements, statement); err != nil {
			return err
		}
	}
	groups := tableload.InKeyOrder(l.targets, func(t *target) (parents []*target) {
		for _, key := range t.keys {
			if parent := l.targetOf(key.parent); parent != nil {
				parents = append(parents, parent)
			}
		}
		return parents
	})
	if l.Existing == tableload.Truncate {
		if err := l.empty(statements, groups); err != nil {
			return err
		}
	}
	for _, group := range groups {
		err := l.eachOf(statements, group, func(t *target) error { return l.fill(ctx, statements, t) })
		if err == nil && isCycle(group) {
			err = l.checkKeys(statements, group)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// fill gathers rows into pieces. The source's fibers make the next rows while the server stores one.
func (l *load) fill(ctx, statements context.Context, t *target) error {
	var piece []byte
	var sent, gathered uint64
	flush := func() error {
		if err := ctx.Err(); err != nil {
			return err
		}
		t.begun = true
		if err := t.sender.send(statements, piece, sent); err != nil {
			return err
		}
		piece, sent, l.sent, gathered = piece[:0], sent+gathered, l.sent+gathered, 0
		if l.Progress != nil {
			l.Progress(l.sent)
		}
		return nil
	}
	err := t.source.Write(ctx, &tableload.Writer{Table: t.short, Columns: t.sender.columns, Send: func(rows []byte, _, n uint64) error {
		if piece, gathered = append(piece, rows...), gathered+n; len(piece) < pieceBytes/2 {
			return nil
		}
		return flush()
	}})
	if err != nil {
		return err
	}
	return flush()
}
