package pgimport

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// link is a choice of a row number, from which the columns of a foreign key are read. Keys that share a column make one
// link, and their tables must then agree on that column in rows of the same number.
type link struct {
	counter
	table   *table
	keys    []*foreignKey
	columns []*column
	// parents are the tables that must have the row.
	parents []*table
	// A link that must differ from others, or follow them, takes its rows from one of several bands.
	band, bands int64
	// apart keeps a reference to the table itself from pointing at its own row.
	apart bool
	wire  string
}

func (l *link) self() bool { return len(l.keys) == 1 && l.keys[0].parent == l.table }

// reaches reports whether foreign keys lead from t to the other table.
func (t *table) reaches(to *table) bool {
	seen := map[*table]bool{t: true}
	for queue := []*table{t}; len(queue) > 0; queue = queue[1:] {
		for _, f := range queue[0].foreign {
			if !seen[f.parent] {
				seen[f.parent], queue = true, append(queue, f.parent)
			}
		}
	}
	return seen[to]
}

// implies reports whether a row that meets f meets g too, since the table of f has the same key as g.
func (f *foreignKey) implies(g *foreignKey) bool {
	var there []*column
	for _, c := range g.columns {
		if i := slices.Index(f.columns, c); i >= 0 {
			there = append(there, f.targets[i])
		}
	}
	return len(g.columns) < len(f.columns) && (slices.Equal(there, g.targets) ||
		slices.ContainsFunc(f.parent.foreign, func(h *foreignKey) bool {
			return slices.Equal(h.columns, there) && slices.Equal(h.targets, g.targets)
		}) && !f.parent.reaches(g.columns[0].table))
}

func (s *schema) link(t *table) {
	active := slices.DeleteFunc(slices.Clone(t.foreign), func(f *foreignKey) bool { return !f.active() })
	// The shortest key supplies a shared column, since it leads most directly to where the value is made.
	slices.SortStableFunc(active, func(f, g *foreignKey) int { return len(f.columns) - len(g.columns) })
	for _, f := range active {
		shares := func(g *foreignKey) bool {
			return g != f && slices.ContainsFunc(g.columns, func(c *column) bool { return slices.Contains(f.columns, c) })
		}
		overlaps := slices.ContainsFunc(f.columns, func(c *column) bool { return slices.Contains(f.targets, c) })
		switch {
		case slices.ContainsFunc(active, func(g *foreignKey) bool { return g.implies(f) }):
		case f.parent == t && (overlaps || slices.ContainsFunc(active, shares)):
			s.referToOwnRow(f)
		default:
			t.addLink(f)
		}
	}
}

func (s *schema) referToOwnRow(f *foreignKey) {
	for i, c := range f.columns {
		if c == f.targets[i] {
			continue
		}
		if c.same != nil || !c.domain().notNull || slices.ContainsFunc(c.table.foreign, func(g *foreignKey) bool {
			return g != f && slices.Contains(g.columns, c)
		}) {
			s.retreat([]*column{c}, "%s shares columns with another key", f.Name)
			return
		}
		c.same = f.targets[i]
	}
}

func (t *table) addLink(f *foreignKey) {
	l := &link{table: t, bands: 1}
	l.inStep, l.chooser = t.guarded, l
	t.links = slices.DeleteFunc(t.links, func(o *link) bool {
		shares := slices.ContainsFunc(f.columns, func(c *column) bool { return c.link == o })
		if shares {
			l.keys, l.columns, l.parents = append(l.keys, o.keys...), append(l.columns, o.columns...), append(l.parents, o.parents...)
		}
		return shares
	})
	for i, c := range f.columns {
		if c.target == nil {
			c.target, l.columns = f.targets[i], append(l.columns, c)
		}
	}
	for _, c := range l.columns {
		c.link = l
	}
	l.keys, t.links = append(l.keys, f), append(t.links, l)
	l.needs(f.parent)
}

func (l *link) needs(parent *table) {
	if !slices.Contains(l.parents, parent) {
		l.parents = append(l.parents, parent)
	}
}

// chain follows a column's references to the column that makes the value. It gives nil if they go round in a circle.
func (c *column) chain() []*column {
	var chain []*column
	for ; c != nil; c = cmp.Or(c.target, c.same) {
		if slices.Contains(chain, c) {
			return nil
		}
		chain = append(chain, c)
	}
	return chain
}

func (c *column) origin() *column { return c.chain()[len(c.chain())-1] }

// breakCircles has a column whose references lead back to it make its own values. All the way round, row n refers to row n.
func (t *table) breakCircles() {
	for _, c := range t.columns {
		l := c.link
		if l == nil || len(l.keys) > 1 || l.self() {
			continue
		}
		var circle []*column
		step := c
		for ; step != nil && !slices.Contains(circle, step); step = cmp.Or(step.target, step.same) {
			circle = append(circle, step)
		}
		if step != c {
			continue
		}
		for _, step := range circle {
			if step.link != nil {
				step.link.inStep, step.link.aligned = true, true
				for _, p := range step.link.parents {
					l.needs(p)
				}
			}
		}
		t.countWith(&l.counter)
		c.link, c.target, c.rising = nil, nil, true
	}
}

// align makes the tables of a link agree on its shared columns: on the way to each origin, row n refers to row n.
func (s *schema) align(t *table) {
	for _, c := range t.columns {
		if c.chain() == nil {
			s.retreat([]*column{c}, "the references of %s lead back to it", c.Name)
			return
		}
		if c.link == nil {
			continue
		}
		var chains [][]*column
		for _, f := range c.link.keys {
			if i := slices.Index(f.columns, c); i >= 0 && f.targets[i].chain() != nil {
				chains = append(chains, f.targets[i].chain())
			}
		}
		if len(chains) < 2 {
			continue
		}
		for _, step := range slices.Concat(chains...) {
			if c.link.needs(step.table); step.link != nil {
				step.link.inStep, step.link.aligned = true, true
			} else if first := c.origin(); step != first && step.same == nil {
				step.common, step.inStep, first.common, first.inStep = true, true, true, true
				if first.class != step.class || !first.domain().narrow(first.kind, *step.domain()) || !step.domain().narrow(step.kind, *first.domain()) {
					s.retreat(c.link.columns, "the tables that %s refers to have no values in common", c.Name)
					return
				}
			}
		}
	}
}

// narrowTargets has each origin make only such values as the columns that refer to it may hold.
func (s *schema) narrowTargets(t *table) {
	for _, c := range t.columns {
		origin := c.origin()
		if origin == c {
			continue
		}
		wanted, narrowed := *c.domain(), *origin.domain()
		if origin.scale != c.scale {
			wanted.low, wanted.high = -boundless, boundless
		}
		if narrowed.narrow(origin.kind, wanted) {
			*origin.domain() = narrowed
		} else {
			s.retreat([]*column{c}, "no key of %s passes the checks on %s", origin.table.name, c.Name)
		}
	}
}

// orderLinks meets the orders that involve a reference.
func (s *schema) orderLinks(t *table) {
	var banded []order
	t.orders = slices.DeleteFunc(t.orders, func(o order) bool {
		a, b := o.first, o.second
		if a.origin() == a && b.origin() == b {
			return false
		}
		if o.op == "<>" && (a.link == nil || b.link != nil && b.link.self() && b.target == a) {
			a, b = b, a
		}
		rises := o.op == "<>" || a.origin() == b.origin() && (a.origin().class == integer || a.origin().class == uuid)
		a.origin().rising = a.origin().rising || o.op != "<>"
		switch {
		case a.link == nil || !rises || a.link == b.link:
		case a.link.self() && a.target == b && (o.op == "<>" || !a.domain().notNull):
			a.link.apart = true
			return true
		case b.link != nil && !a.link.self() && !b.link.self() && !a.link.aligned && !b.link.aligned:
			banded = append(banded, order{a, b, o.op})
			return true
		case o.op == "<>" && a.origin() != b.origin() && a.class != integer:
			return true // Text and UUIDs that are drawn apart differ.
		case o.op == "<>" && b.origin() == b && b.class == integer && b.domain().high > plenty:
			b.domain().low = max(b.domain().low, plenty/2)
			return true
		}
		s.retreat([]*column{a, b}, "found no way to have %s %s %s", o.first.Name, o.op, o.second.Name)
		return true
	})
	var bands int64
	for range banded {
		for _, o := range banded {
			o.second.link.band = max(o.second.link.band, o.first.link.band+1)
			bands = max(bands, o.second.link.band+1)
		}
	}
	for _, o := range banded {
		for _, l := range []*link{o.first.link, o.second.link} {
			l.bands = bands
			for _, p := range slices.Concat(o.first.link.parents, o.second.link.parents) {
				l.needs(p)
			}
		}
	}
}

// choices is the number of rows that the link can choose from.
func (l *link) choices() int64 {
	n := int64(boundless)
	for _, p := range l.parents {
		n = min(n, p.rows)
	}
	return n / l.bands
}

func (s *schema) checkLinks(t *table) {
	for _, l := range t.links {
		if l.choices() == 0 && l.bands > 1 || l.apart && t.rows < 2 && l.columns[0].domain().notNull {
			s.retreat(l.columns, "%s has too few rows to choose from", l.parents[0].name)
		}
	}
}

// choicesCode is choices as Polydat, with each table's number of rows as rowsOf spells it.
func (l *link) choicesCode(rowsOf func(*table) string) string {
	var counts []string
	for _, p := range l.parents {
		counts = append(counts, rowsOf(p))
	}
	code := least(counts)
	if l.bands > 1 {
		return fmt.Sprintf("(%s / %d)", code, l.bands)
	}
	return code
}

func least(counts []string) string {
	var distinct []string
	for _, count := range counts {
		if !slices.Contains(distinct, count) {
			distinct = append(distinct, count)
		}
	}
	if len(distinct) == 1 {
		return distinct[0]
	}
	return "min(" + strings.Join(distinct, ", ") + ")"
}

func (t *table) rowsCode() string { return t.name + ".rows" }

// rowCode gives the number of the row that is referred to.
func (l *link) rowCode() string {
	size, draw := l.choicesCode((*table).rowsCode), draw(l.columns[0].wire)
	switch {
	case !l.self():
	case l.startsNull() && l.counts:
		return "checked_sub(cycle, 1)"
	case l.startsNull():
		return draw + " % max(cycle, 1)"
	case l.apart:
		return "(cycle + 1) % " + size
	case l.counts || l.inStep:
		return "cycle"
	default:
		return draw + " % (cycle + 1)"
	}
	row := draw + " % " + size
	if l.counts || l.inStep {
		row = l.position()
	}
	if l.band > 0 {
		return fmt.Sprintf("%s + %s", strings.TrimPrefix(fmt.Sprintf("%d * %s", l.band, size), "1 * "), row)
	}
	return row
}

// startsNull reports whether the link makes a tree, whose first row is a root and whose other rows refer to earlier ones.
func (l *link) startsNull() bool {
	return l.self() && !l.aligned && slices.ContainsFunc(l.columns, func(c *column) bool { return !c.domain().notNull })
}
