package bulk

import (
	"slices"

	"github.com/pdrun/pdrun/fiber/driver/postgres/catalog"
)

func anyKey(*target, catalog.ForeignKey) bool { return true }

// requiredKey reports whether every row must refer to another by the key.
func requiredKey(t *target, key catalog.ForeignKey) bool {
	return !key.Deferrable && !slices.ContainsFunc(t.Columns, func(c catalog.Column) bool {
		return !c.NotNull && slices.Contains(key.Columns, c.Name)
	})
}

// inKeyOrder groups the tables that refer to one another by the keys that count, and puts each group after those that it
// refers to. It is Tarjan's algorithm for strongly connected components.
func inKeyOrder(targets []*target, counts func(*target, catalog.ForeignKey) bool) (groups [][]*target) {
	byOID := map[uint32]*target{}
	for _, t := range targets {
		byOID[t.OID] = t
	}
	var stack []*target
	// lowest is the lowest place in the stack that a table reaches. Once the table is grouped, it is past every place.
	lowest := map[*target]int{}
	var visit func(t *target) int
	visit = func(t *target) int {
		if low, seen := lowest[t]; seen {
			return low
		}
		place := len(stack)
		stack, lowest[t] = append(stack, t), place
		for _, key := range t.ForeignKeys {
			if parent := byOID[key.Table]; parent != nil && counts(t, key) {
				low := visit(parent)
				lowest[t] = min(lowest[t], low)
			}
		}
		if lowest[t] == place {
			groups = append(groups, slices.Clone(stack[place:]))
			for _, member := range stack[place:] {
				lowest[member] = len(targets)
			}
			stack = stack[:place]
		}
		return lowest[t]
	}
	for _, t := range targets {
		visit(t)
	}
	return groups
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
