// Package tableload has what the loaders of PostgreSQL and MySQL share, and links no driver. It is public only because they
// and package actors/dbload, which is what a host calls, are built on it.
package tableload

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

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

// Names gives those of the columns.
func (s Source) Names() (names []string) {
	for _, wire := range s.Columns {
		names = append(names, wire.Name)
	}
	return names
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

// HasRows is the refusal of one or more tables that are not empty.
func HasRows(tables []string) error {
	if len(tables) > 1 {
		return fmt.Errorf("each of the tables %s %w", strings.Join(tables, ", "), ErrHasRows)
	}
	return fmt.Errorf("table %s %w", tables[0], ErrHasRows)
}

// Error is a failure in one table.
type Error struct {
	Table string
	// Constraint and SQLState are the server's, if it gave them.
	Constraint, SQLState string
	// Row counts from 1 among the rows sent to the table. It is 0 if unknown, as for a foreign key.
	Row    uint64
	Column string
	Err    error
}

func (e *Error) Error() string {
	place := "table " + e.Table
	if e.Row > 0 {
		place += fmt.Sprintf(", row %d", e.Row)
	}
	if e.Column != "" {
		place += ", column " + e.Column
	}
	return place + ": " + e.Err.Error()
}

func (e *Error) Unwrap() error { return e.Err }

// OrCancelled puts the context's error in place of whatever its end caused, and keeps the table.
func OrCancelled(ctx context.Context, err error) error {
	if ctx.Err() == nil {
		return err
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return &Error{Table: e.Table, Err: ctx.Err()}
	}
	return ctx.Err()
}
