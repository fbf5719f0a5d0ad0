package check

import (
	"errors"
	"fmt"
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/adapt"
	"github.com/pdrun/pdrun/kernel/internal/decimal"
	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/value"
	"github.com/pdrun/pdrun/kernel/link/numeral"
)

// A numeral is a workload's text that spells a number, such as the param "02134". It is a str, so it is sent as it was
// written, and it stands for its number wherever text would not do. A conditional between a numeral and a number is a
// dyn numeral. The number is a dyn too if no one type is sure to hold its digits.

// numeralOf gives the type of the number that a result spells, or None.
func numeralOf(ref graph.Ref) value.Type {
	switch {
	case !ref.OK() || ref.Type() != value.Str && ref.Type() != value.Dyn:
		return value.None
	case ref.Node.Init.OK() && ref.Node.Numeral == value.None:
		return numeralOf(ref.Node.Init)
	}
	return ref.Node.Numeral
}

func isNumeral(ref graph.Ref) bool { return numeralOf(ref) != value.None && !isSwitch(ref) }

// isSwitch spots a word such as "off". It stands for a bool where one is needed, and is plain text everywhere else.
func isSwitch(ref graph.Ref) bool { return numeralOf(ref) == value.Bool }

func isPlainText(ref graph.Ref) bool { return ref.OK() && ref.Type() == value.Str && !isNumeral(ref) }

// outerNumeral is numeralOf for a wire of an outer scope. An extern there may be the variable of a sweep.
func (c *checker) outerNumeral(name string) value.Type {
	from := c.Outer.Definition(name)
	if from.OK() && from.Node.Kind == graph.Extern && from.Type() == value.Str && len(c.Consts) == 0 {
		return c.Numerals[from.Node.Wire]
	}
	return numeralOf(from)
}

// markNumerals marks those of the program's own consts that are numerals.
func (c *checker) markNumerals() {
	for _, w := range c.graph.Wires {
		if _, own := c.Consts[w.Name]; own {
			w.Ref.Node.Numeral = c.Numerals[w.Name]
		}
	}
}

func readNumeral(text value.Value, t value.Type) (value.Value, error) {
	if t == value.Bool && text.Type == value.Str {
		on, ok := numeral.ParseSwitch(text.Span)
		return value.OfBool(on || !ok && text.Span != ""), nil
	}
	if t == value.Dyn {
		text = decimal.Read(text)
	}
	if v, err := adapt.Convert(text, t); text.Type != value.Str || err == nil && t != value.Dyn {
		return v, err
	}
	number, err := numeral.Parse(text.Span)
	switch {
	case err != nil && t == value.Dyn: // Shared text may have become a word, which only arithmetic refuses.
		return text, nil
	case errors.Is(err, numeral.ErrAmbiguous):
		return value.Value{}, fmt.Errorf("%w: %w", value.ErrTypeMismatch, err)
	case err != nil:
		return value.Value{}, fmt.Errorf("%w: the text %q is not a number", value.ErrTypeMismatch, text.Span)
	}
	var v value.Value
	switch x := number.(type) {
	case uint64:
		v = value.OfU64(x)
	case int64:
		v = value.OfI64(x)
	case float64:
		v = value.OfF64(x)
	}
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
func (c *checker) asNumber(ref graph.Ref) graph.Ref { return c.numberAs(ref, numeralOf(ref)) }

// numberBeside is asNumber, with every digit if the other operand is a capture or may be as long as one.
func (c *checker) numberBeside(ref, other graph.Ref) graph.Ref {
	if numeralOf(ref) == value.F64 && (other.Type() == value.Dyn && !isNumeral(other) || numeralOf(other) == value.Dyn) {
		return c.numberAs(ref, value.Dyn)
	}
	return c.asNumber(ref)
}

func (c *checker) numberAs(ref graph.Ref, t value.Type) graph.Ref {
	if t == value.None {
		return ref
	}
	if text, ok := knownText(ref); ok && t != value.Dyn {
		if v, err := readNumeral(text, t); err == nil {
			return c.literalFrom(v, ref)
		}
	}
	return c.apply(&fn.Decl{Name: "number", Sig: "(text: any) -> " + t.String(), Body: fn.General(func(r *fn.Row) error {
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
	if !isNumeral(ref) || numeralOf(ref) == value.Dyn {
		return ref
	}
	text, known := knownText(ref)
	if v, err := readNumeral(text, numeralOf(ref)); known && err == nil && (text.Type != value.Str || v.String() == text.Span || text.Span[len(text.Span)-1] > '9') {
		return c.literalFrom(v, ref)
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
	case isSwitch(ref) && other.Type() == value.Bool:
		return c.asNumber(ref)
	case !isNumeral(ref) || isPlainText(other) || equality && other.Type() == value.Str:
		return ref
	case equality && other.Type() == value.Dyn:
		return c.apply(likeCapture, at, other, ref, c.numberBeside(ref, other))
	}
	return c.numberBeside(ref, other)
}

// numeralTerm reads one side of a "+" or a "-". A numeral is joined as text only to text that is no numeral.
func (c *checker) numeralTerm(r, other run) run {
	if len(r.terms) > 1 || !isNumeral(r.terms[0].ref) || other.text && (len(other.terms) > 1 || isPlainText(other.terms[0].ref)) {
		return r
	}
	if isLogical(other.terms[0].ref) {
		return single(operand{ref: c.asDecimal(r.terms[0].ref)})
	}
	return single(operand{ref: c.numberBeside(r.terms[0].ref, other.terms[0].ref)})
}

// numeralArm reads one arm of a conditional. Beside a number or a capture, a numeral is a dyn, and so stays text.
func (c *checker) numeralArm(at diag.Pos, arm, other graph.Ref) graph.Ref {
	if t := other.Type(); isNumeral(arm) && (t == value.Dyn || t.IsInteger() || t.IsFloat()) {
		return c.coerce(arm, value.Dyn, at)
	}
	if isNumeral(arm) && other.Type().IsDecimal() {
		return c.asDecimal(arm)
	}
	return c.numberFor(arm, other.Type())
}

// armsNumeral gives the type of the number that a conditional stands for, if one arm is a numeral and the other a numeral
// or a number.
func armsNumeral(a, b graph.Ref) value.Type {
	if !isNumeral(a) {
		a, b = b, a
	}
	switch t := b.Type(); {
	case isNumeral(b):
		return widest(numeralOf(a), numeralOf(b))
	case !isNumeral(a) || !t.IsInteger() && !t.IsFloat():
		return value.None
	case t.IsFloat() && !decimal.IsLong(digitsOf(b)):
		return widest(numeralOf(a), value.F64)
	case t == value.U64 || t == value.I64:
		return widest(numeralOf(a), t)
	}
	return value.Dyn
}

func widest(a, b value.Type) value.Type {
	order := []value.Type{value.U64, value.I64, value.F64, value.Dyn} // Each holds those before it.
	if slices.Index(order, a) < slices.Index(order, b) {
		return b
	}
	return a
}

// sharedNumeral marks shared text that starts as a number. It may later be given one of any type.
func (c *checker) sharedNumeral(cell, start graph.Ref) graph.Ref {
	if text, _ := knownText(start); cell.OK() && cell.Type() == value.Str && (isNumeral(start) || decimal.Read(text) != text) {
		cell.Node.Numeral = value.Dyn
	}
	return cell
}

var refuseJoin = &fn.Decl{Name: "dyn_join", Unnamed: true, Sig: "(a: any, b: any) -> str", Body: fn.General(func(r *fn.Row) error {
	a, b := decimal.Read(r.Arg(0)), decimal.Read(r.Arg(1))
	if (isNumber(a) || decimal.IsText(a)) && (isNumber(b) || decimal.IsText(b)) {
		return fmt.Errorf(`%w: '+' would join two numbers as text; to add them, declare 'shared NAME: dyn := 0', and to join them, write "{a}{b}"`,
			value.ErrTypeMismatch)
	}
	return r.Set(0, r.Arg(0))
})}

// joinedTerm guards one side of a "+" that is shared text, since a reply may have put a number there.
func (c *checker) joinedTerm(r, other run, at diag.Pos) run {
	ref, beside := r.terms[0].ref, other.terms[0].ref
	if len(r.terms)+len(other.terms) > 2 || !isPlainText(ref) || ref.Node.Kind != graph.Outer || ref.Node.Written != ref.Node.Wire ||
		beside.Type() == value.Str && beside.Node.Kind == graph.Literal {
		return r
	}
	return single(operand{ref: c.apply(refuseJoin, at, ref, beside)})
}

// chosenNumeral marks a choice as a numeral if all the texts that it chooses from are.
func chosenNumeral(choice graph.Ref, from ...graph.Ref) graph.Ref {
	if !choice.OK() || choice.Type() != value.Str || slices.ContainsFunc(from, isPlainText) {
		return choice
	}
	for _, ref := range from {
		choice.Node.Numeral = widest(choice.Node.Numeral, numeralOf(ref))
	}
	return choice
}
