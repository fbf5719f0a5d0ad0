package bulk

import (
	"context"
	"fmt"
	"iter"
	"regexp"
	"strings"

	"github.com/pdrun/pdrun/fiber/driver/postgres/catalog"
)

// lateSequence finds a sequence that a default names as text, for which the server records no dependency.
var lateSequence = regexp.MustCompile(`nextval\(\('((?:[^']|'')+)'::text\)::regclass\)`)

// moveSequence takes a sequence, a table and a column. Keys beyond the sequence's end are ones that it cannot repeat.
const moveSequence = `SELECT setval(p.seqrelid, k.key::int8)
FROM pg_sequence p, %[1]s s, LATERAL (SELECT CASE WHEN p.seqincrement > 0
	THEN (SELECT max(t.%[3]s) FROM %[2]s t WHERE t.%[3]s <= p.seqmax)
	ELSE (SELECT min(t.%[3]s) FROM %[2]s t WHERE t.%[3]s >= p.seqmin) END::numeric AS key) k
WHERE p.seqrelid = $1::regclass AND ((k.key - s.last_value) * p.seqincrement > 0 OR k.key = s.last_value AND NOT s.is_called)`

// sequences gives the columns of numbers that are sent, with the sequences that would otherwise fill them.
func (t *target) sequences() iter.Seq2[catalog.Column, string] {
	return func(yield func(catalog.Column, string) bool) {
		for _, c := range t.Columns {
			name := c.Sequence
			if m := lateSequence.FindStringSubmatch(c.Default); m != nil {
				name = strings.ReplaceAll(m[1], "''", "'")
			}
			if name != "" && t.sends(c.Name) && (isInteger(c.Type) || c.Type.Name == "numeric") && !yield(c, name) {
				return
			}
		}
	}
}

func (l *load) checkSequences(ctx context.Context) error {
	for _, t := range l.targets {
		for c, name := range t.sequences() {
			allowed, err := l.conn.holds(ctx, "has_sequence_privilege($1, 'SELECT') AND has_sequence_privilege($1, 'UPDATE')", name)
			if err == nil && !allowed {
				err = fmt.Errorf("moving the sequence %s past the keys needs SELECT and UPDATE on it: grant those, or leave out the column %s", name, c.Name)
			}
			if err != nil {
				return failure(t.SQL, 0, err)
			}
		}
	}
	return nil
}

func (l *load) moveSequences(ctx context.Context) error {
	// Loads that end together take turns, or one could move a sequence back to its own keys.
	if err := l.conn.exec(ctx, "SELECT pg_advisory_xact_lock(hashtext('pdrun sequences'))"); err != nil {
		return err
	}
	for _, t := range l.targets {
		for c, name := range t.sequences() {
			if _, err := l.conn.ask(ctx, fmt.Sprintf(moveSequence, name, t.SQL, quote(c.Name)), name); err != nil {
				return failure(t.SQL, 0, err)
			}
		}
	}
	return nil
}
