package pgimport

import (
	"slices"
	"strings"

	"github.com/pdrun/pdrun/fiber/driver/postgres/pgimport/internal/sqlexpr"
	"github.com/pdrun/pdrun/scopetree/workload/sqllex"
)

// lookUpPasses judges a trigger's condition on what it has looked up. Rows that count through the tables they refer to
// pass no limit, meet no conflict, and agree with those tables. Any other demand is taken to fail.
func (s *solver) lookUpPasses(g goal) bool {
	switch {
	case g.Kind == sqlexpr.IsNull: // A search for a conflict finds nothing, and a reference finds its row.
		name := g.Args[0].Text
		conflict := slices.ContainsFunc([]string{"conflict", "exist", "dup", "overlap"}, func(word string) bool { return strings.Contains(name, word) })
		return g.want == conflict
	case g.Kind == sqlexpr.Query, g.Kind == sqlexpr.Call && g.Text == "exists":
		return !g.want
	case g.Kind != sqlexpr.Operator:
		return false
	}
	op, a, b := g.Text, g.Args[0].Bare(), g.Args[1].Bare()
	if !g.want {
		op = opposite[op]
	}
	refers := func(e *sqlexpr.Expr) bool {
		return e.Kind == sqlexpr.Column && (s.byName[e.Text].foreign || s.byName[e.Text].referenced)
	}
	counts := strings.Contains(a.Text, "count") || strings.Contains(a.Text, "cnt") || strings.Contains(a.Text, "depth")
	unlisted := op == "<>" && b.Kind == sqlexpr.Query && a.Has(sqlexpr.Column) && !refers(a) // Made-up values are in no list.
	return unlisted || op == "=" && (refers(a) || refers(b)) || counts && (op == "<" || op == "<=")
}

// lookUp is a trigger's query of the row that NEW refers to.
type lookUp struct {
	*foreignKey
	// selected and conditions are about the parent's row.
	selected   *sqlexpr.Expr
	conditions []*sqlexpr.Expr
	// pairs are the other columns of NEW that the query compares, each with a column of the parent.
	pairs [][2]*column
}

// lookUp reads a query of one table by one of the foreign keys, or gives nil.
func (t *table) lookUp(query *sqlexpr.Expr) *lookUp {
	find := func(word string) int {
		return slices.IndexFunc(query.Tokens, func(t sqllex.Token) bool { return sqlexpr.Is(t, word) })
	}
	from, where := find("from"), find("where")
	if from < 1 || where < from || find("join") >= 0 {
		return nil
	}
	end := len(query.Tokens)
	for _, i := range []int{find("limit"), find("for")} {
		if i > where {
			end = min(end, i)
		}
	}
	for _, f := range t.foreign {
		if f.parent == t || !slices.ContainsFunc(query.Tokens[from:where], func(t sqllex.Token) bool { return t.Value == f.parent.Name }) {
			continue
		}
		resolve := func(name string) *sqlexpr.Expr {
			if strings.HasPrefix(name, "new.") {
				return nil
			}
			return f.parent.resolve(name[strings.LastIndex(name, ".")+1:])
		}
		l, joined := &lookUp{foreignKey: f, selected: sqlexpr.Parse(query.Tokens[1:from], resolve)}, false
		for _, e := range sqlexpr.Join(sqlexpr.And, sqlexpr.Parse(query.Tokens[where+1:end], resolve)).Args {
			i := slices.IndexFunc(e.Args, func(a *sqlexpr.Expr) bool { return a.Kind == sqlexpr.Variable })
			if i < 0 || e.Text != "=" && e.Text != "<>" || e.Args[1-i].Kind != sqlexpr.Column {
				l.conditions = append(l.conditions, e)
			} else if c := t.byName[strings.TrimPrefix(e.Args[i].Text, "new.")]; slices.Contains(f.columns, c) {
				joined = true
			} else if c != nil {
				l.pairs = append(l.pairs, [2]*column{c, f.parent.byName[e.Args[1-i].Text]})
			}
		}
		if joined {
			return l
		}
	}
	return nil
}

// agree adds a foreign key wherever a trigger's condition compares a column of NEW with one of a row that it refers to.
func (t *table) agree(e *sqlexpr.Expr, trigger string) {
	for i, a := range e.Args {
		t.agree(a, trigger)
		l := t.lookUp(a)
		if l == nil {
			continue
		}
		if (e.Text == "=" || e.Text == "<>") && e.Args[1-i].Kind == sqlexpr.Column && l.selected.Kind == sqlexpr.Column {
			l.pairs = append(l.pairs, [2]*column{t.byName[e.Args[1-i].Text], l.parent.byName[l.selected.Text]})
		}
		f := &foreignKey{parent: l.parent, columns: l.columns, targets: l.targets}
		f.Name = trigger
		for _, pair := range l.pairs {
			if c, target := pair[0], pair[1]; !slices.Contains(f.columns, c) && c.class == target.class && (c.foreign || !c.keyed) {
				f.columns, f.targets = with(f.columns, c), with(f.targets, target)
				c.foreign, target.referenced = true, true
			}
		}
		if !slices.ContainsFunc(t.foreign, func(g *foreignKey) bool { return slices.Equal(f.columns, g.columns) && g.parent == f.parent }) {
			t.foreign = append(t.foreign, f)
		}
	}
}

// demand turns a goal on a look-up into a condition for every row of the parent. It gives no table if the goal is of
// another kind, or if the parent cannot meet the condition.
func (t *table) demand(g goal) (*table, *sqlexpr.Expr) {
	query := g.Expr
	if len(g.Args) > 0 {
		query = g.Args[0].Bare()
	}
	l := t.lookUp(query)
	if l == nil {
		return nil, nil
	}
	found, test := sqlexpr.Join(sqlexpr.And, l.conditions...), l.selected
	switch {
	case g.Kind == sqlexpr.Call && g.Text == "exists":
		found, test = sqlexpr.Join(sqlexpr.And), found
	case g.Kind == sqlexpr.IsNull:
		test = sqlexpr.Test(sqlexpr.IsNull, test)
	case g.Kind == sqlexpr.Operator && len(g.Columns()) == 0:
		test = sqlexpr.Apply(g.Text, test, g.Args[1])
	case g.Kind != sqlexpr.Query:
		return nil, nil
	}
	if !g.want {
		test = sqlexpr.Test(sqlexpr.Not, test)
	}
	demand := sqlexpr.Test(sqlexpr.IsTrue, sqlexpr.Join(sqlexpr.And, found, test))
	if demand.Has(sqlexpr.Variable, sqlexpr.Query, sqlexpr.Unknown) || !l.parent.couldMeet(demand) {
		return nil, nil
	}
	return l.parent, demand
}

// variableOf reads a statement SELECT ... INTO name ..., and gives the name and the query, or no query.
func variableOf(tokens []sqllex.Token) (string, *sqlexpr.Expr) {
	end := slices.IndexFunc(tokens, func(t sqllex.Token) bool { return sqlexpr.Is(t, ";") })
	into := slices.IndexFunc(tokens, func(t sqllex.Token) bool { return sqlexpr.Is(t, "into") })
	if into < 0 || into+2 > end || sqlexpr.Is(tokens[into+2], ",") {
		return "", nil
	}
	name := tokens[into+1].Value
	query := &sqlexpr.Expr{Kind: sqlexpr.Query, Text: name, SQL: name, Tokens: slices.Concat(tokens[:into], tokens[into+2:end])}
	if sqlexpr.Is(query.Tokens[min(1, len(query.Tokens)-1)], "count") {
		query.Text += " count"
	}
	return name, query
}

// couldMeet reports whether the table's checks leave room for one more.
func (t *table) couldMeet(condition *sqlexpr.Expr) bool {
	trial := *t
	trial.rules = slices.DeleteFunc(slices.Clone(t.rules), func(r rule) bool { return r.condition.Has(sqlexpr.Query) })
	trial.require(condition, "")
	return trial.solve() == nil
}
