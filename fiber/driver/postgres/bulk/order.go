package bulk

import (
	"slices"

	"github.com/pdrun/pdrun/fiber/driver/postgres/catalog"
	"github.com/pdrun/pdrun/fiber/driver/tableload"
)

func anyKey(*target, catalog.ForeignKey) bool { return true }

// requiredKey reports whether every row must refer to another by the key.
func requiredKey(t *target, key catalog.ForeignKey) bool {
	return !key.Deferrable && !slices.ContainsFunc(t.Columns, func(c catalog.Column) bool {
		return !c.NotNull && slices.Contains(key.Columns, c.Name)
	})
}

// inKeyOrder groups and orders the tables by the keys that count.
func inKeyOrder(targets []*target, counts func(*target, catalog.ForeignKey) bool) [][]*target {
	byOID := map[uint32]*target{}
	for _, t := range targets {
		byOID[t.OID] = t
	}
	return tableload.InKeyOrder(targets, func(t *target) (parents []*target) {
		for _, key := range t.ForeignKeys {
			if parent := byOID[key.Table]; parent != nil && counts(t, key) {
				parents = append(parents, parent)
			}
		}
		return parents
	})
}

func refersTo(t, parent *catalog.Table) bool {
	return slices.ContainsFunc(t.ForeignKeys, func(key catalog.ForeignKey) bool { return key.Table == parent.OID })
}

// referrers gives the other tables that refer to these, directly or through one another.
func (l *load) referrers(tables []*catalog.Table) []*catalog.Table {
	all := slices.Clone(tables)
	for i := 0; i < len(all); i++ {
		for _, t := range l.database {
			if refersTo(t, all[i]) && !slices.Contains(all, t) {
				all = append(all, t)
			}
		}
	}
	return all[len(tables):]
}
