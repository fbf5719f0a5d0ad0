// Package pgimport writes a workload file whose tables fill the schema of a PostgreSQL database.
//
// It reads the catalog, and no table's rows. Each table's CHECKs are solved for one shape, which says what each column
// may hold. Foreign keys become reads of another table's row, and unique keys choose the columns that count rather than
// draw. What fails is made null if it may be, or else its table gets no rows, and the plan is made again.
package pgimport

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pdrun/pdrun/fiber/driver/internal/fail"
	"github.com/pdrun/pdrun/fiber/driver/postgres/catalog"
	"github.com/pdrun/pdrun/fiber/driver/postgres/internal/dsn"
)

// MaxRows is the most rows that a table can be given.
const MaxRows = 1_000_000_000

// Result is an imported schema.
type Result struct {
	// YAML is the workload file.
	YAML []byte
	// Notes are lines for the user: how many tables get rows, and why each of the others gets none.
	Notes []string
}

// Import connects to the database at a URL or a keyword/value string, and describes that many rows for each table, or as
// many as its keys allow. It writes nothing to the database, and no error holds the password.
func Import(ctx context.Context, address string, rows int64) (Result, error) {
	if rows < 1 || rows > MaxRows {
		return Result{}, fmt.Errorf("the number of rows must be from 1 to %d", MaxRows)
	}
	config, err := dsn.Parse(address)
	if err != nil {
		return Result{}, fmt.Errorf("the database's address %w", err)
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 10 * time.Second
	}
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return Result{}, fail.Masked(err, config.Password)
	}
	defer conn.Close(ctx)
	listed, err := catalog.Read(ctx, conn)
	if err != nil {
		return Result{}, fail.Masked(err, config.Password)
	} else if len(listed) == 0 {
		return Result{}, errors.New("the database has no tables")
	}
	s := newSchema(listed, rows)
	if err := s.plan(ctx, &prober{conn: conn, verdicts: map[string]bool{}}); err != nil {
		return Result{}, fail.Masked(err, config.Password)
	}
	return s.write()
}
