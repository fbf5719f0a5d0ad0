package bulk

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/fiber/driver/tableload"
)

func isCycle(group []*target) bool { return len(group) > 1 || group[0].refersTo(group[0].table) }

// eachOf works on the tables of a group. The server checks a key at each row, which no order of a cycle's rows need pass,
// so for a cycle its checks are off.
func (l *load) eachOf(ctx context.Context, group []*target, work func(*target) error) error {
	if err := l.run(ctx, fmt.Sprint("SET foreign_key_checks = ", !isCycle(group))); err != nil {
		return err
	}
	for _, t := range group {
		if err := work(t); err != nil {
			return failure(t.short, 0, err)
		}
	}
	return nil
}

// checkKeys makes the checks that were off for a cycle. A trigger may have written to any table meanwhile.
func (l *load) checkKeys(ctx context.Context, group []*target) error {
	triggers := slices.ContainsFunc(group, func(t *target) bool { return t.triggers })
	for _, t := range l.tables {
		if !slices.Contains(group, l.targetOf(t)) && (!triggers || t.schema != group[0].schema) {
			continue
		}
		for _, key := range t.keys {
			if err := l.checkKey(ctx, t, key); err != nil {
				return failure(t.short, 0, err)
			}
		}
	}
	return nil
}

// checkKey locks the rows that are referred to, as the server would, so that they stay until the commit.
func (l *load) checkKey(ctx context.Context, t *table, key *foreignKey) error {
	var values, given, equal []string
	for i, name := range key.columns {
		value := "c." + quote(name)
		values, given, equal = append(values, value), append(given, value+" IS NOT NULL"), append(equal, value+" = p."+quote(key.targets[i]))
	}
	rows, err := l.query(ctx, fmt.Sprintf("SELECT %s FROM %s c WHERE %s AND NOT EXISTS (SELECT 1 FROM %s p WHERE %s LOCK IN SHARE MODE) LIMIT 1",
		strings.Join(values, ", "), t.sql(), strings.Join(given, " AND "), key.parent.sql(), strings.Join(equal, " AND ")))
	if len(rows) == 0 {
		return err
	}
	return &tableload.Error{Table: t.short, Constraint: key.name, Err: fmt.Errorf("the foreign key constraint %s fails: no row of %s has %s = %.80q",
		key.name, key.parent.short, strings.Join(key.targets, ", "), strings.Join(rows[0], ", "))}
}

// empty deletes the rows of the tables that have some. TRUNCATE would commit.
func (l *load) empty(ctx context.Context, groups [][]*target) error {
	for _, group := range slices.Backward(groups) {
		err := l.eachOf(ctx, group, func(t *target) error {
			if !t.filled {
				return nil
			}
			if err := l.checkReferrers(ctx, t); err != nil {
				return err
			}
			return l.run(ctx, "DELETE FROM "+t.sql())
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// checkReferrers refuses to empty a table to which one that has rows refers, unless that is being loaded.
func (l *load) checkReferrers(ctx context.Context, t *target) error {
	for _, other := range l.tables {
		if !other.refersTo(t.table) || l.targetOf(other) != nil {
			continue
		}
		// The first lock lets nobody refer to a row between this check and the deletion.
		if _, err := l.query(ctx, "SELECT count(*) FROM "+t.sql()+" USE INDEX () FOR UPDATE"); err != nil {
			return err
		}
		rows, err := l.query(ctx, "SELECT 1 FROM "+other.sql()+" LIMIT 1 LOCK IN SHARE MODE")
		if err != nil {
			return err
		}
		if len(rows) > 0 {
			return fmt.Errorf("emptying it would also empty %s, to which no rows are being loaded: load or empty that too", other.short)
		}
	}
	return nil
}
