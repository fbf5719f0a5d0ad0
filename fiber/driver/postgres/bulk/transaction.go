package bulk

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pdrun/pdrun/fiber/driver/postgres/catalog"
	"github.com/pdrun/pdrun/fiber/driver/tableload"
)

func (l *load) inOneTransaction(ctx context.Context) error {
	if err := l.fillAll(ctx); err != nil {
		return fmt.Errorf("%w; nothing was loaded", tableload.OrCancelled(ctx, err))
	}
	// An interrupt from here on would leave the outcome unknown.
	err := l.conn.exec(context.WithoutCancel(ctx), "COMMIT")
	if _, refused := errors.AsType[*pgconn.PgError](err); err != nil && !refused {
		return fmt.Errorf("the connection broke during the commit, so either all rows were loaded or none: %w", err)
	}
	return failure("", 0, err)
}

func (l *load) fillAll(ctx context.Context) error {
	if err := l.conn.exec(ctx, begin); err != nil {
		return err
	}
	if l.Existing == tableload.Truncate {
		if err := l.truncate(ctx); err != nil {
			return err
		}
	}
	for _, group := range l.groups {
		var err error
		if len(group) == 1 {
			err = l.stream(ctx, group[0], group[0].SQL)
		} else {
			err = l.fillCycle(ctx, group)
		}
		if err != nil {
			return err
		}
	}
	// Deferred constraints must hold before the sequences move, since no rollback moves those back.
	if err := l.conn.exec(ctx, "SET CONSTRAINTS ALL IMMEDIATE"); err != nil {
		return failure("", 0, err)
	}
	return l.moveSequences(ctx)
}

// truncate empties the tables that have rows. The server wants those that refer to them emptied too, so these must be
// empty already, unless they are to be loaded.
func (l *load) truncate(ctx context.Context) error {
	filled, err := l.conn.withRows(ctx, l.tables())
	if err != nil || len(filled) == 0 {
		return err
	}
	referrers := l.referrers(filled)
	all := tableload.List(slices.Concat(filled, referrers), alone)
	if err := l.conn.exec(ctx, "LOCK "+all); err != nil {
		return fmt.Errorf("emptying %s: %w", names(filled), err)
	}
	loaded := l.tables()
	others, err := l.conn.withRows(ctx, slices.DeleteFunc(referrers, func(t *catalog.Table) bool { return slices.Contains(loaded, t) }))
	if err != nil {
		return err
	}
	if len(others) > 0 {
		return fmt.Errorf("emptying %s would also empty %s, to which no rows are being loaded: load or empty that too", names(filled), names(others))
	}
	if err := l.conn.exec(ctx, "TRUNCATE "+all); err != nil {
		return fmt.Errorf("emptying %s: %w", names(filled), err)
	}
	return nil
}

// fillCycle loads tables that refer to one another. Their rows wait in temporary tables, and then go in by one statement,
// at whose end the keys are checked. So no key has to be deferrable or nullable, and no row is updated.
func (l *load) fillCycle(ctx context.Context, group []*target) error {
	var inserts, counts, waiting []string
	// A trigger may look for the row that a required key refers to, so that goes first.
	for i, t := range slices.Concat(inKeyOrder(group, requiredKey)...) {
		table, columns := fmt.Sprintf("pg_temp.pdrun_%d", t.OID), t.columnList()
		if err := l.conn.exec(ctx, fmt.Sprintf("CREATE TABLE %s AS SELECT %s FROM %s WITH NO DATA", table, columns, t.SQL)); err != nil {
			return failure(t.SQL, 0, err)
		}
		if err := l.stream(ctx, t, table); err != nil {
			return err
		}
		waiting = append(waiting, table)
		inserts = append(inserts, fmt.Sprintf("t%d AS (INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE SELECT * FROM %s RETURNING 1)", i, t.SQL, columns, table))
		counts = append(counts, fmt.Sprintf("(SELECT count(*) FROM t%d)", i))
	}
	err := l.conn.exec(ctx, fmt.Sprintf("WITH %s SELECT %s; DROP TABLE %s",
		strings.Join(inserts, ", "), strings.Join(counts, ", "), strings.Join(waiting, ", ")))
	if e, ok := errors.AsType[*pgconn.PgError](err); ok && e.TableName != "" {
		return failure("", 0, err)
	}
	return failure(tableload.List(group, func(t *target) string { return t.SQL }), 0, err)
}
