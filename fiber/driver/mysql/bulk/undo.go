package bulk

import (
	"context"
	"fmt"
	"slices"
)

// undo takes a failed load back, and says what became of its rows.
func (l *load) undo(ctx context.Context) string {
	// If the connection is broken, the server rolls back once it finds that.
	var warnings [][]string
	if l.run(ctx, "ROLLBACK") == nil {
		warnings, _ = l.query(ctx, "SHOW WARNINGS")
	}
	var kept []*table
	for _, t := range l.targets {
		if t.engine != "" && t.begun && !l.removeOurs(ctx, t) {
			kept = append(kept, t.table)
		}
	}
	switch {
	case len(kept) > 0:
		return fmt.Sprintf("some loaded rows may stay in %s, whose engine has no transactions", names(kept))
	case slices.ContainsFunc(warnings, func(row []string) bool { return row[1] == incompleteRollback }) &&
		slices.ContainsFunc(l.targets, func(t *target) bool { return t.triggers }):
		return "nothing was loaded, but what triggers wrote to tables without transactions stays"
	}
	return "nothing was loaded"
}

// removeOurs empties a table without transactions, which began empty, if it has just the rows that the load stored.
func (l *load) removeOurs(ctx context.Context, t *target) bool {
	// Such an engine locks the whole table for a statement, so nobody writes between the count and the deletion.
	removed, err := l.exec(ctx, fmt.Sprintf("DELETE FROM %s WHERE (SELECT n FROM (SELECT count(*) AS n FROM %[1]s) c) = %d", t.sql(), t.sender.stored))
	return err == nil && removed == t.sender.stored
}
