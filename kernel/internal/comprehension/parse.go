package comprehension

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/comprehension/order"
	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/lambda"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

const (
	maxDepth = 64
	// maxParts bounds a comprehension with its producers written out, which unions of unions could double at each step.
	maxParts = 10_000
)

var clauseHead = regexp.MustCompile(`^\s*(?:(\w+)\s+|\(([\w\s,]*)\)\s*)in\b`)

type compiler struct {
	scope Scope
	reads []string
	// keySuffix makes a name into a key of reads.
	keySuffix string
	traits    fn.Traits
	// elements are those that the text at hand may read, and sources are theirs where known.
	elements []lambda.Param
	sources  []source
	// varying counts the reads of what only a run knows, and elementReads those of elements.
	varying, elementReads int
}

// abandoned is the panic that ends a compile whose error is reported.
type abandoned struct{}

func (c *compiler) fail(err *diag.Error) {
	c.scope.Fail(err)
	panic(abandoned{})
}

func (c *compiler) read(key string) {
	if c.varying++; !slices.Contains(c.reads, key) {
		c.reads = append(c.reads, key)
	}
}

func (c *compiler) comprehension(f syntax.Fragment) *node {
	c.balance(f)
	f, ordering, ordered := keyword(after(f, 0), "order")
	f, predicate, filtered := keyword(f, "where")
	c.elements, c.sources = nil, nil
	var n *node
	if members, ok := enclosed(f, '['); ok {
		n = c.union(members)
	} else if syntax.IsName(f.Text) {
		n = c.producer(f)
	} else {
		n = c.product(f)
	}
	if filtered {
		c.elements = n.elements
		n = n.wrap(" where " + predicate.Text)
		n.kind, n.keep = filter, c.predicate(predicate)
	}
	if ordered {
		n = c.order(n, ordering)
	}
	if n.parts > maxParts {
		c.fail(f.Errorf("with its producers written out, the comprehension passes the limit of %d parts", maxParts))
	}
	return n
}

func (c *compiler) producer(f syntax.Fragment) *node {
	p := c.scope.Producer(f.Text)
	if p == nil {
		c.fail(f.Errorf("no producer is named '%s'", f.Text).WithHint("declare one with 'name := for ...', or write a clause such as 'k in 1..4'"))
	}
	for _, key := range p.Reads {
		c.read(key)
	}
	c.traits |= p.Traits
	return p.root
}

func (c *compiler) union(f syntax.Fragment) *node {
	members := unionMembers(f)
	if members == nil {
		c.fail(f.Errorf("expected 'for': a union is written [for k in 1..4, for k in 7,8]"))
	}
	n := &node{kind: union}
	texts := make([]string, len(members))
	for i, text := range members {
		m := c.comprehension(text)
		if i == 0 {
			n.elements = slices.Clone(m.elements)
		}
		if !slices.EqualFunc(n.elements, m.elements, func(a, b lambda.Param) bool { return a.Name == b.Name }) {
			c.fail(text.Errorf("the members of a union need the same names in the same order"))
		}
		if m.continuous {
			c.fail(text.Errorf("a union takes no continuous source"))
		}
		for j, e := range m.elements {
			n.elements[j].Type = c.unify(text, n.elements[j].Type, e.Type)
		}
		n.members, texts[i] = append(n.members, m), "for "+m.text
		if n.parts += m.parts + 1; n.parts > maxParts {
			break
		}
	}
	c.sources = nil
	n.text = "[ " + strings.Join(texts, ", ") + " ]"
	return n
}

func (c *compiler) product(f syntax.Fragment) *node {
	n := &node{kind: product}
	varying, elementReads := c.varying, c.elementReads
	var texts []string
	for _, part := range commas(f, clauseHead.MatchString) {
		cl := c.clause(part)
		n.clauses, texts = append(n.clauses, cl), append(texts, cl.text)
		n.continuous = n.continuous || cl.sources[0].continuous
		if n.parts += len(cl.sources); n.parts > maxParts {
			return n
		}
	}
	if len(texts) == 0 {
		c.fail(f.Errorf("expected a clause such as 'k in 1..4'"))
	}
	n.text, n.elements, n.dependent = strings.Join(texts, ", "), c.elements, c.elementReads > elementReads
	if n.dependent && n.continuous {
		c.fail(f.Errorf("a dependent product takes no continuous source"))
	}
	if c.varying == varying {
		axes, err := n.axes(context.Background(), &run{})
		if err == nil && !n.continuous {
			_, err = count(axes)
		}
		if err != nil {
			c.fail(f.Errorf("%w", err))
		}
		n.fixed = axes
	}
	return n
}

func (c *compiler) clause(f syntax.Fragment) *clause {
	head := clauseHead.FindStringSubmatch(f.Text)
	if head == nil {
		c.fail(f.Errorf("expected a clause such as 'k in 1..4', found '%s'", f.Text))
	}
	cl := &clause{slot: len(c.elements)}
	names, rest := strings.Split(head[1]+head[2], ","), after(f, len(head[0]))
	parts := []syntax.Fragment{rest}
	zipped := head[1] == ""
	if zipped {
		var ok bool
		if cl.zip, parts, ok = called(rest); !ok || !slices.Contains([]string{"", zipTruncate, zipCycle}, cl.zip) {
			c.fail(rest.Errorf("expected sources in parentheses, alone or after %s or %s", zipTruncate, zipCycle))
		}
		if len(parts) != len(names) || len(names) < 2 {
			c.fail(f.Errorf("a zip needs two or more names and a source for each; it has %d and %d", len(names), len(parts)))
		}
	}
	texts := make([]string, len(parts))
	for i, part := range parts {
		s := c.source(part)
		if zipped && s.continuous {
			c.fail(part.Errorf("a zip takes no continuous source"))
		}
		if s.typ == value.None {
			s.typ = value.U64
		}
		if texts[i] = s.text; zipped && find(s.text, ",") >= 0 {
			texts[i] = part.Text
		}
		cl.sources = append(cl.sources, s)
	}
	for i, s := range cl.sources {
		if names[i] = strings.TrimSpace(names[i]); !syntax.IsName(names[i]) {
			c.fail(f.Errorf("'%s' cannot name an element", names[i]))
		}
		if c.element(names[i]) >= 0 {
			c.fail(f.Errorf("the element '%s' is named twice", names[i]))
		}
		c.elements, c.sources = append(c.elements, lambda.Param{Name: names[i], Type: s.typ}), append(c.sources, s)
	}
	if cl.text = names[0] + " in " + texts[0]; zipped {
		cl.text = "(" + strings.Join(names, ", ") + ") in " + cl.zip + "(" + strings.Join(texts, ", ") + ")"
	}
	return cl
}

func (c *compiler) order(inner *node, f syntax.Fragment) *node {
	o, err := order.Parse(f.Text)
	if err != nil {
		c.fail(f.Errorf("%w", err))
	}
	n := inner.wrap(" order " + o.String())
	n.kind, n.order, n.continuous = ordered, o, false
	for n.inner.kind == ordered && !n.inner.order.Counted && (o.ByShape() || n.inner.order.Strategy == lex) {
		n.inner = n.inner.inner
	}
	if inner.continuous && !o.Samples() {
		c.fail(f.Errorf("%w", errContinuous))
	}
	if o.Strategy == lex {
		return n
	}
	space := n.space()
	if space.streamed() {
		c.fail(f.Errorf("only 'lex' may follow a dependent product, two filters, or a truncated 'lex' of a filter"))
	}
	if warning := o.Degenerate(max(len(space.clauses), 1)); warning != "" {
		c.scope.Doubt(f.Errorf("%s", warning))
	}
	return n
}
