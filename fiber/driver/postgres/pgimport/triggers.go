package pgimport

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/pdrun/pdrun/fiber/driver/postgres/catalog"
	"github.com/pdrun/pdrun/fiber/driver/postgres/pgimport/internal/sqlexpr"
	"github.com/pdrun/pdrun/scopetree/workload/sqllex"
)

// readTriggers finds in each trigger's PL/pgSQL the conditions under which it raises an error, which become rules, and the
// tables into which it inserts.
func (s *schema) readTriggers() {
	byName := map[string][]*table{}
	for _, t := range s.tables {
		byName[t.Name] = append(byName[t.Name], t)
	}
	for _, t := range s.tables {
		for _, trigger := range t.Triggers {
			t.readTrigger(trigger, byName)
		}
	}
}

func (t *table) readTrigger(trigger catalog.Trigger, byName map[string][]*table) {
	tokens, risky := tokensOf(trigger), false
	t.walk(tokens, func(at int, path *sqlexpr.Expr) {
		avoided := sqlexpr.Test(sqlexpr.Not, sqlexpr.Test(sqlexpr.IsTrue, path))
		switch tokens[at].Value {
		case "raise":
			risky = true
			t.agree(path, trigger.Name)
			t.require(avoided, "its trigger %s may refuse the rows", trigger.Name)
		case "insert":
			for i := at; i+2 < len(tokens) && !sqlexpr.Is(tokens[i], ";"); i++ {
				if c := t.byName[tokens[i+2].Value]; c != nil && sqlexpr.Is(tokens[i], "new") {
					c.copied = true
				}
			}
			name, rest := insertTarget(tokens[at:])
			for _, target := range byName[name] {
				if risky = target.insertedBy(t, trigger.Name) || risky; target.refersByConstant(rest) {
					t.require(avoided, "its trigger %s needs certain rows in other tables", trigger.Name)
				}
			}
		default: // A column that the trigger empties may be one that a check needs.
			if len(t.Checks) > 0 && !path.Has(sqlexpr.Variable, sqlexpr.Query, sqlexpr.Unknown) {
				t.wishes = append(t.wishes, avoided)
			}
		}
	})
	if risky {
		t.watch(tokens, byName)
	}
	for _, source := range trigger.Called {
		tokens := sqlexpr.Tokens(source)
		for at := range len(tokens) - 2 {
			if sqlexpr.Is(tokens[at], "insert") {
				name, _ := insertTarget(tokens[at:])
				for _, target := range byName[name] {
					target.insertedBy(t, trigger.Name)
				}
			}
		}
	}
}

// tokensOf scans a trigger's source, with its arguments in place of TG_ARGV[n].
func tokensOf(trigger catalog.Trigger) []sqllex.Token {
	tokens := sqlexpr.Tokens(trigger.Source)
	for i := 0; i+3 < len(tokens); i++ {
		if n, err := strconv.Atoi(tokens[i+2].Text); err == nil && sqlexpr.Is(tokens[i], "tg_argv") && n < len(trigger.Arguments) {
			tokens = slices.Replace(tokens, i, i+4, sqlexpr.Tokens(sqlexpr.Value(trigger.Arguments[n]).SQL)...)
		}
	}
	return tokens
}

// insertTarget gives the table's own name after INSERT INTO, and the tokens after that.
func insertTarget(tokens []sqllex.Token) (string, []sqllex.Token) {
	at := 2
	for at+2 < len(tokens) && sqlexpr.Is(tokens[at+1], ".") {
		at += 2
	}
	return tokens[at].Value, tokens[at+1:]
}

// walk calls visit at each RAISE of an error, each INSERT and each NEW.column := NULL, with the condition of getting there.
func (t *table) walk(tokens []sqllex.Token, visit func(at int, path *sqlexpr.Expr)) {
	// A block is an open IF: passed is the condition of getting to its latest test, and returned holds that the branches
	// which have returned were not taken.
	type block struct{ passed, test, returned *sqlexpr.Expr }
	always := sqlexpr.Join(sqlexpr.And)
	not := func(e *sqlexpr.Expr) *sqlexpr.Expr { return sqlexpr.Test(sqlexpr.Not, sqlexpr.Test(sqlexpr.IsTrue, e)) }
	blocks, cases := []block{{always, always, always}}, 0
	variables := map[string]*sqlexpr.Expr{}
	resolve := func(name string) *sqlexpr.Expr { return cmp.Or(variables[name], t.resolveInTrigger(name)) }
	path := func() *sqlexpr.Expr {
		path := always
		for _, b := range blocks {
			path = sqlexpr.Join(sqlexpr.And, path, b.passed, b.test, b.returned)
		}
		return path
	}
	for i := 0; i+2 < len(tokens); i++ {
		token, top := tokens[i], &blocks[len(blocks)-1]
		switch {
		case sqlexpr.Is(token, "end") && sqlexpr.Is(tokens[i+1], "if"):
			i, blocks = i+1, blocks[:max(1, len(blocks)-1)]
		case sqlexpr.Is(token, "select", "perform") && i > 0 && sqlexpr.Is(tokens[i-1], ";", "begin", "then", "else"):
			end := slices.IndexFunc(tokens[i:], func(t sqllex.Token) bool { return sqlexpr.Is(t, ";") })
			name, query := variableOf(tokens[i:])
			if query != nil {
				variables[name] = query
			}
			query = &sqlexpr.Expr{Kind: sqlexpr.Query, Tokens: tokens[i : i+max(end, 1)]}
			variables["found"] = &sqlexpr.Expr{Kind: sqlexpr.Call, Text: "exists", Args: []*sqlexpr.Expr{query}, SQL: "found"}
		case sqlexpr.Is(token, "case"):
			cases++
		case sqlexpr.Is(token, "end") && cases > 0:
			if cases--; sqlexpr.Is(tokens[i+1], "case") {
				i++
			}
		case sqlexpr.Is(token, "if", "elsif", "elseif") && i > 0 && sqlexpr.Is(tokens[i-1], ";", "begin", "then", "else", "loop"):
			length := slices.IndexFunc(tokens[i:], func(t sqllex.Token) bool { return sqlexpr.Is(t, "then") })
			if length < 0 {
				return
			}
			test := sqlexpr.Test(sqlexpr.IsTrue, sqlexpr.Parse(tokens[i+1:i+length], resolve))
			if i += length; sqlexpr.Is(token, "if") {
				blocks = append(blocks, block{always, test, always})
			} else {
				*top = block{sqlexpr.Join(sqlexpr.And, top.passed, not(top.test)), test, always}
			}
		case sqlexpr.Is(token, "else") && cases == 0:
			*top = block{sqlexpr.Join(sqlexpr.And, top.passed, not(top.test)), always, always}
		case sqlexpr.Is(token, "return") && len(blocks) > 1:
			outer := &blocks[len(blocks)-2]
			outer.returned = sqlexpr.Join(sqlexpr.And, outer.returned, not(sqlexpr.Join(sqlexpr.And, top.passed, top.test)))
		case sqlexpr.Is(token, "new") && i+4 < len(tokens) && sqlexpr.Is(tokens[i+3], ":=", "=") && sqlexpr.Is(tokens[i+4], "null"):
			visit(i, path())
		case sqlexpr.Is(token, "exception") && sqlexpr.Is(tokens[i+1], "when"):
			return // A handler raises only what has already gone wrong.
		case sqlexpr.Is(token, "raise") && !sqlexpr.Is(tokens[i+1], "debug", "log", "info", "notice", "warning"),
			sqlexpr.Is(token, "insert") && sqlexpr.Is(tokens[i+1], "into"):
			// An ELSE of a CASE is not followed, and is taken to be for what does not happen.
			if cases == 0 || sqlexpr.Is(token, "insert") {
				visit(i, path())
			}
		}
	}
}

func (t *table) resolveInTrigger(name string) *sqlexpr.Expr {
	if field, ok := strings.CutPrefix(name, "new."); ok {
		return t.resolve(field)
	} else if strings.HasPrefix(name, "old.") {
		return &sqlexpr.Expr{Kind: sqlexpr.Null, SQL: "NULL"}
	} else if value, ok := map[string]string{"tg_op": "INSERT", "tg_table_name": t.Name, "tg_level": "ROW"}[name]; ok {
		return sqlexpr.Value(value)
	}
	return nil
}

// watch marks the tables and the columns that a trigger which can fail mentions.
func (t *table) watch(tokens []sqllex.Token, byName map[string][]*table) {
	tables, words := []*table{t}, map[string]bool{}
	for i, token := range tokens {
		if words[token.Value] = true; i > 0 && sqlexpr.Is(tokens[i-1], "from", "join", ".") {
			tables = append(tables, byName[token.Value]...)
		}
	}
	for _, t := range tables {
		t.guarded = t.guarded || len(tables) > 1
		for _, c := range t.columns {
			c.watched = c.watched || words[c.Name]
		}
	}
}

// insertedBy leaves a table to a trigger if their rows could have the same key, which is so when it holds only references.
func (t *table) insertedBy(source *table, trigger string) (left bool) {
	t.triggered = t.triggered || t != source
	for _, k := range t.keys {
		if t != source && len(k.columns) > 0 && !slices.ContainsFunc(k.columns, func(c *column) bool { return !c.foreign && !c.whole.listed }) {
			t.refused = "the trigger " + trigger + " of " + source.Name + " inserts its rows"
			left = true
		}
	}
	return left
}

// refersByConstant reports whether the tokens start with (columns) VALUES (values), and give a constant for a foreign key.
func (t *table) refersByConstant(tokens []sqllex.Token) bool {
	values := slices.IndexFunc(tokens, func(t sqllex.Token) bool { return sqlexpr.Is(t, "values", ";") })
	end := slices.IndexFunc(tokens, func(t sqllex.Token) bool { return sqlexpr.Is(t, ";", "returning", "on") })
	if values < 0 || values >= end {
		return false
	}
	names, given := sqlexpr.Parse(tokens[:values], t.resolve), sqlexpr.Parse(tokens[values+1:end], func(string) *sqlexpr.Expr { return nil })
	for i, name := range names.Args {
		if i < len(given.Args) && name.Kind == sqlexpr.Column && t.byName[name.Text].foreign && given.Args[i].Bare().Kind == sqlexpr.Literal {
			return true
		}
	}
	return false
}
