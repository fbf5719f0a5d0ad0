package syntax

import "strings"

// precedence is higher for an operator that binds tighter, and 0 for other tokens.
var precedence = map[string]int{
	"||": 1, "&&": 2, "==": 3, "!=": 3, "<": 4, ">": 4, "<=": 4, ">=": 4, "|": 5, "^": 6, "&": 7, "<<": 8, ">>": 8,
	"+": 9, "-": 9, "*": 10, "/": 10, "%": 10, "**": 11,
}

func (p *parser) wholeExpr() Expr {
	e := p.expr()
	if p.tok.kind != end {
		fail(p.unexpected("an operator or the end of the expression"))
	}
	return e
}

func (p *parser) expr() Expr { return p.operators(p.atom(), 0) }

// nested reads an expression one level down.
func (p *parser) nested() Expr {
	p.enter()
	e := p.expr()
	p.leave()
	return e
}

// operators extends an atom by its casts, and by the operators whose precedence is above floor.
func (p *parser) operators(left Expr, floor int) Expr {
	for p.tok.is("as") && !p.nextIs(":=") {
		pos := p.pos()
		p.advance()
		left = &Cast{Pos: pos, Operand: left, Type: p.typeKeyword()}
	}
	for level := precedence[p.tok.text]; level > floor; level = precedence[p.tok.text] {
		b := &Binary{Pos: p.pos(), Op: p.tok.text, Left: left}
		p.advance()
		if b.Op == "**" {
			p.enter()
			b.Right = p.operators(p.atom(), level-1)
			p.leave()
		} else {
			b.Right = p.operators(p.atom(), level)
		}
		left = b
	}
	return left
}

func (p *parser) atom() Expr {
	pos := p.pos()
	switch {
	case p.tok.kind == number:
		l := &Literal{Pos: pos, Value: p.tok.value, Text: p.tok.text}
		p.advance()
		return l
	case p.tok.kind == quoted:
		return p.stringLiteral()
	case p.tok.is("-") || p.tok.is("!"):
		u := &Unary{Pos: pos, Op: p.tok.text}
		p.advance()
		p.enter()
		u.Operand = p.atom()
		p.leave()
		return u
	case p.accept("("):
		e := p.nested()
		p.expect(")")
		return e
	case p.accept("["):
		return &List{Pos: pos, Items: p.items()}
	case p.tok.is("{") && p.bracedNames:
		return p.bracedName()
	case p.tok.is("for"):
		return &Producer{p.forText()}
	case p.tok.kind != identifier:
		fail(p.unexpected("an expression"))
	case p.tok.opensLine && p.nextIs(":="):
		fail(pos.Errorf("expected an expression before this statement"))
	case p.tok.is("if"):
		return p.conditional()
	}
	return p.nameOrCall()
}

func (p *parser) items() (items []Expr) {
	for more := !p.tok.is("]"); more; more = p.accept(",") {
		items = append(items, p.nested())
	}
	p.endList("]")
	return items
}

func (p *parser) nameOrCall() Expr {
	n := p.name()
	if p.tok.is(".") {
		path := []string{n.Text}
		for p.accept(".") {
			path = append(path, p.name().Text)
		}
		n.Text = strings.Join(path, "__")
	}
	if p.tok.is("(") && !p.atUnpack() {
		return &Call{Name: n, Args: p.args()}
	}
	return &n
}

func (p *parser) args() (args []Arg) {
	p.expect("(")
	for more := !p.tok.is(")"); more; more = p.accept(",") {
		var a Arg
		if p.tok.kind == identifier && p.nextIs(":") {
			a.Label = p.name()
			p.advance()
		}
		a.Value = p.nested()
		args = append(args, a)
	}
	p.endList(")")
	return args
}

// conditional reads either form of if.
func (p *parser) conditional() Expr {
	call := &Call{Name: p.name()}
	var condition Expr
	if p.tok.is("(") {
		if call.Args = p.args(); len(call.Args) != 1 || call.Args[0].Label.Text != "" {
			return call
		}
		// One argument is no call: the parentheses open the condition of a block.
		p.enter()
		condition = p.operators(call.Args[0].Value, 0)
	} else {
		p.enter()
		condition = p.expr()
	}
	if !p.tok.is("{") {
		fail(p.unexpected("'{'").WithHint("write 'if c { a } else { b }' or 'if(c, a, b)'"))
	}
	call.Args = []Arg{{Value: condition}, {Value: p.branch()}, {}}
	if !p.accept("else") {
		fail(call.Errorf("'if' needs an 'else': it always gives a value"))
	}
	if p.tok.is("if") {
		call.Args[2].Value = p.conditional()
	} else {
		call.Args[2].Value = p.branch()
	}
	p.leave()
	return call
}

func (p *parser) branch() Expr {
	p.expect("{")
	e := p.expr()
	p.expect("}")
	return e
}
