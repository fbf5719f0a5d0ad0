package comprehension

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/adapt"
	"github.com/pdrun/pdrun/kernel/internal/lambda"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// maxNames bounds the wires that one {a_{b}} may stand for.
const maxNames = 4096

var errNone = errors.New("an argument has no value")

// operand is one value: what get gives, which is also known if it is a constant.
type operand struct {
	typ   value.Type
	known value.Value
	get   func(r *run) (value.Value, error)
}

func constant(v value.Value) operand {
	return operand{v.Type, v, func(*run) (value.Value, error) { return v, nil }}
}

func (c *compiler) element(name string) int {
	return slices.IndexFunc(c.elements, func(e lambda.Param) bool { return e.Name == name })
}

// lookup finds an element or else a wire.
func (c *compiler) lookup(name syntax.Name) (operand, bool) {
	if i := c.element(name.Text); i >= 0 {
		c.varying++
		c.elementReads++
		return operand{typ: c.elements[i].Type, get: func(r *run) (value.Value, error) { return r.tuple[i], nil }}, true
	}
	t, known, ok := c.scope.Wire(name)
	if !ok || !known.IsNone() {
		return constant(known), ok
	}
	key := name.Text + c.keySuffix
	c.read(key)
	return operand{typ: t, get: func(r *run) (value.Value, error) { return r.wire(key), nil }}, true
}

// named is lookup for a name that reads None if nothing binds it.
func (c *compiler) named(name syntax.Name) operand {
	x, ok := c.lookup(name)
	if !ok {
		c.scope.Unbound(name.Errorf("nothing binds '%s', so it reads None", name.Text).WithHint("a string needs quotes"))
		c.varying++ // What needs a value here fails no sooner than for any other None.
	}
	return x
}

func wireName(path string) string { return strings.ReplaceAll(path, ".", "__") }

// reference compiles {name} or {a_{b}}. The second reads every wire that it may come to name.
func (c *compiler) reference(f syntax.Fragment) operand {
	inner := f.Slice(1, len(f.Text)-1)
	if !strings.Contains(inner.Text, "{") {
		return c.named(syntax.Name{Pos: inner.Pos, Text: wireName(inner.Text)})
	}
	name := c.template(inner)
	wires := map[string]operand{}
	var typ value.Type
	for _, text := range c.spellings(inner) {
		x := c.named(syntax.Name{Pos: inner.Pos, Text: wireName(text)})
		if wires[text] = x; !name.known.IsNone() {
			return x
		}
		if x.typ != value.None && typ != value.None && x.typ != typ {
			x.typ = value.Dyn
		}
		typ = c.unify(f, typ, x.typ)
	}
	return operand{typ: typ, get: func(r *run) (value.Value, error) {
		v, err := name.get(r)
		if x, ok := wires[v.Span]; ok && err == nil {
			return x.get(r)
		}
		return value.Value{}, err
	}}
}

// pieces cuts a word into its placeholders and the text between them.
func pieces(f syntax.Fragment) (parts []syntax.Fragment) {
	for f.Text != "" {
		n := syntax.ReferenceLen(f.Text)
		if n == 0 {
			n = 1 + strings.IndexByte(f.Text[1:]+"{", '{')
		}
		parts, f = append(parts, f.Slice(0, n)), f.Slice(n, len(f.Text))
	}
	return parts
}

// spellings lists the texts that a word with placeholders may have.
func (c *compiler) spellings(f syntax.Fragment) []string {
	texts := []string{""}
	for _, part := range pieces(f) {
		choices, typ := listOf(value.OfStr(part.Text)), value.Str
		if isReference(part.Text) {
			if i := c.element(part.Text[1 : len(part.Text)-1]); i >= 0 && i < len(c.sources) && c.sources[i].constant {
				choices, _ = c.sources[i].open(nil)
				typ = c.sources[i].typ
			} else if choices = listOf(c.reference(part).known); choices.list[0].IsNone() {
				c.fail(part.Errorf("within a name, %s must be a constant, or an element whose source is constant", part.Text))
			}
		}
		if choices.size > maxNames || choices.size*uint64(len(texts)) > maxNames {
			c.fail(f.Errorf("the name may stand for more than the limit of %d wires", maxNames))
		}
		var longer []string
		for _, text := range texts {
			for i := range choices.size {
				longer = append(longer, text+widen(choices.at(i), typ).String())
			}
		}
		texts = longer
	}
	return texts
}

// template compiles a bare word with placeholders as one string.
func (c *compiler) template(f syntax.Fragment) operand {
	varying := c.varying
	var parts []operand
	for _, part := range pieces(f) {
		if isReference(part.Text) {
			parts = append(parts, c.reference(part))
		} else {
			parts = append(parts, constant(value.OfStr(part.Text)))
		}
	}
	x := operand{typ: value.Str, get: func(r *run) (value.Value, error) {
		var text []byte
		for _, part := range parts {
			v, err := part.get(r)
			if err != nil || v.IsNone() {
				return v, err
			}
			if text = value.AppendDisplay(text, v); len(text) > value.MaxSize {
				return v, value.ErrTooLarge
			}
		}
		return value.OfStr(value.View(text)), nil
	}}
	return c.folded(f, x, varying)
}

// folded evaluates an operand now, if it has read nothing that varies since the given count.
func (c *compiler) folded(at syntax.Fragment, x operand, varying int) operand {
	if c.varying != varying {
		return x
	}
	v, err := x.get(&run{})
	if err != nil {
		c.fail(at.Errorf("%w", err))
	}
	return constant(v)
}

// operand compiles a value in a source, where a bare word is a wire.
func (c *compiler) operand(f syntax.Fragment) operand {
	if v := token(f.Text); v.Type != value.Str {
		return constant(v)
	}
	e := c.expression(f)
	x := c.leaf(e, e.tree)
	if !x.known.IsNone() || x.typ.IsWord() {
		return x
	}
	return operand{typ: x.typ, get: func(r *run) (value.Value, error) {
		v, err := x.get(r)
		v.Span = strings.Clone(v.Span) // A tuple's spans outlive the next call.
		return v, err
	}}
}

// call is the state of a function in one run.
type call struct {
	*lambda.Caller
	args []value.Value
}

// apply calls a function on the operands, one for each parameter.
func (r *run) apply(f *lambda.Func, operands []operand) (value.Value, error) {
	k := r.calls[f]
	if k == nil {
		if r.calls == nil {
			r.calls = map[*lambda.Func]*call{}
		}
		k = &call{f.NewCaller(), make([]value.Value, len(operands))}
		r.calls[f] = k
	}
	for i := range operands {
		v, err := operands[i].get(r)
		if t := f.Params[i].Type; err == nil && v.Type != t {
			v, err = adapt.Convert(v, t)
		}
		if err != nil {
			return v, err
		}
		k.args[i] = v
	}
	return k.Call(k.args)
}

func numbersOf(r *run, operands []operand) ([]value.Value, error) {
	numbers := make([]value.Value, len(operands))
	for i, x := range operands {
		v, err := x.get(r)
		if err != nil {
			return nil, err
		}
		if v.IsNone() {
			return nil, errNone
		}
		var ok bool
		if numbers[i], ok = number(v); !ok {
			return nil, fmt.Errorf("expected a number, found the %s %s", v.Type, v)
		}
	}
	return numbers, nil
}
