package bulk

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/fiber/driver/postgres/catalog"
	"github.com/pdrun/pdrun/fiber/driver/tableload"
)

// ours holds for a row of t that one of the load's transactions wrote.
const ours = "t.xmin::text IN (SELECT unnest($1::text[]))"

// undo removes the rows that the transactions committed, on a new connection, since the others may be broken.
func (l *load) undo(ctx context.Context, transactions []string) error {
	if len(transactions) == 0 {
		return nil
	}
	ids := "{" + strings.Join(transactions, ",") + "}"
	c, err := connect(ctx, l.config)
	if err == nil {
		defer c.close()
		var kept []*catalog.Table
		if kept, err = l.remove(ctx, c, ids); err == nil && len(kept) > 0 {
			return fmt.Errorf("some loaded rows stay in %s, since rows of another session may depend on them", names(kept))
		}
	}
	if err != nil {
		return fmt.Errorf("some loaded rows may stay in %s, since removing them failed: %w", names(l.tables()), err)
	}
	return nil
}

func (l *load) remove(ctx context.Context, c *conn, ids string) (kept []*catalog.Table, err error) {
	all := slices.Concat(l.tables(), l.referrers(l.tables()))
	if done, err := truncateOurs(ctx, c, all, ids); done || err != nil && !hasState(err, lockUnavailable) && !hasState(err, deadlock) {
		return nil, err
	}
	// The lock waits for a transaction of the load that is still ending, and lets nobody else refer to a row meanwhile.
	if err := c.exec(ctx, "ROLLBACK;"+begin+"SET LOCAL lock_timeout = '30s'; LOCK "+tableload.List(all, alone)+" IN EXCLUSIVE MODE"); err != nil {
		return nil, err
	}
	for _, t := range slices.Backward(slices.Concat(l.groups...)) {
		if _, err := c.ask(ctx, l.deletion(t.Table), ids); err != nil {
			return nil, err
		}
		stay, err := c.holds(ctx, "EXISTS (SELECT FROM "+alone(t.Table)+" t WHERE "+ours+")", ids)
		if err != nil {
			return nil, err
		}
		if stay {
			kept = append(kept, t.Table)
		}
	}
	return kept, c.exec(ctx, "COMMIT")
}

// truncateOurs empties the tables if every row in them is the load's. That is far quicker than deleting, which searches
// the referring tables once for each row.
func truncateOurs(ctx context.Context, c *conn, tables []*catalog.Table, ids string) (done bool, err error) {
	if err := c.exec(ctx, begin+"SET LOCAL lock_timeout = '3s'; LOCK "+tableload.List(tables, alone)); err != nil {
		return false, err
	}
	for _, t := range tables {
		if others, err := c.holds(ctx, hasOthers(t), ids); others || err != nil {
			return false, err
		}
	}
	return true, c.exec(ctx, "TRUNCATE "+tableload.List(tables, alone)+"; COMMIT")
}

func hasOthers(t *catalog.Table) string {
	return "EXISTS (SELECT FROM " + alone(t) + " t WHERE NOT " + ours + ")"
}

// deletion spares the rows that others refer to, which a key's ON DELETE would remove or change.
func (l *load) deletion(t *catalog.Table) string {
	var conditions []string
	for _, child := range l.database {
		for _, key := range child.ForeignKeys {
			if key.Table != t.OID || child == t {
				continue
			}
			conditions = append(conditions, fmt.Sprintf("EXISTS (SELECT FROM %s r WHERE (%s) = (%s))", alone(child),
				tableload.List(key.Columns, func(name string) string { return "r." + quote(name) }),
				tableload.List(key.Targets, func(name string) string { return "t." + quote(name) })))
		}
	}
	if refersTo(t, t) { // A row that stays may refer to any of the rest, so all go or none.
		for i, referred := range conditions {
			conditions[i] = "EXISTS (SELECT FROM " + alone(t) + " t WHERE " + referred + ")"
		}
		conditions = append(conditions, hasOthers(t))
	}
	return "DELETE FROM " + alone(t) + " t WHERE " + strings.Join(append([]string{ours}, conditions...), " AND NOT ")
}
