package comprehension

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// source is what follows "in".
type source struct {
	text       string
	typ        value.Type
	continuous bool
	// constant says that open needs no run.
	constant bool
	open     func(r *run) (sequence, error)
}

// source compiles a source, and evaluates it if it is constant.
func (c *compiler) source(f syntax.Fragment) source {
	varying := c.varying
	s := c.sourceForm(f)
	if s.text == "" {
		s.text = f.Text
	}
	if s.constant = c.varying == varying; !s.constant {
		return s
	}
	values, err := s.open(&run{})
	if err != nil {
		c.fail(f.Errorf("%s: %w", f.Text, err))
	}
	if s.typ == value.Dyn && values.rule == nil {
		s.typ = value.None
		for _, v := range values.list {
			s.typ = c.unify(f, s.typ, typeOf(v))
		}
	}
	if spelled(f.Text) && values.size > 0 {
		s.text = listText(values.list, s.text)
	}
	s.open = func(*run) (sequence, error) { return values, nil }
	return s
}

// spelled reports whether a source is a string of tokens that reads no wire.
func spelled(s string) bool {
	return s[0] == '"' && syntax.ClosingQuote(s, 0) == len(s)-1 && !strings.Contains(s, "{")
}

// listText is the normal form of literals: bare where they read back the same, and else as written.
func listText(values []value.Value, written string) string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = literalText(v)
		switch {
		case v.Type != value.Str:
		case !isWord(v.Span, "-.:/%") || strings.Contains(v.Span, "{") || token(v.Span) != v || scaled.MatchString(v.Span):
			return written
		case len(values) == 1:
			return "[" + strconv.Quote(v.Span) + "]"
		}
	}
	return strings.Join(texts, ", ")
}

func (c *compiler) sourceForm(f syntax.Fragment) source {
	if f.Text == "" {
		c.fail(f.Errorf("expected a source, such as 1..4 or a, b"))
	}
	if find(f.Text, ",") >= 0 {
		items := commas(f, nil)
		words := slices.ContainsFunc(items, func(item syntax.Fragment) bool {
			return !isNumber(token(item.Text).Type) && !scaled.MatchString(item.Text)
		})
		return c.list(f, items, !words)
	}
	if inner, ok := enclosed(f, '['); ok {
		return c.list(f, commas(inner, nil), true)
	}
	if s, ok := c.measure(f); ok {
		return s
	}
	if find(f.Text, "..") >= 0 {
		return c.span(f)
	}
	if name, args, ok := called(f); ok {
		if s, ok := c.generator(f, name, args); ok {
			return s
		}
	}
	if wire, ok := strings.CutSuffix(f.Text, ".partitions"); ok && (syntax.IsName(wire) || isReference(wire)) {
		return c.partitionsOf(cut(f, 0, len(wire)))
	}
	_, quoted := enclosed(f, '\'')
	if quoted || isTemplate(f.Text) || token(f.Text).Type != value.Str {
		return c.list(f, []syntax.Fragment{f}, false)
	}
	if c.isProse(f) {
		return spread(constant(value.OfStr(f.Text)), false)
	}
	return spread(c.operand(f), false)
}

// isProse reports whether a source is bare words, such as `a b` or `read-heavy`, that make no expression of wires.
func (c *compiler) isProse(f syntax.Fragment) bool {
	if !isWord(f.Text, blanks+";-.:/") || strings.Contains(f.Text, "{") || strings.Contains(f.Text, " in ") {
		return false
	}
	x, err := f.Expr()
	if err != nil {
		return true
	}
	return isWord(f.Text, "-") && strings.Contains(f.Text, "-") && slices.ContainsFunc(syntax.Names(x), func(n *syntax.Name) bool {
		_, _, bound := c.scope.Wire(*n)
		return !bound && c.element(n.Text) < 0
	})
}

// isTemplate reports whether s is a bare word with placeholders, such as pre_{outer}.
func isTemplate(s string) bool {
	if !isWord(s, "-.:/") || !strings.Contains(s, "{") || isReference(s) {
		return false
	}
	for i := range unnested(s) { // {n}-1 and {a}/{b} are arithmetic.
		if s[i] != '{' && strings.IndexByte("0123456789-/", s[i]) < 0 {
			return true
		}
	}
	return find(s, "-") < 0 && find(s, "/") < 0
}

// partitionsOf is P.partitions: the partitions of a spec, or of a list that is made already.
func (c *compiler) partitionsOf(f syntax.Fragment) source {
	x := c.operand(f)
	if x.typ != value.Ext && x.typ != value.None {
		e := c.expression(f)
		name := syntax.Name{Pos: f.Pos, Text: "partitions"}
		x = c.computed(e, &syntax.Call{Name: name, Args: []syntax.Arg{{Value: e.tree}}})
	}
	return spread(x, false)
}

// spread opens a value one level. If strict, the value must have items.
func spread(x operand, strict bool) source {
	return source{typ: openedType(x.typ), open: func(r *run) (sequence, error) {
		v, err := x.get(r)
		if err != nil {
			return sequence{}, err
		}
		s, many, err := opened(v)
		if strict && !many {
			return s, fmt.Errorf("'...' needs a list, but found the %s %s", v.Type, v)
		}
		return s, err
	}}
}

func once(x operand) source {
	return source{typ: x.typ, open: func(r *run) (sequence, error) {
		v, err := x.get(r)
		if err != nil || v.IsNone() {
			return sequence{}, err
		}
		return listOf(v), nil
	}}
}

// list compiles items. A bare word is a wire between brackets, and a string without them.
func (c *compiler) list(f syntax.Fragment, items []syntax.Fragment, bracketed bool) source {
	var s source
	var literals []value.Value
	parts := make([]source, len(items))
	for i, item := range items {
		if v, ok := c.literal(item, bracketed); ok {
			literals = append(literals, v)
			parts[i] = once(constant(v))
			parts[i].typ = typeOf(v)
		} else {
			parts[i] = c.item(item)
		}
		s.typ = c.unify(f, s.typ, parts[i].typ)
	}
	if len(literals) == len(items) {
		s.text = listText(literals, f.Text)
		s.open = func(*run) (sequence, error) { return listOf(literals...), nil }
		return s
	}
	s.open = func(r *run) (sequence, error) {
		all, err := openAll(r, parts)
		if err != nil {
			return sequence{}, err
		}
		joined, err := concat(all)
		if err != nil {
			return sequence{}, err
		}
		values, err := joined.values()
		return listOf(slices.Clip(values)...), err
	}
	return s
}

func (c *compiler) literal(f syntax.Fragment, bracketed bool) (value.Value, bool) {
	v := token(f.Text)
	switch {
	case f.Text == "":
		c.fail(f.Errorf("expected a value before the comma"))
	case v.Type != value.Str:
		return v, true
	case strings.Contains(f.Text, "{"):
		return v, false
	case f.Text[0] == '"' || f.Text[0] == '\'':
		if l, ok := c.expression(f).tree.(*syntax.Literal); ok {
			return l.Value, true
		}
	case !bracketed && find(f.Text, "..") > 0 && token(f.Text[:find(f.Text, "..")]).Type != value.Str:
		c.fail(f.Errorf("a list takes no range").WithHint("join them with concat(1..4, 7..9)"))
	case !bracketed && strings.Contains(f.Text, " in "):
		c.fail(f.Errorf("expected a comma before the next clause"))
	}
	return v, !bracketed && !strings.ContainsAny(f.Text, `("'`)
}

func (c *compiler) item(f syntax.Fragment) source {
	for _, dots := range []string{"...", "…"} {
		if rest, ok := strings.CutSuffix(f.Text, dots); ok {
			return spread(c.operand(cut(f, 0, len(rest))), true)
		}
	}
	if isTemplate(f.Text) {
		return once(c.template(f))
	}
	return once(c.operand(f))
}

func openAll(r *run, sources []source) ([]sequence, error) {
	all := make([]sequence, len(sources))
	for i, s := range sources {
		var err error
		if all[i], err = s.open(r); err != nil {
			return nil, err
		}
	}
	return all, nil
}
