package pgimport

import (
	"context"
	"fmt"
	"slices"

	"github.com/pdrun/pdrun/fiber/driver/postgres/pgimport/internal/sqlexpr"
)

// plan decides every column of every table. A step that fails somewhere retreats, and then all starts again. Each retreat
// adds a rule, a key or a refusal, or uses up an attempt, so the rounds end.
func (s *schema) plan(ctx context.Context, p *prober) (err error) {
	each := func(step func(*table)) func() {
		return func() {
			for _, t := range s.tables {
				if t.refused == "" && err == nil {
					step(t)
				}
			}
		}
	}
	steps := []func(){
		each(s.shapeRows), s.spreadRefusals, each(s.link), each((*table).breakCircles), each(s.align), each(s.narrowTargets),
		each(s.orderLinks), each(s.chooseGenerators), each(s.satisfyKeys), s.countRows, each(s.checkLinks), each((*table).compose),
		each(s.refuseBare),
		each(func(t *table) { err = s.holdTrials(ctx, p, t) }),
	}
	for i := 0; i < len(steps) && err == nil; {
		before := s.retreats
		if steps[i](); s.retreats > before {
			i = 0
		} else {
			i++
		}
		if err == nil {
			err = ctx.Err()
		}
	}
	return err
}

// retreat requires that one of the columns be null. If none can be, the next round refuses the table for this reason.
func (s *schema) retreat(columns []*column, format string, args ...any) {
	t, reason := columns[0].table, fmt.Sprintf(format, args...)
	s.retreats++
	if slices.ContainsFunc(columns, func(c *column) bool { return c.domain().onlyNull }) {
		t.refused = reason
		return
	}
	t.require(nullTests(sqlexpr.Or, columns), "%s", reason)
	for _, c := range columns {
		c.note = reason
	}
}

func (s *schema) shapeRows(t *table) {
	if t.tablePlan = (tablePlan{}); t.most > 0 {
		t.limits = [][]*counter{{{size: t.most}}}
	}
	for _, c := range t.columns {
		c.columnPlan = columnPlan{}
	}
	if blocked := t.solve(); blocked != nil {
		t.refused = blocked.reason
		return
	}
	for _, wish := range t.wishes {
		t.prefer(goal{Expr: wish, want: true})
	}
	for _, tr := range t.trials {
		if tr.parent != nil && !slices.ContainsFunc(tr.parent.rules, func(r rule) bool { return r.condition.SQL == tr.demand.SQL }) {
			tr.parent.require(tr.demand, "found no values that the triggers of %s accept", t.name)
			s.retreats++
		}
	}
	for _, c := range t.columns {
		d := c.domain()
		d.notNull = d.notNull || (c.referenced || c.copied) && !d.onlyNull
		// What a trigger looks at is most likely to pass as the schema's author left it.
		if c.watched && c.Default != "" && !c.keyed && !c.foreign {
			d.pin(c, true)
			d.notNull = !d.onlyNull
		}
		// The low keys are left to the rows that a trigger inserts.
		if t.triggered && c.keyed && !c.foreign && c.class == integer && !d.listed && d.high > plenty {
			d.low = max(d.low, 100_000_001)
		}
	}
	t.sidestepKeys()
	t.orders = slices.DeleteFunc(slices.Clone(t.orders), func(o order) bool { return o.first.domain().onlyNull || o.second.domain().onlyNull })
}

// active reports whether the database checks the key, which it does not while one of its columns is null.
func (f *foreignKey) active() bool {
	return !slices.ContainsFunc(f.columns, func(c *column) bool { return c.domain().onlyNull })
}

// spreadRefusals follows the foreign keys that have nothing to refer to.
func (s *schema) spreadRefusals() {
	for _, t := range s.tables {
		for _, f := range t.foreign {
			switch {
			case t.refused != "" || !f.active():
			case f.parent.refused != "":
				s.retreat(f.columns, "it needs rows of %s", f.parent.name)
			case slices.ContainsFunc(f.targets, func(c *column) bool { return c.domain().onlyNull }):
				s.retreat(f.columns, "the key of %s that it needs is always null", f.parent.name)
			}
		}
	}
}

// refuseBare refuses a table for which no value is sent, since a table in the file needs a column.
func (s *schema) refuseBare(t *table) {
	if !slices.ContainsFunc(t.columns, func(c *column) bool { return c.code != "" }) {
		t.refused = "it has no column to give values to"
		s.retreats++
	}
}

func (s *schema) holdTrials(ctx context.Context, p *prober, t *table) error {
	for _, tr := range t.trials {
		if tr.Has(sqlexpr.Variable, sqlexpr.Query) {
			continue
		}
		passes, err := p.passes(ctx, t, tr, t.rows)
		if err != nil {
			return err
		} else if passes {
			continue
		}
		most, err := p.mostRows(ctx, t, tr)
		if err != nil {
			return err
		}
		if s.retreats++; most > 0 {
			t.most, t.rows = most, most
		} else {
			t.attempts[tr.test()]++
		}
	}
	return nil
}
