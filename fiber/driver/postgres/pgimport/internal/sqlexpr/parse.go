package sqlexpr

import (
	"slices"
	"strings"

	"github.com/pdrun/pdrun/scopetree/workload/sqllex"
)

// Resolver gives the meaning of a name, whose parts are joined by dots, or nil for a [Variable].
type Resolver func(name string) *Expr

// Parse gives the tree of the tokens. What it cannot read is an [Unknown] whose Args are the columns in it.
func Parse(tokens []sqllex.Token, resolve Resolver) *Expr {
	const roomy, growth = 64 << 10, 64
	p := parser{tokens: tokens, resolve: resolve, most: roomy}
	for _, t := range tokens {
		p.most += growth * len(t.Text)
	}
	if e := p.expr(0); !p.failed && p.at == len(tokens) {
		return e
	}
	return p.unknown(tokens)
}

type parser struct {
	tokens  []sqllex.Token
	at      int
	failed  bool
	resolve Resolver
	// most is the longest SQL that a node may have.
	most int
}

// How tightly operators bind.
const (
	bindsOr = iota + 1
	bindsAnd
	bindsNot
	bindsIs
	bindsComparison
	bindsOther
	bindsSum
	bindsProduct
	bindsCast
)

func (p *parser) peek() sqllex.Token {
	if p.failed || p.at >= len(p.tokens) {
		return sqllex.Token{Kind: sqllex.Blank}
	}
	return p.tokens[p.at]
}

func (p *parser) take(texts ...string) bool {
	found := Is(p.peek(), texts...)
	if found {
		p.at++
	}
	return found
}

func (p *parser) expect(text string) { p.failed = !p.take(text) }

func (p *parser) unknown(tokens []sqllex.Token) *Expr {
	e, texts := &Expr{}, make([]string, len(tokens))
	for i, t := range tokens {
		texts[i] = t.Text
		isName := t.Kind == sqllex.Word || t.Kind == sqllex.Name
		if named := p.resolve(t.Value); isName && named != nil && (i == 0 || !Is(tokens[i-1], "::", ".")) {
			e.Args, texts[i] = append(e.Args, named), named.SQL
		}
	}
	e.SQL = "(" + strings.ReplaceAll(strings.Join(texts, " "), " . ", ".") + ")"
	return e
}

func binding(t sqllex.Token) int {
	switch {
	case Is(t, "or"):
		return bindsOr
	case Is(t, "and"):
		return bindsAnd
	case Is(t, "is", "isnull", "notnull"):
		return bindsIs
	case Is(t, "=", "<>", "!=", "<", "<=", ">", ">=", "in", "not", "between", "like"):
		return bindsComparison
	case Is(t, "+", "-"):
		return bindsSum
	case Is(t, "*", "/", "%"):
		return bindsProduct
	case Is(t, "::", "collate"):
		return bindsCast
	case t.Kind == sqllex.Symbol && strings.ContainsAny(t.Text, operatorBytes):
		return bindsOther
	}
	return 0
}

func (p *parser) expr(above int) *Expr {
	e := p.bounded(p.operand())
	for binding(p.peek()) > above {
		t := p.peek()
		p.at++
		e = p.bounded(p.infix(e, t.Value, binding(t)))
	}
	return e
}

// bounded gives up on a tree that has outgrown its text. Lists, BETWEEN, CASE, COALESCE and IS DISTINCT FROM repeat an
// operand, so each that is nested in another multiplies the size.
func (p *parser) bounded(e *Expr) *Expr {
	if len(e.SQL) > p.most {
		p.failed = true
		return &Expr{Kind: Null, SQL: "NULL"}
	}
	return e
}

func (p *parser) infix(left *Expr, op string, binds int) *Expr {
	switch op {
	case "or":
		return Join(Or, left, p.expr(binds))
	case "and":
		return Join(And, left, p.expr(binds))
	case "isnull":
		return Test(IsNull, left)
	case "notnull":
		return Test(Not, Test(IsNull, left))
	case "is":
		return p.is(left)
	case "not":
		op = p.peek().Value
		p.failed = !p.take("in", "between", "like")
		return Test(Not, p.infix(left, op, binds))
	case "in":
		return p.quantified(left, "=", Or)
	case "between":
		low := p.expr(binds)
		p.expect("and")
		return Join(And, Apply(">=", left, low), Apply("<=", left, p.expr(binds)))
	case "collate":
		p.name()
		return left
	case "::":
		name := p.typeName()
		return &Expr{Kind: Cast, Text: name, Args: []*Expr{left}, SQL: "(" + left.SQL + "::" + name + ")"}
	case "like":
		op = "~~"
	case "!=":
		op = "<>"
	}
	if p.take("any", "some") {
		return p.quantified(left, op, Or)
	} else if p.take("all") {
		return p.quantified(left, op, And)
	}
	return Apply(op, left, p.expr(binds))
}

func (p *parser) is(left *Expr) *Expr {
	switch {
	case p.take("not"):
		return Test(Not, p.is(left))
	case p.take("null", "unknown"):
		return Test(IsNull, left)
	case p.take("true"):
		return Test(IsTrue, left)
	case p.take("false"):
		return Test(IsTrue, Test(Not, left))
	}
	p.expect("distinct")
	p.expect("from")
	right := p.expr(bindsIs)
	return Join(Or, Test(IsTrue, Apply("<>", left, right)), Apply("<>", Test(IsNull, left), Test(IsNull, right)))
}

// quantified reads the list after IN, ANY or ALL.
func (p *parser) quantified(left *Expr, op string, join Kind) *Expr {
	afterIn := !p.failed && Is(p.tokens[p.at-1], "in")
	list := p.operand()
	items := []*Expr{list}
	switch bare := list.Bare(); {
	case bare.Kind == Array || bare.Kind == Call && bare.Text == "row":
		items = slices.Clone(bare.Args)
	case afterIn:
	case bare.Kind == Literal && len(bare.Text) > 2 && !strings.ContainsAny(bare.Text, `"\`):
		items = nil
		for item := range strings.SplitSeq(strings.Trim(bare.Text, "{}"), ",") {
			items = append(items, Value(item))
		}
	default:
		word := map[Kind]string{Or: " ANY (", And: " ALL ("}[join]
		return &Expr{Args: []*Expr{left, list}, SQL: "(" + left.SQL + " " + op + word + list.SQL + "))"}
	}
	for i, item := range items {
		items[i] = Apply(op, left, item)
	}
	return Join(join, items...)
}

// name reads a name with dots, and gives its meaning and its SQL.
func (p *parser) name() (value, sql string) {
	for {
		t := p.peek()
		if t.Kind != sqllex.Word && t.Kind != sqllex.Name {
			p.failed = true
			return value, sql
		}
		p.at++
		if value, sql = value+t.Value, sql+t.Text; !p.take(".") {
			return value, sql
		}
		value, sql = value+".", sql+"."
	}
}

func (p *parser) typeName() string {
	_, sql := p.name()
	for {
		t := p.peek()
		switch {
		case p.take("varying", "precision", "with", "without", "time", "zone"):
			sql += " " + t.Text
		case p.take("("):
			sql += "(" + joinSQL(p.list(")")) + ")"
		case p.take("["):
			p.expect("]")
			sql += "[]"
		default:
			return sql
		}
	}
}

func (p *parser) list(closer string) []*Expr {
	var items []*Expr
	for !p.failed && !p.take(closer) {
		if len(items) > 0 {
			p.expect(",")
		}
		p.take("variadic")
		items = append(items, p.expr(0))
	}
	return items
}

func joinSQL(items []*Expr) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = item.SQL
	}
	return strings.Join(texts, ", ")
}

// enclosed takes the tokens up to the parenthesis that closes the one just read.
func (p *parser) enclosed() []sqllex.Token {
	from := p.at
	for depth := 1; p.at < len(p.tokens); p.at++ {
		if t := p.tokens[p.at]; Is(t, "(") {
			depth++
		} else if Is(t, ")") {
			if depth--; depth == 0 {
				p.at++
				return p.tokens[from : p.at-1]
			}
		}
	}
	p.failed = true
	return nil
}

// arguments parses what stands in parentheses by itself, so that what cannot be read there spoils nothing around it.
func (p *parser) arguments() (args []*Expr, ok bool) {
	first, from := p.peek(), p.at
	inner := p.enclosed()
	if Is(first, "select", "with") {
		query := &Expr{Kind: Query, Text: " ", SQL: "NULL", Tokens: inner}
		for _, t := range inner {
			query.Text += t.Value + " "
		}
		return []*Expr{query}, true
	}
	sub := parser{tokens: p.tokens[from:p.at], resolve: p.resolve, most: p.most}
	args = sub.list(")")
	return args, !sub.failed
}

func (p *parser) operand() *Expr {
	t, from := p.peek(), p.at
	switch {
	case p.take("not"):
		return Test(Not, p.expr(bindsNot))
	case p.take("-"):
		return Apply("-", &Expr{Kind: Literal, Text: "0", SQL: "0"}, p.expr(bindsProduct))
	case p.take("true", "false"):
		return &Expr{Kind: Literal, Text: t.Value, SQL: t.Value}
	case p.take("null"):
		return &Expr{Kind: Null, SQL: "NULL"}
	case p.take("current_date", "current_timestamp", "localtimestamp"):
		return &Expr{Kind: Call, Text: "now", SQL: t.Text}
	case p.take("case"):
		return p.cases()
	case p.take("array"):
		p.expect("[")
		items := p.list("]")
		return &Expr{Kind: Array, Args: items, SQL: "ARRAY[" + joinSQL(items) + "]"}
	case p.take("("):
		args, ok := p.arguments()
		if !ok {
			return p.unknown(p.tokens[from:p.at])
		} else if len(args) == 1 {
			return args[0]
		}
		return &Expr{Kind: Call, Text: "row", Args: args, SQL: "ROW(" + joinSQL(args) + ")"}
	case t.Kind == sqllex.String:
		p.at++
		return Value(t.Value)
	case t.Kind == sqllex.Word && t.Text[0] >= '0' && t.Text[0] <= '9':
		number, _ := p.name()
		return &Expr{Kind: Literal, Text: number, SQL: number}
	}
	name, sql := p.name()
	if p.take("(") {
		return p.call(name[strings.LastIndex(name, ".")+1:], sql, from)
	} else if e := p.resolve(name); e != nil {
		return e
	}
	return &Expr{Kind: Variable, Text: name, SQL: sql}
}

func (p *parser) call(name, sql string, from int) *Expr {
	open := p.at
	if name == "trim" && p.take("both") && p.take("from") {
		name, sql = "btrim", "btrim"
	} else {
		p.at = open
	}
	args, ok := p.arguments()
	if !ok {
		return p.unknown(p.tokens[from:p.at])
	}
	if name == "coalesce" && len(args) > 0 {
		e := args[len(args)-1]
		for _, a := range slices.Backward(args[:len(args)-1]) {
			e = Choose(Test(Not, Test(IsNull, a)), a, e)
		}
		return e
	}
	return &Expr{Kind: Call, Text: name, Args: args, SQL: sql + "(" + joinSQL(args) + ")"}
}

func (p *parser) cases() *Expr {
	var subject *Expr
	if !Is(p.peek(), "when") {
		subject = p.expr(0)
	}
	var arms [][2]*Expr
	for p.take("when") {
		condition := p.expr(0)
		if subject != nil {
			condition = Apply("=", subject, condition)
		}
		p.expect("then")
		arms = append(arms, [2]*Expr{condition, p.expr(0)})
	}
	e := &Expr{Kind: Null, SQL: "NULL"}
	if p.take("else") {
		e = p.expr(0)
	}
	p.expect("end")
	for _, arm := range slices.Backward(arms) {
		e = Choose(arm[0], arm[1], e)
	}
	return e
}
