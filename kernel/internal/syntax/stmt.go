package syntax

import (
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func (p *parser) statement() Stmt {
	switch {
	case p.tok.is("input") || p.tok.is("cursor") || p.tok.is("over") || p.tok.kind == reserved:
		return p.keywordStatement()
	case p.atUnpack():
		return p.unpack()
	case p.tok.kind != identifier:
		fail(p.unexpected("a statement such as 'name := value'"))
	case p.atModule():
		return p.module()
	}
	return p.binding()
}

func (p *parser) keywordStatement() Stmt {
	switch {
	case p.tok.is("over") || p.nextIs(":="):
		fail(p.pos().Errorf("'%s' is a keyword and cannot be bound", p.tok.text))
	case p.tok.is("for"):
		return p.traversal()
	case p.accept("cursor"):
		return p.cursor()
	case p.accept("tile"):
		return p.tile()
	case p.accept("input"):
		return p.input()
	case p.accept("extern"):
		return p.extern()
	case p.accept("pragma"):
		return &Pragma{p.name()}
	}
	return p.binding()
}

func (p *parser) input() Stmt {
	in, several := &Input{}, p.accept("(")
	for more := true; more; more = several && p.accept(",") {
		s := Slot{Name: p.name(), Type: value.U64}
		if p.accept(":") {
			s.Type = p.typeKeyword()
		}
		in.Slots = append(in.Slots, s)
	}
	if several {
		p.endList(")")
	}
	return in
}

func (p *parser) extern() Stmt {
	e := &Extern{Slot: p.slot()}
	if p.tok.is(":=") {
		fail(p.pos().Errorf("the default of an extern follows '=', not ':='"))
	}
	if p.accept("=") {
		e.Default = p.expr()
	}
	return e
}

func (p *parser) binding() Stmt {
	b := &Binding{}
	for p.modifier(b) {
		p.advance()
	}
	if p.tok.is("(") {
		fail(p.pos().Errorf("an unpacking statement takes no modifier"))
	}
	inNumber := p.tok.offset > 0 && isDigit(p.lex.src[p.tok.offset-1])
	b.Name = p.name()
	if p.tok.is(":") && !b.Shared {
		fail(p.pos().Errorf("only a shared binding declares a type").WithHint("to convert, write 'name := value as type'"))
	}
	if p.accept(":") {
		b.Type = p.typeKeyword()
	}
	if !p.accept(":=") {
		fail(p.notBinding(b.Name, inNumber))
	}
	if p.atPolytile() {
		return p.polytile(b)
	}
	b.Value = p.expr()
	return b
}

// modifier records the current token in b if it is a modifier.
func (p *parser) modifier(b *Binding) bool {
	var flag *bool
	switch p.tok.text {
	case "const":
		flag = &b.Const
	case "shared":
		flag = &b.Shared
	case "volatile":
		flag = &b.Volatile
	default:
		return false
	}
	if *flag {
		fail(p.pos().Errorf("'%s' is repeated", p.tok.text))
	}
	if *flag = true; b.Const && (b.Shared || b.Volatile) {
		fail(p.pos().Errorf("a const cannot also be shared or volatile"))
	}
	return true
}

// notBinding explains a name at the start of a statement that no ":=" follows.
func (p *parser) notBinding(n Name, inNumber bool) *diag.Error {
	switch {
	case inNumber:
		return n.Errorf("unexpected '%.40s' in a number", n.Text).
			WithHint("a number is decimal or 0x hex, without '_'; its suffix is one of K M G T P Ki Mi Gi Ti Pi m u n")
	case p.tok.is("(") || precedence[p.tok.text] > 0:
		return n.Errorf("an expression is not a statement").WithHint("bind it to a name with 'name := ...'")
	case p.tok.kind == identifier && !p.tok.opensLine:
		return p.unexpected("':='").WithHint(diag.Suggest(n.Text, strings.Fields("input extern const shared volatile pragma")))
	case p.tok.opensLine || p.tok.kind == end:
		return n.Errorf("expected ':=' after '%.40s'", n.Text)
	default:
		return p.unexpected("':='")
	}
}

// atUnpack reports whether `(a, b) :=` comes next.
func (p *parser) atUnpack() bool {
	if !p.tok.is("(") {
		return false
	}
	for ahead := p.lex; ahead.next().kind == identifier; {
		if t := ahead.next(); !t.is(",") {
			return t.is(")") && ahead.next().text == ":="
		}
	}
	return false
}

func (p *parser) unpack() Stmt {
	u := &Unpack{}
	for p.accept("(") || p.accept(",") {
		u.Targets = append(u.Targets, p.name())
	}
	p.expect(")")
	p.expect(":=")
	u.Value = p.expr()
	return u
}

// atModule reports whether `(name:` follows the current name.
func (p *parser) atModule() bool {
	ahead := p.lex
	return ahead.next().text == "(" && ahead.next().kind == identifier && ahead.next().text == ":"
}

func (p *parser) module() Stmt {
	p.enter()
	from := p.tok.offset
	m := &Module{Name: p.name()}
	m.Params = p.slots()
	p.expect("->")
	m.Results = p.slots()
	p.expect(":=")
	open := p.pos()
	p.expect("{")
	for !p.tok.is("}") {
		if p.tok.kind == end {
			fail(open.Errorf("unclosed module '%.40s': no '}' ends it", m.Text))
		}
		m.Body = append(m.Body, p.statement())
	}
	m.Size = p.lex.at - from
	p.advance()
	p.leave()
	return m
}

// slots reads a module's parameters or results, between which commas are optional.
func (p *parser) slots() (slots []Slot) {
	p.expect("(")
	for !p.accept(")") {
		slots = append(slots, p.slot())
		p.accept(",")
	}
	return slots
}

func (p *parser) slot() Slot {
	n := p.name()
	if !p.accept(":") {
		fail(p.unexpected("':' and a type"))
	}
	return Slot{Name: n, Type: p.typeKeyword()}
}

func (p *parser) typeKeyword() value.Type {
	if p.tok.kind != identifier {
		fail(p.unexpected("a type"))
	}
	if p.tok.is("decimal") {
		return p.decimalType()
	}
	t, ok := value.ParseType(p.tok.text)
	if !ok {
		fail(unknownType(p.pos(), p.tok.text))
	}
	p.advance()
	return t
}

// decimalType reads decimal(p,s), or decimal(p) for one without a fraction.
func (p *parser) decimalType() value.Type {
	pos := p.pos()
	p.advance()
	var sizes [2]int
	for i, before := range [...]string{"(", ","} {
		if p.accept(before) && p.tok.kind == number && p.tok.value.Type == value.U64 {
			sizes[i] = int(min(p.tok.value.Word, value.MaxPrecision+1))
			p.advance()
		}
	}
	t := value.Decimal(sizes[0], sizes[1])
	if t == value.None || !p.accept(")") {
		fail(pos.Errorf("a decimal has from 1 to %d digits, and no more than those after the point", value.MaxPrecision).
			WithHint("write decimal(12,2) for 12 digits, of which 2 follow the point"))
	}
	return t
}

var (
	retiredTypes = map[string]string{"String": "str", "Str": "str", "Json": "json", "Ext": "ext"}
	foreignTypes = map[string]string{
		"string": "str", "text": "str", "int": "u64", "uint64": "u64", "int64": "i64", "float": "f64", "float64": "f64",
		"double": "f64", "boolean": "bool", "any": "dyn", "numeric": "decimal", "datetime": "timestamp", "timestamptz": "timestamp",
	}
)

func unknownType(pos diag.Pos, word string) *diag.Error {
	if keyword, ok := retiredTypes[word]; ok {
		return pos.Errorf("`%s` is no longer a type keyword; write `%s`", word, keyword)
	}
	hint := diag.Suggest(word, append(value.Keywords(), "decimal"))
	if keyword, ok := foreignTypes[word]; ok {
		hint = "did you mean '" + keyword + "'?"
	}
	return pos.Errorf("unknown type '%.40s'", word).WithHint(hint)
}
