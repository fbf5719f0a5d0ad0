package comprehension

import (
	"fmt"
	"math"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/comprehension/order"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// bounds is `lo..hi` or `lo..=hi`, with its step.
type bounds struct {
	lo, hi, step operand
	closed       bool
}

func (c *compiler) bounds(f syntax.Fragment) bounds {
	i := find(f.Text, "..")
	if i < 0 {
		c.fail(f.Errorf("expected a range, such as 0.0..1.0"))
	}
	b := bounds{lo: c.numeric(cut(f, 0, i)), step: constant(value.OfU64(1))}
	if b.closed = strings.HasPrefix(f.Text[i:], "..="); b.closed {
		i++
	}
	hi, step, stepped := keyword(after(f, i+len("..")), "step")
	if j := find(hi.Text, ".."); j >= 0 && !stepped {
		hi, step, stepped = cut(hi, 0, j), after(hi, j+len("..")), true
	}
	if b.hi = c.numeric(hi); stepped {
		b.step = c.numeric(step)
	}
	return b
}

// numeric compiles an operand that must give a number.
func (c *compiler) numeric(f syntax.Fragment) operand {
	if f.Text == "" {
		c.fail(f.Errorf("expected a number"))
	}
	x := c.operand(f)
	if x.known.IsNone() {
		return x
	}
	v, ok := number(x.known)
	if !ok {
		c.fail(f.Errorf("expected a number, found the %s %s", x.typ, x.known))
	}
	return constant(v)
}

// ends evaluates the bounds as lo, hi and step. They are not given if one is None.
func (b *bounds) ends(r *run, read func(value.Value) (value.Value, bool), want string) (ends [3]value.Value, given bool, err error) {
	for i, x := range [...]*operand{&b.lo, &b.hi, &b.step} {
		v, err := x.get(r)
		if err != nil || v.IsNone() {
			return ends, false, err
		}
		if ends[i], given = read(v); !given {
			return ends, false, fmt.Errorf("the range needs %s, but found the %s %s", want, v.Type, v)
		}
	}
	return ends, true, nil
}

func (b *bounds) reals(r *run) (lo, hi float64, err error) {
	ends, given, err := b.ends(r, number, "a number")
	if err == nil && !given {
		err = errNone
	}
	return float(ends[0]), float(ends[1]), err
}

func (b *bounds) realText(written string) string {
	if b.lo.known.IsNone() || b.hi.known.IsNone() {
		return written
	}
	dots := ".."
	if b.closed {
		dots = "..="
	}
	return literalText(widen(b.lo.known, value.F64)) + dots + literalText(widen(b.hi.known, value.F64))
}

// integerText leaves out the upper end and a step of 1.
func (b *bounds) integerText() string {
	lo, hi, step := b.lo.known, b.hi.known, b.step.known
	if lo.IsNone() || hi.IsNone() || step.IsNone() || b.closed && hi == value.OfU64(math.MaxUint64) {
		return ""
	}
	hi.Word += value.Bit(b.closed)
	if step == value.OfU64(1) {
		return fmt.Sprintf("%s..%s", lo, hi)
	}
	return fmt.Sprintf("%s..%s..%s", lo, hi, step)
}

func (b *bounds) integers(r *run) (sequence, error) {
	ends, given, err := b.ends(r, whole, "an integer")
	lo, hi, step := ends[0], ends[1], ends[2]
	if !given || compareNumbers(lo, hi) > 0 {
		return sequence{}, err
	}
	s := sequence{first: lo.Word, step: step.Word, signed: isNegative(lo)}
	if s.step == 0 || isNegative(step) { // As in Polydat.
		s.step = 1
	}
	if s.signed && !isNegative(hi) && hi.Word >= lo.Word {
		return s, errCount
	}
	length := hi.Word - lo.Word
	if s.size = length / s.step; b.closed || length%s.step != 0 {
		if s.size++; s.size == 0 {
			return s, errCount
		}
	}
	return s, nil
}

// span compiles a range of integers, or an interval.
func (c *compiler) span(f syntax.Fragment) source {
	b := c.bounds(f)
	if !b.lo.typ.IsFloat() && !b.hi.typ.IsFloat() {
		if step := b.step.known; !step.IsNone() && float(step) <= 0 {
			c.scope.Doubt(f.Errorf("a step of %s counts as 1; to count down, write reverse(lo..hi)", step))
		}
		if isNegative(b.lo.known) || b.lo.known.IsNone() && b.lo.typ.IsSigned() {
			return source{text: b.integerText(), typ: value.I64, open: b.integers}
		}
		return source{text: b.integerText(), typ: value.U64, open: b.integers}
	}
	return source{text: b.realText(f.Text), typ: value.F64, continuous: true, open: func(r *run) (s sequence, err error) {
		lo, hi, err := b.reals(r)
		if err == nil {
			s.measure, err = order.Interval(lo, hi, b.closed)
		}
		return s, err
	}}
}

// measure compiles `normal(0, 1)` and the like, with or without `on lo..hi`.
func (c *compiler) measure(f syntax.Fragment) (source, bool) {
	head, support, restricted := keyword(f, "on")
	name, args, ok := called(head)
	if !ok || !order.IsMeasure(name) {
		return source{}, false
	}
	params, texts := make([]operand, len(args)), make([]string, len(args))
	for i, arg := range args {
		if params[i], texts[i] = c.numeric(arg), arg.Text; !params[i].known.IsNone() {
			texts[i] = literalText(widen(params[i].known, value.F64))
		}
	}
	text := name + "(" + strings.Join(texts, ", ") + ")"
	var b bounds
	if restricted {
		b = c.bounds(support)
		text += " on " + b.realText(support.Text)
	}
	return source{text: text, typ: value.F64, continuous: true, open: func(r *run) (s sequence, err error) {
		numbers, err := numbersOf(r, params)
		if err != nil {
			return s, err
		}
		reals := make([]float64, len(numbers))
		for i, v := range numbers {
			reals[i] = float(v)
		}
		if s.measure, err = order.NewMeasure(name, reals); err != nil || !restricted {
			return s, err
		}
		lo, hi, err := b.reals(r)
		if err == nil {
			s.measure, err = s.measure.On(lo, hi, b.closed)
		}
		return s, err
	}}, true
}
