package check

import (
	"fmt"
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/adapt"
	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/host"
	"github.com/pdrun/pdrun/kernel/internal/value"
	"github.com/pdrun/pdrun/kernel/stanza"
)

// A numeral is a workload's text that spells a number, such as the param "02134". It is a str, so it is sent as it was
// written, and it stands for its number wherever text would not do.

// numeralOf gives the type of the number that a result spells, or None.
func numeralOf(ref graph.Ref) value.Type {
	switch {
	case !ref.OK() || ref.Type() != value.Str:
		return value.None
	case ref.Node.Init.OK():
		return numeralOf(ref.Node.Init)
	}
	return ref.Node.Numeral
}

func isNumeral(ref graph.Ref) bool { return numeralOf(ref) != value.None }

func isPlainText(ref graph.Ref) bool { return ref.OK() && ref.Type() == value.Str && !isNumeral(ref) }

// outerNumeral is numeralOf for a wire of an outer scope. An extern there may be the variable of a sweep.
func (c *checker) outerNumeral(name string) value.Type {
	from := c.Outer.Definition(name)
	if from.OK() && from.Node.Kind == graph.Extern && from.Type() == value.Str && len(c.Consts) == 0 {
		return c.Numerals[from.Node.Wire]
	}
	return numeralOf(from)
}

// settleNumerals marks the program's own consts, and gives a number to the wires that need one.
func (c *checker) settleNumerals() {
	for i, w := range c.graph.Wires {
		if _, own := c.Consts[w.Name]; own {
			w.Ref.Node.Numeral = c.Numerals[w.Name]
		} else if slices.Contains(c.Numeric, w.Name) {
			c.graph.Wires[i].Ref = c.asNumber(w.Ref)
		}
	}
}

func readNumeral(text value.Value, t value.Type) (value.Value, error) {
	if v, err := adapt.Convert(text, t); err == nil {
		return v, nil
	}
	number, ok := stanza.ParseNumber(text.Span)
	if !ok {
		return value.Value{}, fmt.Errorf("%w: the text %q is not a number", value.ErrTypeMismatch, text.Span)
	}
	v, _ := host.FromGo(number) // A number always converts.
	return fit(v, t)
}

// knownText gives the text of a result that is the same in every run of the program.
func knownText(ref graph.Ref) (value.Value, bool) {
	if n := ref.Node; n.Kind == graph.Outer && len(n.Values) > 0 {
		return n.Values[0], true
	}
	return ref.Literal()
}

// asNumber gives the number that a numeral spells, and any other result as it is.
func (c *checker) asNumber(ref graph.Ref) graph.Ref {
	t := numeralOf(ref)
	if t == value.None {
		return ref
	}
	if text, ok := knownText(ref); ok {
		if v, err := readNumeral(text, t); err == nil {
			return c.literal(v)
		}
	}
	return c.apply(&fn.Decl{Name: "number", Sig: "(text: str) -> " + t.String(), Body: fn.General(func(r *fn.Row) error {
		v, err := readNumeral(r.Arg(0), t)
		if err != nil {
			return err
		}
		return r.Set(0, v)
	})}, ref.Node.Pos, ref)
}

// numberFor is asNumber if a port takes a number or a bool.
func (c *checker) numberFor(ref graph.Ref, port value.Type) graph.Ref {
	if port.IsInteger() || port.IsFloat() || port == value.Bool {
		return c.asNumber(ref)
	}
	return ref
}

// sweptNumber is asNumber for a comprehension, which has no ports to go by. Digits that the number would lose stay text.
func (c *checker) sweptNumber(ref graph.Ref) graph.Ref {
	if !isNumeral(ref) {
		return ref
	}
	text, known := knownText(ref)
	if v, err := readNumeral(text, numeralOf(ref)); known && err == nil && (v.String() == text.Span || text.Span[len(text.Span)-1] > '9') {
		return c.literal(v)
	}
	return ref
}

// likeCapture gives a numeral's text if a capture holds text, and otherwise its number.
var likeCapture = &fn.Decl{Name: "like", Sig: "(capture: any, text: any, number: any) -> dyn", Body: fn.General(func(r *fn.Row) error {
	return r.Set(0, r.Arg(1+int(value.Bit(r.Arg(0).Type != value.Str))))
})}

// numeralBeside reads one operand of an operator. Equality goes by text if the other is text.
func (c *checker) numeralBeside(op string, at diag.Pos, ref, other graph.Ref) graph.Ref {
	switch equality := op == "==" || op == "!="; {
	case !isNumeral(ref) || isPlainText(other) || equality && other.Type() == value.Str:
		return ref
	case equality && other.Type() == value.Dyn:
		return c.apply(likeCapture, at, other, ref, c.asNumber(ref))
	}
	return c.asNumber(ref)
}

// numeralTerm reads one side of a "+" or a "-". A numeral is joined as text only to text that is no numeral.
func (c *checker) numeralTerm(r, other run) run {
	if len(r.terms) > 1 || !isNumeral(r.terms[0].ref) || other.text && (len(other.terms) > 1 || isPlainText(other.terms[0].ref)) {
		return r
	}
	return single(operand{ref: c.asNumber(r.terms[0].ref)})
}

// numeralArm reads one arm of a conditional. A numeral takes the kind of the other arm.
func (c *checker) numeralArm(at diag.Pos, arm, other graph.Ref) graph.Ref {
	if isNumeral(arm) && other.Type() == value.Dyn {
		return c.heal(arm, value.Dyn, at)
	}
	return c.numberFor(arm, other.Type())
}

// chosenNumeral marks a choice as a numeral if all the texts that it chooses from are.
func chosenNumeral(choice graph.Ref, from ...graph.Ref) graph.Ref {
	if !choice.OK() || choice.Type() != value.Str || slices.ContainsFunc(from, isPlainText) {
		return choice
	}
	for _, t := range []value.Type{value.U64, value.I64, value.F64} { // Each holds those before it.
		if slices.ContainsFunc(from, func(ref graph.Ref) bool { return numeralOf(ref) == t }) {
			choice.Node.Numeral = t
		}
	}
	return choice
}
