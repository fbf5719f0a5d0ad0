package bulk

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/pdrun/pdrun/fiber/driver/postgres/catalog"
	"github.com/pdrun/pdrun/fiber/driver/tableload"
)

const (
	// pieceBytes of rows go in one transaction. Short ones seldom lock the same parent row at once, which costs the server dear.
	pieceBytes = 512 << 10
	// deadlockTries lets pieces that wait for each other's duplicate keys end in the error that names the constraint.
	deadlockTries = 4
)

// undoable takes a table's OID. A trigger or a rule could do what removing the rows does not undo. The mask has the
// triggers of inserts, deletes and truncation.
const undoable = `has_table_privilege($1::oid, 'SELECT') AND has_table_privilege($1::oid, 'DELETE')
AND has_table_privilege($1::oid, 'TRUNCATE') AND NOT row_security_active($1::oid) AND NOT EXISTS (
	SELECT FROM pg_class c WHERE (c.oid = $1::oid OR c.oid IN (SELECT relid FROM pg_partition_tree($1::oid))) AND (c.relkind = 'f' OR c.relhasrules
		OR EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND NOT tgisinternal AND tgenabled <> 'D' AND tgtype & 44 <> 0)))`

// canSpread reports whether a load of empty tables could be taken back after parts of it are committed.
func (l *load) canSpread(ctx context.Context) (bool, error) {
	if l.Connections <= 1 || len(l.groups) < len(l.targets) {
		return false, nil
	}
	for _, t := range slices.Concat(l.tables(), l.referrers(l.tables())) {
		if ok, err := l.conn.holds(ctx, undoable, fmt.Sprint(t.OID)); !ok {
			return false, err
		}
	}
	return true, nil
}

// spreader commits rows on several connections, one table after another.
type spreader struct {
	*load
	// idle has the connections that are free, and opened counts all, the load's own too.
	idle   chan *conn
	opened int
	// full says that the server takes no more connections.
	full bool

	mu sync.Mutex
	// transactions has the IDs of all that were begun, by which the load knows its rows.
	transactions []string
}

func (l *load) spread(ctx context.Context) (connections int, err error) {
	s := &spreader{load: l, idle: make(chan *conn, l.Connections), opened: 1}
	s.idle <- l.conn
	err = s.fillAll(ctx)
	for range s.opened {
		(<-s.idle).close()
	}
	if err == nil {
		return s.opened, nil
	}
	err = tableload.OrCancelled(ctx, err)
	if undoErr := l.undo(context.WithoutCancel(ctx), s.transactions); undoErr != nil {
		return 0, fmt.Errorf("%w; %w", err, undoErr)
	}
	return 0, fmt.Errorf("%w; nothing was loaded", err)
}

func (s *spreader) fillAll(ctx context.Context) error {
	for _, t := range slices.Concat(s.groups...) {
		var err error
		if t.needsOneStatement() {
			err = failure(t.SQL, 0, s.commit(ctx, s.conn, func() error { return s.stream(ctx, t, t.SQL) }))
		} else {
			err = s.fillInPieces(ctx, t)
		}
		if err != nil {
			return err
		}
	}
	return s.commit(ctx, s.conn, func() error { return s.moveSequences(ctx) })
}

// needsOneStatement reports whether rows may refer to later ones, or are numbered by the server in their order.
func (t *target) needsOneStatement() bool {
	return refersTo(t.Table, t.Table) || slices.ContainsFunc(t.Columns, func(c catalog.Column) bool {
		return (c.Sequence != "" || lateSequence.MatchString(c.Default)) && !t.sends(c.Name)
	})
}

func (s *spreader) fillInPieces(ctx context.Context, t *target) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var sending sync.WaitGroup
	var piece []byte
	var first uint64
	flush := func() {
		c, rows, before := s.take(ctx), piece, first
		piece = nil
		sending.Go(func() {
			if err := s.sendPiece(ctx, c, t, rows); err != nil {
				fail(failure(t.SQL, before, err))
			}
			s.idle <- c
		})
	}
	err := s.produce(ctx, t, func(rows []byte, before uint64) error {
		for len(rows) > 0 && ctx.Err() == nil {
			if piece == nil {
				piece, first = make([]byte, 0, pieceBytes+pieceBytes/8), before
			}
			end := min(pieceBytes-len(piece), len(rows)) - 1
			end += bytes.IndexByte(rows[end:], '\n') + 1
			before += uint64(bytes.Count(rows[:end], []byte("\n")))
			if piece, rows = append(piece, rows[:end]...), rows[end:]; len(piece) >= pieceBytes {
				flush()
			}
		}
		return ctx.Err()
	})
	if err != nil {
		fail(err)
	} else if piece != nil {
		flush()
	}
	sending.Wait()
	return failure(t.SQL, 0, context.Cause(ctx))
}

// take gives a free connection. It opens another only if all are busy, and does without if the server refuses.
func (s *spreader) take(ctx context.Context) *conn {
	if len(s.idle) == 0 && s.opened < s.Connections && !s.full {
		c, err := connect(ctx, s.config)
		if s.full = err != nil; !s.full {
			s.opened++
			return c
		}
	}
	return <-s.idle
}

func (s *spreader) sendPiece(ctx context.Context, c *conn, t *target, rows []byte) error {
	for try := 1; ; try++ {
		err := s.commit(ctx, c, func() error {
			_, err := c.CopyFrom(ctx, bytes.NewReader(rows), t.copyInto(t.SQL))
			return err
		})
		if !hasState(err, deadlock) || try == deadlockTries {
			return err
		}
		if err := c.exec(ctx, "ROLLBACK"); err != nil {
			return err
		}
	}
}

// commit does some work in a transaction, whose ID it records first.
func (s *spreader) commit(ctx context.Context, c *conn, work func() error) error {
	results, err := c.Exec(ctx, begin+"SELECT txid_current() % 4294967296").ReadAll()
	if err != nil {
		return err
	}
	s.mu.Lock()
	s.transactions = append(s.transactions, string(results[len(results)-1].Rows[0][0]))
	s.mu.Unlock()
	if err := work(); err != nil {
		return err
	}
	return c.exec(ctx, "COMMIT")
}
