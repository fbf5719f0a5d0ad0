package pgimport

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pdrun/pdrun/fiber/driver/postgres/pgimport/internal/sqlexpr"
)

// key is a unique index or an exclusion constraint.
type key struct {
	name string
	// columns are those of which different values make a different key.
	columns []*column
	// daily columns count only by their date, and each span is the start and the end of a range.
	daily []*column
	spans [][2]*column
	where *sqlexpr.Expr
	// nullable are the columns of which a null exempts the row, and absent says that a part is always null.
	nullable []*column
	absent   bool
}

// counter is a column or a link, which can count through its values rather than draw them. The counters of one key are the
// digits of the row's number.
type counter struct {
	// A column has so many values. A link has as many as its tables have rows.
	size    int64
	chooser *link
	// counts says that a key relies on the counter, and lower are the digits before it.
	counts bool
	lower  []*counter
	// alone says that the table has no more rows than this has values.
	alone bool
	// inStep asks that row n take value n. If aligned, other tables rely on that.
	inStep, aligned bool
}

func (t *table) readKeys() {
	for _, listed := range t.Keys {
		k := key{name: listed.Name}
		if listed.Where != "" {
			k.where = t.parse(listed.Where)
		}
		for _, part := range listed.Parts {
			k.add(t, t.parse(part), !listed.NullsAreEqual)
		}
		for _, c := range k.columns {
			c.keyed = true
		}
		t.keys = append(t.keys, k)
	}
}

// add takes from a part of the index the columns that tell its values apart.
func (k *key) add(t *table, e *sqlexpr.Expr, nullsDiffer bool) {
	switch {
	case e.Kind == sqlexpr.Column:
		if k.columns = append(k.columns, t.byName[e.Text]); nullsDiffer {
			k.nullable = append(k.nullable, t.byName[e.Text])
		}
	case e.Kind == sqlexpr.Cast && e.Text == "date", e.Kind == sqlexpr.Call && e.Text == "date",
		e.Kind == sqlexpr.Call && e.Text == "date_trunc" && slices.Contains([]string{"day", "hour", "minute", "second"}, e.Args[0].Bare().Text):
		k.columns, k.daily = append(k.columns, t.named(e.Columns())...), append(k.daily, t.named(e.Columns())...)
	case e.Kind == sqlexpr.Cast:
		k.add(t, e.Args[0], nullsDiffer)
	case e.Kind == sqlexpr.If && e.Args[0].Kind == sqlexpr.Not && e.Args[0].Args[0].Kind == sqlexpr.IsNull: // COALESCE
		k.add(t, e.Args[1], false)
	case e.Kind == sqlexpr.Operator && (e.Text == "->>" || e.Text == "->"): // The documents that are made lack the member.
		k.absent = k.absent || nullsDiffer
	case e.Kind == sqlexpr.Operator && e.Text == "||":
		k.add(t, e.Args[0], false)
		k.add(t, e.Args[1], false)
	case e.Kind == sqlexpr.Operator && len(e.Args) == 2 && slices.Contains([]string{"+", "-", "*"}, e.Text):
		for i, side := range e.Args {
			if n, _ := constant(side); n != nil && (e.Text != "*" || n.IsInt() && n.Sign() != 0) {
				k.add(t, e.Args[1-i], nullsDiffer)
			}
		}
	case e.Kind != sqlexpr.Call || len(e.Args) == 0:
	case strings.HasSuffix(e.Text, "range") && len(e.Columns()) == 2:
		ends := t.named(e.Columns())
		k.columns, k.spans = append(k.columns, ends[0]), append(k.spans, [2]*column(ends))
	case e.Text == "left" && len(e.Args) == 2, strings.HasPrefix(e.Text, "substr") && len(e.Args) == 3 && e.Args[1].SQL == "1":
		// A prefix tells apart the values that are no longer than it.
		prefix := key{name: k.name}
		if prefix.add(t, e.Args[0], nullsDiffer); len(prefix.columns) == 1 && prefix.columns[0].class == text {
			length := t.parse(fmt.Sprintf("(length(%s) <= %s)", sqlexpr.Named(prefix.columns[0].Name).SQL, e.Args[len(e.Args)-1].SQL))
			t.require(length, "found no values short enough for %s", k.name)
			k.columns, k.nullable = append(k.columns, prefix.columns...), append(k.nullable, prefix.nullable...)
		}
	case e.Text == "least" || e.Text == "greatest":
		if e.Text == "least" && len(e.Columns()) == 2 { // An unordered pair is told apart once one is always the lesser.
			t.require(sqlexpr.Apply("<", e.Args[0], e.Args[1]), "found no way to order the columns of %s", k.name)
			k.columns = append(k.columns, t.named(e.Columns())...)
		}
	case slices.Contains(trimFunctions, e.Text) || strings.Contains(e.Text, "unaccent") ||
		slices.Contains([]string{"lower", "upper", "md5", "sha256", "digest", "nullif"}, e.Text):
		k.add(t, e.Args[0], nullsDiffer)
	}
}

// sidestepKeys keeps rows out of the keys that have few values, where a null or the key's condition allows. Other keys are
// prepared for: their ranges are put in order, and their columns kept from a null that would count as a value.
func (t *table) sidestepKeys() {
	for _, k := range t.keys {
		if !slices.ContainsFunc(k.columns, func(c *column) bool { return !c.domain().listed && !c.domain().onlyNull && c.class != document }) && !t.exempt(k) {
			_ = k.where != nil && t.prefer(goal{k.where, false, false}) || t.prefer(goal{nullTests(sqlexpr.Or, k.nullable), true, true})
		}
		for _, span := range k.spans {
			if !t.precedes(span[0], span[1]) {
				t.prefer(goal{sqlexpr.Apply("<", sqlexpr.Named(span[0].Name), sqlexpr.Named(span[1].Name)), true, false})
			}
			t.prefer(goal{nullTests(sqlexpr.Or, span[:]), false, true})
		}
	}
	for _, k := range t.keys {
		for _, c := range k.columns {
			if d := c.domain(); !slices.Contains(k.nullable, c) && !d.onlyNull {
				d.notNull = true
			}
		}
	}
}

// exempt reports whether the shape alone keeps every row out of the key.
func (t *table) exempt(k key) bool {
	if k.absent || slices.ContainsFunc(k.nullable, func(c *column) bool { return c.domain().onlyNull }) {
		return true
	}
	return k.where != nil && (&solver{table: t}).meet(goal{k.where, false, false}, t.shape, func(found shape) bool {
		return len(found.trials) == len(t.trials) && len(found.orders) == len(t.orders) && slices.EqualFunc(found.domains, t.domains, func(a, b domain) bool {
			return fmt.Sprint(a) == fmt.Sprint(b) || a.listed && slices.Equal(a.values, b.values) && a.onlyNull == b.onlyNull && a.notNull == b.notNull
		})
	})
}

func (s *schema) satisfyKeys(t *table) {
	var groups [][]*counter
	for _, c := range t.columns {
		if (c.Sequence != "" || c.rising) && c.origin() == c && c.size > 1 && (c.size >= plenty/2 || c.rising) {
			groups = append(groups, t.countWith(&c.counter))
		}
	}
	keys := slices.Clone(t.keys)
	slices.SortStableFunc(keys, func(a, b key) int { return len(a.columns) - len(b.columns) })
	for _, k := range keys {
		if t.exempt(k) {
			continue
		}
		counters, partial := t.countersOf(k)
		if slices.ContainsFunc(groups, func(group []*counter) bool {
			return group[0].alone && slices.Contains(counters, group[0]) ||
				!slices.ContainsFunc(group, func(c *counter) bool { return !slices.Contains(counters, c) })
		}) {
			continue
		}
		if partial != nil && !slices.ContainsFunc(counters, func(c *counter) bool { return c.chooser != nil || c.size >= s.rows }) {
			partial[0].table.keys = append(partial[0].table.keys, key{columns: partial})
			s.retreats++
			return
		}
		if len(counters) == 0 && len(k.nullable) > 0 && slices.ContainsFunc(k.nullable, func(c *column) bool { return !c.domain().notNull }) {
			s.retreat(k.nullable, "found no values that differ for %s", k.name)
			return
		}
		groups = append(groups, t.countWith(t.chooseDigits(counters)...))
	}
}

// countersOf gives the counters that tell the key's values apart. If the key has only part of a link, and the table that
// is referred to might repeat that part, partial has its columns there.
func (t *table) countersOf(k key) (counters []*counter, partial []*column) {
	for _, c := range k.columns {
		for c.same != nil {
			c = c.same
		}
		for len(c.after) == 1 { // A fixed distance from a column that counts keeps this one distinct too.
			c.tight, c = true, c.after[0]
		}
		if c.link == nil && c.size > 1 && !slices.Contains(counters, &c.counter) {
			counters = append(counters, &c.counter)
		}
	}
	for _, l := range t.links {
		for _, f := range l.keys {
			var targets []*column
			for i, c := range f.columns {
				if slices.Contains(k.columns, c) {
					targets = append(targets, f.targets[i])
				}
			}
			if len(targets) == len(f.targets) || slices.ContainsFunc(f.parent.keys, func(pk key) bool {
				return pk.where == nil && !pk.absent && len(pk.columns) > 0 &&
					!slices.ContainsFunc(pk.columns, func(c *column) bool { return !slices.Contains(targets, c) })
			}) {
				counters = append(counters, &l.counter)
				break
			} else if targets != nil {
				partial = targets
			}
		}
	}
	return counters, partial
}

// chooseDigits picks the counters for a key: one that never runs out if there is such, and else all that are free.
func (t *table) chooseDigits(counters []*counter) []*counter {
	rank := func(c *counter) int64 {
		switch {
		case c.lower != nil:
			return -1
		case c.size >= plenty/100 || c.chooser != nil && c.chooser.self():
			return boundless
		case c.chooser != nil && (c.counts || c.inStep):
			return plenty + 1
		case c.chooser != nil:
			return plenty
		}
		return c.size
	}
	slices.SortStableFunc(counters, func(a, b *counter) int { return int(min(1, max(-1, rank(b)-rank(a)))) })
	if len(counters) == 0 || rank(counters[0]) == boundless {
		return counters[:min(1, len(counters))]
	}
	if first := counters[0]; first.lower != nil { // It leaves its key to the lowest digit, and starts again.
		lowest := first.lower[0]
		t.limits, lowest.alone, first.lower = append(t.limits, []*counter{lowest}), true, nil
	}
	digits := counters[:1:1]
	for _, c := range counters[1:] {
		if !c.counts && !c.inStep && len(digits) < 3 {
			digits = append(digits, c)
		}
	}
	return digits
}

// countWith makes the counters the digits of the row's number, and limits the rows to what they can count.
func (t *table) countWith(digits ...*counter) []*counter {
	if len(digits) == 0 {
		digits = []*counter{{size: 1}}
	}
	for i, c := range digits {
		if c.counts = true; i > 0 {
			c.lower = digits[:i]
		}
	}
	first := digits[0]
	if first.alone = first.alone || len(digits) == 1; first.size < plenty && (first.chooser == nil || !first.chooser.self()) {
		t.limits = append(t.limits, digits)
	}
	return digits
}

func (c *counter) sizeCode(rowsOf func(*table) string) string {
	if c.chooser != nil {
		return c.chooser.choicesCode(rowsOf)
	}
	return strconv.FormatInt(c.size, 10)
}

// position gives the counter's place among its values.
func (c *counter) position() string {
	size := c.sizeCode((*table).rowsCode)
	if c.lower == nil && (c.alone || c.size >= plenty) {
		return "cycle"
	}
	place := "cycle"
	for _, lower := range c.lower {
		place += " / " + lower.sizeCode((*table).rowsCode)
	}
	if c.lower != nil && c.chooser != nil { // Each value of the lowest digit starts this one at a place of its own.
		place = fmt.Sprintf("(%s + hash(cycle %% %s) %% %s)", place, c.lower[0].sizeCode((*table).rowsCode), size)
	}
	return place + " % " + size
}

// countRows finds how many rows each table gets, which may depend on the tables that it refers to.
func (s *schema) countRows() {
	for _, t := range s.tables {
		t.rows = s.rows
	}
	for changed := true; changed; {
		changed = false
		for _, t := range s.tables {
			for _, digits := range t.limits {
				product := 1.0
				for _, c := range digits {
					if c.chooser != nil {
						product *= float64(c.chooser.choices())
					} else {
						product *= float64(c.size)
					}
				}
				if t.refused == "" && product < float64(t.rows) {
					t.rows, changed = int64(product), true
				}
			}
		}
	}
}
