package comprehension

import (
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// expression is text in the language's own syntax, but for its placeholders and "in".
type expression struct {
	syntax.Fragment
	tree syntax.Expr
	// references has the placeholders, by the file offset of the names that stand for them in the tree.
	references map[int]syntax.Fragment
	// braced says that only placeholders name elements and wires, as in a predicate.
	braced bool
}

// expression parses text after respelling it at the same offsets: {name} as (name), and "in [" as "<= [".
func (c *compiler) expression(f syntax.Fragment) *expression {
	e := &expression{Fragment: f, references: map[int]syntax.Fragment{}}
	s, text := f.Text, []byte(f.Text)
	for i := 0; i < len(s); i++ {
		switch n := syntax.ReferenceLen(s[i:]); {
		case s[i] == '"' || s[i] == '\'':
			i = syntax.ClosingQuote(s, i)
		case n > 0:
			e.references[f.Offset+i+1] = f.Slice(i, i+n)
			copy(text[i:], "("+strings.NewReplacer("{", "_", "}", "_").Replace(s[i+1:i+n-1])+")")
			i += n - 1
		case i > 0 && !syntax.IsNameByte(s[i-1]) && startsWord(s[i:], "in") && strings.HasPrefix(strings.TrimLeft(s[i+2:], blanks), "["):
			copy(text[i:], "<=")
		}
	}
	tree, err := syntax.Fragment{Pos: f.Pos, Text: string(text)}.Expr()
	if err != nil {
		c.fail(err)
	}
	e.tree = tree
	return e
}

func isTruth(n *syntax.Name) bool { return n.Text == "true" || n.Text == "false" }

// leaf compiles a part of an expression with the language's own meaning.
func (c *compiler) leaf(e *expression, x syntax.Expr) operand {
	switch x := x.(type) {
	case *syntax.Literal:
		return constant(x.Value)
	case *syntax.Name:
		return c.name(e, x)
	}
	return c.computed(e, x)
}

func (c *compiler) name(e *expression, n *syntax.Name) operand {
	if f, ok := e.references[n.Offset]; ok {
		return c.reference(f)
	}
	if isTruth(n) {
		return constant(value.OfBool(n.Text == "true"))
	}
	if e.braced && !e.quotes(n) {
		c.scope.Unbound(n.Errorf("nothing binds the bare word '%s', so it reads None", n.Text).
			WithHint("write an element or a wire in braces, and a string in quotes"))
		return constant(value.Value{})
	}
	return c.named(*n)
}

// quotes reports whether a name stands within a string.
func (e *expression) quotes(n *syntax.Name) bool {
	at := n.Offset - e.Offset
	for i := 0; i < min(at, len(e.Text)); i++ {
		if e.Text[i] == '"' || e.Text[i] == '\'' {
			if i = syntax.ClosingQuote(e.Text, i); i > at {
				return true
			}
		}
	}
	return false
}

// computed compiles arithmetic, a call or an interpolated string. It is None if it reads a name that nothing binds.
func (c *compiler) computed(e *expression, x syntax.Expr) operand {
	varying := c.varying
	for _, n := range syntax.Names(x) {
		if c.name(e, n).typ == value.None {
			return constant(value.Value{})
		}
		if f, ok := e.references[n.Offset]; ok {
			names := c.spellings(f.Slice(1, len(f.Text)-1))
			if len(names) != 1 {
				c.fail(f.Errorf("within arithmetic or a call, %s must name one wire", f.Text))
			}
			n.Text = wireName(names[0])
		}
	}
	f := c.scope.Func(x, c.elements)
	if f == nil {
		panic(abandoned{})
	}
	args := make([]operand, len(f.Params))
	for i, p := range f.Params {
		args[i] = c.named(syntax.Name{Pos: x.Position(), Text: p.Name})
	}
	if traits := f.Traits & fn.Impure; traits != 0 {
		c.traits |= traits
		c.varying++
	}
	applied := operand{typ: f.Result, get: func(r *run) (value.Value, error) { return r.apply(f, args) }}
	return c.folded(e.Fragment, applied, varying)
}
