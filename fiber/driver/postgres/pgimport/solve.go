package pgimport

import (
	"math/big"
	"math/bits"
	"slices"

	"github.com/pdrun/pdrun/fiber/driver/postgres/pgimport/internal/sqlexpr"
)

// shape says what the rows of a table may hold, so that every row that fits it meets the table's rules.
type shape struct {
	domains []domain
	orders  []order
	// trials are conditions that could not be reasoned about, and that the server must confirm.
	trials []trial
}

// order puts one column before another. For <>, either might have come first.
type order struct {
	first, second *column
	op            string
}

// goal asks that a condition be true, or false. Unless it is strict, null serves too, as it does for a CHECK.
type goal struct {
	*sqlexpr.Expr
	want, strict bool
}

// either is a condition that may be taken as true or else as false.
var either = &sqlexpr.Expr{Kind: sqlexpr.Variable, SQL: "true"}

// solver searches by backtracking. Each method calls next with the shapes that meet its goal, until next accepts one.
type solver struct {
	*table
	steps int
}

type continuation func(shape) bool

// maxSteps ends a search that has grown too large.
const maxSteps = 50_000

// solve finds the table's shape, or the rule that stands in the way.
func (t *table) solve() (blocked *rule) {
	start := shape{domains: make([]domain, len(t.columns))}
	for i, c := range t.columns {
		start.domains[i] = c.whole
		start.domains[i].notNull = c.whole.notNull || c.NotNull
	}
	t.shape = start
	var goals []goal
	for i, r := range t.rules {
		g := goal{Expr: r.condition, want: true}
		goals = slices.Insert(goals, 0, g)
		if t.prefer(g) {
			continue
		}
		// An earlier choice may be at fault, so start again with the hard rule first.
		if t.shape = start; !t.prefer(goals...) {
			return &t.rules[i]
		}
	}
	return nil
}

// prefer narrows the table's shape to meet the goals, if it can.
func (t *table) prefer(goals ...goal) bool {
	return (&solver{table: t}).all(goals, t.shape, func(found shape) bool {
		t.shape = found
		return true
	})
}

func (s *solver) all(goals []goal, sh shape, next continuation) bool {
	if len(goals) == 0 {
		return next(sh)
	}
	return s.meet(goals[0], sh, func(sh shape) bool { return s.all(goals[1:], sh, next) })
}

// any tries the ways in the order of how little each gives up.
func (s *solver) any(ways [][]goal, sh shape, next continuation) bool {
	type weighed struct {
		goals []goal
		first shape
		loss  int
	}
	var open []weighed
	for _, way := range ways {
		s.all(way, sh, func(found shape) bool {
			open = append(open, weighed{way, found, s.loss(found)})
			return true
		})
	}
	slices.SortStableFunc(open, func(a, b weighed) int { return a.loss - b.loss })
	// Ways that are about one column, such as the items of a list or the ranges of partitions, can be taken together.
	if c := s.onlyColumn(ways); c != nil && len(open) > 1 {
		joined, rest := open[0].first, slices.Clone(open[1:])
		joined.domains = slices.Clone(joined.domains)
		for before := 0; before != len(rest) && len(joined.trials) == len(sh.trials); {
			before = len(rest)
			rest = slices.DeleteFunc(rest, func(w weighed) bool {
				return len(w.first.trials) == len(sh.trials) && joined.domains[c.index].widen(c.kind, w.first.domains[c.index])
			})
		}
		if next(joined) {
			return true
		}
		open = with(rest, open[0])
	}
	return slices.ContainsFunc(open, func(w weighed) bool { return s.all(w.goals, sh, next) })
}

func (s *solver) onlyColumn(ways [][]goal) *column {
	var all sqlexpr.Expr
	for _, g := range slices.Concat(ways...) {
		all.Args = append(all.Args, g.Expr)
	}
	if names := all.Columns(); len(names) == 1 {
		return s.byName[names[0]]
	}
	return nil
}

func (s *solver) loss(sh shape) int {
	loss := len(sh.orders) + 4*len(sh.trials)
	for _, tr := range sh.trials {
		if tr.Has(sqlexpr.Variable, sqlexpr.Query) {
			loss += 50
		}
	}
	for i, c := range s.columns {
		loss += sh.domains[i].loss(c)
	}
	return loss
}

// change gives next the shape with one column's domain edited, unless that leaves it no value.
func (s *solver) change(c *column, sh shape, next continuation, edit func(*domain)) bool {
	d := sh.domains[c.index]
	if edit(&d); !d.settle(c.kind) {
		return false
	}
	sh.domains = slices.Clone(sh.domains)
	sh.domains[c.index] = d
	return next(sh)
}

func (s *solver) meet(g goal, sh shape, next continuation) bool {
	if s.steps++; s.steps > maxSteps {
		return false
	}
	part := func(e *sqlexpr.Expr, want bool) goal { return goal{e, want, g.strict} }
	switch g.Kind {
	case sqlexpr.Literal:
		return (g.Text == "true") == g.want && next(sh)
	case sqlexpr.Null:
		return !g.strict && next(sh)
	case sqlexpr.Cast:
		if g.Bare().Kind == sqlexpr.Null {
			return !g.strict && next(sh)
		}
	case sqlexpr.Not:
		return s.meet(part(g.Args[0], !g.want), sh, next)
	case sqlexpr.IsTrue:
		return s.meet(goal{g.Args[0], g.want, g.want}, sh, next)
	case sqlexpr.IsNull:
		return s.null(g, sh, next)
	case sqlexpr.And, sqlexpr.Or:
		var parts []goal
		for _, a := range g.Args {
			parts = append(parts, part(a, g.want))
		}
		if (g.Kind == sqlexpr.And) == g.want {
			return s.all(parts, sh, next)
		}
		return s.any(slices.Collect(slices.Chunk(parts, 1)), sh, next)
	case sqlexpr.If:
		yes, no := part(g.Args[1], g.want), part(g.Args[2], g.want)
		if g.Args[0] == either {
			return s.meet(yes, sh, next) || s.meet(no, sh, next)
		}
		return s.any([][]goal{{{g.Args[0], true, true}, yes}, {{g.Args[0], false, false}, no}}, sh, next)
	case sqlexpr.Operator:
		if ways, ok := s.expand(g); ok {
			return s.any(ways, sh, next)
		}
	}
	return s.atom(g, sh, next)
}

func (s *solver) null(g goal, sh shape, next continuation) bool {
	switch e := g.Args[0].Bare(); {
	case e.Kind == sqlexpr.Column:
		return s.change(s.byName[e.Text], sh, next, func(d *domain) {
			d.onlyNull, d.notNull = d.onlyNull || g.want, d.notNull || !g.want
		})
	case e.Kind == sqlexpr.Literal || e.Kind == sqlexpr.Null:
		return (e.Kind == sqlexpr.Null) == g.want && next(sh)
	case e.Kind == sqlexpr.If:
		return s.meet(goal{sqlexpr.Choose(e.Args[0], sqlexpr.Test(g.Kind, e.Args[1]), sqlexpr.Test(g.Kind, e.Args[2])), g.want, true}, sh, next)
	case g.want:
		return s.byNull(e, sh, next) || s.try(g, sh, next)
	default:
		return s.meet(goal{nullTests(sqlexpr.Or, s.named(e.Columns())), false, true}, sh, func(sh shape) bool { return s.try(g, sh, next) }) ||
			s.try(g, sh, next)
	}
}

// expand gives the ways to meet a comparison of conditions, of a CASE, or of a count of conditions.
func (s *solver) expand(g goal) (ways [][]goal, ok bool) {
	a, b := g.Args[0], g.Args[1]
	if _, compares := opposite[g.Text]; !compares {
		return nil, false
	}
	if s.isCondition(a) && s.isCondition(b) && (g.Text == "=" || g.Text == "<>") {
		same := g.want == (g.Text == "=")
		return [][]goal{{{a, true, g.strict}, {b, same, g.strict}}, {{a, false, g.strict}, {b, !same, g.strict}}}, true
	}
	if terms, limit := s.counted(a), b.Bare(); len(terms) > 0 && len(terms) <= 30 && limit.Kind == sqlexpr.Literal && parseOrdered(limit.Text) != nil {
		return countWays(terms, func(n int) bool {
			return holds(g.Text, big.NewRat(int64(n), 1).Cmp(parseOrdered(limit.Text))) == g.want
		}), true
	}
	if e := a.Bare(); e.Kind == sqlexpr.If {
		return [][]goal{{{sqlexpr.Choose(e.Args[0], sqlexpr.Apply(g.Text, e.Args[1], b), sqlexpr.Apply(g.Text, e.Args[2], b)), g.want, g.strict}}}, true
	}
	if b.Bare().Kind == sqlexpr.If {
		return s.expand(goal{sqlexpr.Apply(mirrored[g.Text], b, a), g.want, g.strict})
	}
	return nil, false
}

// countWays lists the ways in which none, all, or a run of the terms are true, and their number passes.
func countWays(terms []*sqlexpr.Expr, passes func(int) bool) (ways [][]goal) {
	var masks []uint
	for length := range len(terms) + 1 {
		for from := 0; from+length <= len(terms) && (from == 0 || length > 0); from++ {
			masks = append(masks, (1<<length-1)<<from)
		}
	}
	for _, mask := range masks {
		if passes(bits.OnesCount(mask)) {
			var way []goal
			for i, term := range terms {
				way = append(way, goal{term, mask>>i&1 == 1, mask>>i&1 == 1})
			}
			ways = append(ways, way)
		}
	}
	return ways
}

func (s *solver) isCondition(e *sqlexpr.Expr) bool {
	switch e.Kind {
	case sqlexpr.And, sqlexpr.Or, sqlexpr.Not, sqlexpr.IsNull, sqlexpr.IsTrue:
		return true
	case sqlexpr.Operator:
		return opposite[e.Text] != "" || matchers[e.Text] != ""
	case sqlexpr.Column:
		return s.byName[e.Text].class == boolean
	}
	return e.SQL == "true" || e.SQL == "false"
}

// counted gives the conditions of which an expression counts the true ones, or nil.
func (s *solver) counted(e *sqlexpr.Expr) (terms []*sqlexpr.Expr) {
	switch {
	case e.Kind == sqlexpr.Cast && s.isCondition(e.Args[0]):
		return e.Args
	case e.Kind == sqlexpr.If && e.Args[1].SQL == "1" && e.Args[2].SQL == "0":
		return e.Args[:1]
	case e.Kind == sqlexpr.If && e.Args[1].SQL == "0" && e.Args[2].SQL == "1":
		return []*sqlexpr.Expr{sqlexpr.Test(sqlexpr.Not, e.Args[0])}
	case e.Kind == sqlexpr.Operator && e.Text == "+":
		if a, b := s.counted(e.Args[0]), s.counted(e.Args[1]); a != nil && b != nil {
			return slices.Concat(a, b)
		}
	case e.Kind == sqlexpr.Call && (e.Text == "num_nulls" || e.Text == "num_nonnulls"):
		for _, a := range e.Args {
			if a = sqlexpr.Test(sqlexpr.IsNull, a); e.Text == "num_nonnulls" {
				a = sqlexpr.Test(sqlexpr.Not, a)
			}
			terms = append(terms, a)
		}
	}
	return terms
}

// atom meets a condition that has no logic in it: by its columns' values if it can, and else by a null among them.
func (s *solver) atom(g goal, sh shape, next continuation) bool {
	columns := s.nullSpreaders(g.Expr)
	if slices.ContainsFunc(columns, func(c *column) bool { return sh.domains[c.index].onlyNull }) {
		return !g.strict && next(sh)
	}
	byValue := func(sh shape) bool {
		if narrow := s.understand(g); narrow != nil {
			return narrow(sh, next)
		}
		return s.try(g, sh, next)
	}
	if g.strict {
		return s.meet(goal{nullTests(sqlexpr.Or, columns), false, true}, sh, byValue)
	}
	return byValue(sh) || s.byNull(g.Expr, sh, next) || g.Kind == sqlexpr.Call && s.tryNulls(g, sh, next)
}

func (s *solver) byNull(e *sqlexpr.Expr, sh shape, next continuation) bool {
	return slices.ContainsFunc(s.nullSpreaders(e), func(c *column) bool {
		return s.change(c, sh, next, func(d *domain) { d.onlyNull = true })
	})
}

// nullSpreaders gives the columns of which any one, by being null, makes the expression null.
func (s *solver) nullSpreaders(e *sqlexpr.Expr) (columns []*column) {
	switch {
	case e.Kind == sqlexpr.Column:
		return []*column{s.byName[e.Text]}
	case e.Kind == sqlexpr.Cast, e.Kind == sqlexpr.Operator, e.Kind == sqlexpr.Call && slices.Contains(strictFunctions, e.Text):
		for _, a := range e.Args {
			columns = append(columns, s.nullSpreaders(a)...)
		}
	}
	return columns
}
