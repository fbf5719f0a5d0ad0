package pgimport

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pdrun/pdrun/fiber/driver/postgres/pgimport/internal/sqlexpr"
	"github.com/pdrun/pdrun/kernel"
)

// trial is a goal that the server tests on sample rows. Each time it fails, the next attempt is made.
type trial struct {
	goal
	// computed is the column that a formula gives, if any. Its bounds are tested too.
	computed *column
	// A goal that looks up the row of a parent is met by making a demand of all its rows.
	parent *table
	demand *sqlexpr.Expr
}

// The attempts at a goal that is not understood.
const (
	withUsualValues = iota
	withFormula
	withSmallValues
	withDefaults
	withOnes
	withNulls
	attemptsMade
)

// sampleRows is how many rows stand for all in a trial.
const sampleRows = 2000

func (g goal) test() string {
	return g.SQL + map[[2]bool]string{
		{true, true}: " IS TRUE", {true, false}: " IS NOT FALSE", {false, true}: " IS FALSE", {false, false}: " IS NOT TRUE",
	}[[2]bool{g.want, g.strict}]
}

// try puts a goal on trial.
func (s *solver) try(g goal, sh shape, next continuation) bool {
	if g.Has(sqlexpr.Variable, sqlexpr.Query) {
		parent, demand := s.demand(g)
		sh.trials = with(sh.trials, trial{goal: g, parent: parent, demand: demand})
		return (parent != nil || s.lookUpPasses(g)) && next(sh)
	}
	columns, attempt := s.named(g.Columns()), s.attempts[g.test()]
	if attempt >= withNulls || slices.ContainsFunc(columns, func(c *column) bool { return c.foreign && !sh.domains[c.index].onlyNull }) {
		return false
	}
	tr := trial{goal: g}
	sh.domains = slices.Clone(sh.domains)
	for _, c := range columns {
		d := &sh.domains[c.index]
		if d.plain = true; attempt >= withDefaults && !c.keyed && !c.referenced {
			d.pin(c, attempt == withDefaults)
		} else if attempt == withSmallValues && !c.keyed && !c.referenced {
			d.shrink(c)
		}
	}
	if attempt == withFormula {
		tr.computed = s.formula(g, sh)
	}
	sh.trials = with(sh.trials, tr)
	return next(sh)
}

// tryNulls is the last attempt at a call, which need not be null when its arguments are.
func (s *solver) tryNulls(g goal, sh shape, next continuation) bool {
	sh.trials = with(sh.trials, trial{goal: g})
	return !g.Has(sqlexpr.Variable, sqlexpr.Query) && s.attempts[g.test()] < attemptsMade &&
		s.meet(goal{nullTests(sqlexpr.And, s.named(g.Columns())), true, true}, sh, next)
}

// shrink allows only numbers of one digit and short text, if the domain has such.
func (d *domain) shrink(c *column) {
	small := *d
	if c.numeric() {
		nine, _ := c.ticks(big.NewRat(9, 1))
		small.high = min(d.high, nine)
	} else if c.class == text && d.patterns == nil {
		small.longest = min(d.longest, 4)
	}
	if small.settle(c.kind) {
		*d = small
	}
}

// pin allows one value alone, if the domain has it: the default or zero, or else one.
func (d *domain) pin(c *column, toDefault bool) {
	value, known := "1", c.numeric()
	if toDefault {
		if value = "0"; c.Default != "" && c.table.parse(c.Default).Bare().Kind == sqlexpr.Literal {
			value, known = c.table.parse(c.Default).Bare().Text, true
		}
	}
	if c.ordered() && known {
		number := parseOrdered(value)
		if number == nil {
			return
		}
		ticks, _ := c.ticks(number)
		value = strconv.FormatInt(ticks, 10)
	}
	pinned := *d
	if pinned.list(value); known && pinned.settle(c.kind) {
		*d = pinned
	}
}

// formula has a column computed by the arithmetic with which it is compared.
func (s *solver) formula(g goal, sh shape) *column {
	if g.Kind != sqlexpr.Operator || !g.want || !strings.Contains(g.Text, "=") {
		return nil
	}
	for i, side := range g.Args {
		c, formula := s.view(side).column, g.Args[1-i]
		if c == nil || !c.numeric() || c.keyed || s.arithmetic(formula) == "" || slices.ContainsFunc(s.named(formula.Columns()), func(input *column) bool {
			return sh.precedes(c, input) || sh.domains[input.index].formula != nil
		}) {
			continue
		}
		if d := &sh.domains[c.index]; !d.listed && !slices.ContainsFunc(sh.orders, func(o order) bool { return o.first == c || o.second == c }) {
			d.formula = formula
			for _, input := range s.named(formula.Columns()) {
				sh.domains[input.index].notNull = !sh.domains[input.index].onlyNull
			}
			return c
		}
	}
	return nil
}

// arithmetic gives the Polydat of sums and products of numbers, or nothing.
func (t *table) arithmetic(e *sqlexpr.Expr) string {
	switch e = e.Bare(); {
	case e.Kind == sqlexpr.Column && t.byName[e.Text].numeric():
		return t.byName[e.Text].wire
	case e.Kind == sqlexpr.Literal && strings.Trim(e.Text, "0123456789.") == "":
		return e.Text
	case e.Kind == sqlexpr.Call && e.Text == "round":
		return t.arithmetic(e.Args[0])
	case e.Kind == sqlexpr.Operator && slices.Contains([]string{"+", "-", "*", "/"}, e.Text):
		if a, b := t.arithmetic(e.Args[0]), t.arithmetic(e.Args[1]); a != "" && b != "" {
			return "(" + a + " " + e.Text + " " + b + ")"
		}
	}
	return ""
}

// sample gives the values of some wires in the first and the last rows of a program, with nil for None.
func sample(source string, rows int64, wires ...string) ([][]*string, error) {
	program, err := kernel.Compile("input cycle: u64\n" + source)
	if err != nil {
		return nil, err
	}
	state, err := program.NewState()
	if err != nil {
		return nil, err
	}
	values := make([][]*string, min(rows, sampleRows))
	for cycle := range values {
		row := int64(cycle)
		if cycle >= sampleRows/2 {
			row += rows - int64(len(values))
		}
		state.SetInputs(uint64(row))
		values[cycle] = make([]*string, len(wires))
		for i, wire := range wires {
			value, err := state.Pull(wire)
			if err != nil {
				return nil, err
			} else if !value.IsNone() {
				values[cycle][i] = new(value.String())
			}
		}
	}
	return values, nil
}

// prober has the server evaluate conditions on values that it is sent.
type prober struct {
	conn     *pgconn.PgConn
	verdicts map[string]bool
}

// passes reports whether every sample row meets the trial. An error in computing a row, here or there, is a no.
func (p *prober) passes(ctx context.Context, t *table, tr trial, rows int64) (bool, error) {
	test, columns := tr.test(), t.named(tr.Columns())
	if c := tr.computed; c != nil {
		test += fmt.Sprintf(" AND (%s BETWEEN %s AND %s) IS NOT FALSE", sqlexpr.Named(c.Name).SQL, c.spell(c.domain().low), c.spell(c.domain().high))
	}
	var wires, fields []string
	for i, c := range columns {
		value := fmt.Sprintf("r ->> %d", i)
		if c.class == binary {
			value = "decode(" + value + ", 'hex')"
		} else if c.class == array && !c.domain().listed {
			value = "CASE WHEN " + value + " IS NOT NULL THEN array(SELECT json_array_elements_text((" + value + ")::json)) END"
		}
		wires, fields = append(wires, c.wire), append(fields, fmt.Sprintf("(%s)::%s AS %s", value, c.Type.SQL, sqlexpr.Named(c.Name).SQL))
	}
	query := fmt.Sprintf("SELECT bool_and(%s) FROM (SELECT %s FROM json_array_elements($1) r) sample", test, strings.Join(fields, ", "))
	source := t.sourceOf(columns)
	question := fmt.Sprint(query, source, rows)
	verdict, known := p.verdicts[question]
	if known {
		return verdict, nil
	}
	if values, err := sample(source, rows, wires...); err == nil {
		if verdict, err = p.ask(ctx, query, values); err != nil {
			return false, err
		}
	}
	p.verdicts[question] = verdict
	return verdict, nil
}

// mostRows finds, for a failed trial of columns that only count, how many rows pass.
func (p *prober) mostRows(ctx context.Context, t *table, tr trial) (int64, error) {
	if tr.wished(t) || slices.ContainsFunc(t.named(tr.Columns()), func(c *column) bool { return !c.counts || !c.domain().notNull }) {
		return 0, nil
	}
	good, bad := int64(0), t.rows
	for bad-good > 1 {
		middle := good + (bad-good)/2
		if passes, err := p.passes(ctx, t, tr, middle); err != nil {
			return 0, err
		} else if passes {
			good = middle
		} else {
			bad = middle
		}
	}
	return good, nil
}

func (tr trial) wished(t *table) bool { return slices.Contains(t.wishes, tr.Expr) }

func (p *prober) ask(ctx context.Context, query string, values [][]*string) (bool, error) {
	rows, err := json.Marshal(values)
	if err != nil {
		return false, err
	}
	if err := p.conn.Exec(ctx, "BEGIN READ ONLY; SET LOCAL statement_timeout = '10s'; SET LOCAL timezone = UTC").Close(); err != nil {
		return false, err
	}
	result := p.conn.ExecParams(ctx, query, [][]byte{rows}, nil, nil, nil).Read()
	if _, refused := errors.AsType[*pgconn.PgError](result.Err); result.Err != nil && !refused {
		return false, result.Err
	}
	return result.Err == nil && string(result.Rows[0][0]) == "t", p.conn.Exec(ctx, "ROLLBACK").Close()
}

// sourceOf gives the bindings of some columns that are in no foreign key, and of those that they are computed from.
func (t *table) sourceOf(columns []*column) string {
	var source strings.Builder
	for columns, i := slices.Clone(columns), 0; i < len(columns); i++ {
		c := columns[i]
		if slices.Index(columns, c) < i {
			continue
		}
		fmt.Fprintf(&source, "%s := %s\n", c.wire, c.code)
		if columns = append(columns, c.after...); c.domain().formula != nil {
			columns = append(columns, t.named(c.domain().formula.Columns())...)
		}
		if c.same != nil {
			columns = append(columns, c.same)
		}
	}
	return source.String()
}
